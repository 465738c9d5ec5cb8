<worksheet><sheetData>
<row r="2"><c r="A2" t="inlineStr"><is><t>x</t></is></c><c r="B2" t="inlineStr"><is><t>y</t></is></c></row>
<row r="3"><c r="A3"><v>1.5</v></c><c r="B3" t="str"><f>A3</f><v>2,5</v></c></row>
</sheetData></worksheet>
