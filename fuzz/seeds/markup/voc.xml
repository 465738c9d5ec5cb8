<annotation><size><width>9</width><height>9</height></size><object><name>a&amp;b</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>12</xmax><ymax><![CDATA[3]]></ymax></bndbox></object></annotation>
