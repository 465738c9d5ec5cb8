//! A far box, planted wherever a format has room for one, never passes in silence.

use crate::folder;

/// A file with sound boxes, and the ways to plant one at `@`. `$NAME` is a name that boxnest has never
/// seen, and `$FAR` a number beyond the outer.
struct Bed {
    name: &'static str,
    text: &'static str,
    plants: &'static [&'static str],
}

const JSON_FIELDS: &[&str] = &[
    r#","$NAME":[1,1,$FAR,2]"#,
    r#","$NAME":[1,1,$FAR,1,$FAR,2,1,2]"#,
    r#","$NAME":[[1,1],[$FAR,1],[2,2]]"#,
    r#","$NAME":[{"x":1,"y":1},{"x":$FAR,"y":1},{"x":2,"y":2}]"#,
    r#","$NAME":{"x":1,"y":1,"w":$FAR,"h":1}"#,
    r#","$NAME":{"bbox":[1,1,$FAR,2]}"#,
    r#","$NAME":[[1,1,$FAR,2]]"#,
    r#","$NAME":[{"bbox":[1,1,$FAR,2]}]"#,
    r#","$NAME":{"a":{"b":{"c":[{"left":1,"top":1,"right":$FAR,"bottom":2}]}}}"#,
    r#","$NAME":{"a":{"b":{"c":{"x1":1,"y1":1,"x2":$FAR,"y2":2}}}}"#,
];

const BEDS: &[Bed] = &[
    Bed {
        name: "a.json",
        text: r#"[{"bbox":[1,1,2,2]},{"bbox":[1,1,2,2]@}]"#,
        plants: JSON_FIELDS,
    },
    Bed { name: "a.json", text: r#"{"items":[{"x":1,"y":1,"w":2,"h":2@}]}"#, plants: JSON_FIELDS },
    Bed { name: "a.json", text: r#"{"items":[{"bbox":[1,1,2,2]}]@}"#, plants: JSON_FIELDS },
    Bed { name: "a.json", text: r#"{"bbox":[1,1,2,2]@}"#, plants: JSON_FIELDS },
    Bed {
        name: "a.jsonl",
        text: "{\"box\":[1,1,2,2]}\n{\"box\":[1,1,2,2]@}\n",
        plants: JSON_FIELDS,
    },
    Bed {
        name: "create_ml.json",
        text: r#"[{"image":"a","annotations":[{"label":"a","coordinates":{"x":5,"y":5,"width":2,"height":2}}]@}]"#,
        plants: JSON_FIELDS,
    },
    Bed {
        name: "coco.json",
        text: r#"{"images":[{"id":1}],"annotations":[{"image_id":1,"bbox":[1,1,2,2]@}]}"#,
        plants: JSON_FIELDS,
    },
    Bed {
        name: "coco.json",
        text: r#"{"images":[{"id":1}],"annotations":[{"image_id":1,"bbox":[1,1,2,2]}]@}"#,
        plants: &[r#","$NAME":[{"image_id":1,"bbox":[1,1,$FAR,2]}]"#],
    },
    Bed {
        name: "a.csv",
        text: "x1,y1,x2,y2,@\n",
        plants: &[
            "$NAME\n1,1,2,2,\n1,1,2,2,\"[1,1,$FAR,2]\"",
            "$NAME\n1,1,2,2,POINT (1 1)\n1,1,2,2,POINT (1 1)\n1,1,2,2,POINT ($FAR 1)",
            "$NAME_box\n1,1,2,2,1 1 $FAR 2",
            "$NAME_x,$NAME_y,$NAME_w,$NAME_h\n1,1,2,2,1,1,$FAR,1",
            "x3,y3,x4,y4\n1,1,2,1,$FAR,2,1,2",
            "lon,lat\n1,1,2,2,$FAR,1",
        ],
    },
    Bed {
        name: "a.geojson",
        text: r#"{"type":"FeatureCollection","features":[{"type":"Feature","geometry":{"type":"Point","coordinates":[1,1]}@}]}"#,
        plants: &[
            r#"},{"type":"Feature","geometry":{"type":"$NAME","coordinates":[$FAR,1]}"#,
            r#"},{"type":"Feature","geometry":null,"bbox":[1,1,$FAR,2]"#,
            r#"},{"type":"Feature","bbox":[1,1,$FAR,2]"#,
            r#"},{"type":"Feature","geometry":null,"$NAME":{"type":"Point","coordinates":[$FAR,1]}"#,
            r#","$NAME":{"type":"Point","coordinates":[$FAR,1]}"#,
            r#"}],"$NAME":[{"type":"Feature","geometry":{"type":"Point","coordinates":[$FAR,1]}"#,
        ],
    },
    Bed {
        name: "a.kml",
        text: "<kml><Folder><Placemark><MultiGeometry><Point><coordinates>1,1</coordinates></Point>@</MultiGeometry></Placemark></Folder></kml>",
        plants: &[
            "<$NAME><coordinates>$FAR,1</coordinates></$NAME>",
            "<$NAME><center>$FAR,1,2,2</center></$NAME>",
            "<gx:Track><gx:coord>$FAR 1 0</gx:coord></gx:Track>",
            "<Model><Location><longitude>$FAR</longitude><latitude>1</latitude></Location></Model>",
            "<Polygon><innerBoundaryIs><LinearRing><coordinates>1, 1 $FAR ,2</coordinates></LinearRing></innerBoundaryIs></Polygon>",
            "<LineString><coordinates>1,1,0,$FAR,1,0</coordinates></LineString>",
            "</MultiGeometry><Point><coordinates>$FAR,1</coordinates></Point><MultiGeometry>",
            "</MultiGeometry></Placemark><Point><coordinates>$FAR,1</coordinates></Point><Placemark><MultiGeometry>",
            "</MultiGeometry></Placemark><$NAME><longitude>$FAR</longitude><latitude>1</latitude></$NAME><Placemark><MultiGeometry>",
            "</MultiGeometry></Placemark><GroundOverlay><gx:LatLonQuad><coordinates>1,1 $FAR,1 2,2 1,2</coordinates></gx:LatLonQuad></GroundOverlay><Placemark><MultiGeometry>",
            "</MultiGeometry></Placemark><PhotoOverlay><Point><coordinates>$FAR,1</coordinates></Point></PhotoOverlay><Placemark><MultiGeometry>",
        ],
    },
    Bed {
        name: "a.gpx",
        text: r#"<gpx><rte><rtept lon="1" lat="1"/>@</rte></gpx>"#,
        plants: &[
            r#"<$NAME lon="$FAR" lat="1"/>"#,
            r#"<rtept lon="1" lat="1"><extensions><$NAME:rpt lon="$FAR" lat="1"/></extensions></rtept>"#,
            r#"<rtept x="$FAR" y="1"/>"#,
            r#"</rte><extensions><$NAME lon="$FAR" lat="1"/></extensions><rte>"#,
            r#"</rte><trkseg><trkpt lon="$FAR" lat="1"/></trkseg><rte>"#,
        ],
    },
    Bed {
        name: "labelme.json",
        text: r#"{"imagePath":"a","shapes":[{"points":[[1,1],[2,2]],"shape_type":"rectangle"},@]}"#,
        plants: &[
            r#"{"points":[[1,1],[2,2]],"shape_type":"$NAME","radius":$FAR}"#,
            r#"{"$NAME":[[1,1],[$FAR,2]],"shape_type":"polygon"}"#,
            r#"{"points":[[1,1],[$FAR,2]],"shape_type":"cuboid"}"#,
        ],
    },
    Bed {
        name: "studio.json",
        text: r#"[{"data":{},"annotations":[{"result":[{"id":"a","type":"rectanglelabels","value":{"x":1,"y":1,"width":2,"height":2}}@]}]}]"#,
        plants: &[
            r#",{"type":"$NAME","value":{"knots":[1,1,$FAR,2]}}"#,
            r#",{"type":"$NAMElabels","value":{"x":1,"y":1,"reach":$FAR}}"#,
            r#",{"value":{"$NAME":[1,1,$FAR,2]}}"#,
            r#",{"type":"vectorlabels","value":{"vertices":[{"x":1,"y":1},{"x":$FAR,"y":1}]}}"#,
            r#",{"type":"rectanglelabels","value":{"$NAME":[1,1,$FAR,2]}}"#,
            r#",{"type":"bitmasklabels","value":{"imageDataURL":"data:$FAR"}}"#,
            r#"]}],"drafts":[{"result":[{"value":{"x":$FAR,"y":1,"width":2,"height":2}}"#,
            r#"]}]},{"$NAME":[{"label":[{"x":$FAR,"y":1,"width":2,"height":2}"#,
        ],
    },
    Bed {
        name: "cvat.xml",
        text: r#"<annotations><image><box xtl="1" ytl="1" xbr="2" ybr="2">@</box></image></annotations>"#,
        plants: &[
            r#"<$NAME points="1,1;$FAR,2"/>"#,
            r#"</box><$NAME points="1,1;$FAR,2"/><box xtl="1" ytl="1" xbr="2" ybr="2">"#,
            r#"</box><box outside="1" xtl="1" ytl="1" xbr="$FAR" ybr="2">"#,
            r#"</box></image><$NAME xbr="$FAR"/><image><box xtl="1" ytl="1" xbr="2" ybr="2">"#,
        ],
    },
    Bed {
        name: "voc.xml",
        text: "<annotation><object><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox>@</object></annotation>",
        plants: &[
            "<$NAME><cx>$FAR</cx><cy>1</cy><w>2</w><h>2</h></$NAME>",
            "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>$FAR</xmax><ymax>2</ymax></bndbox>",
            "<$NAME><pt><x>$FAR</x><y>1</y></pt></$NAME>",
            "</object><$NAME><bndbox><xmax>$FAR</xmax></bndbox></$NAME><object><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox>",
        ],
    },
    Bed {
        name: "alto.xml",
        text: r#"<alto><Page><String HPOS="1" VPOS="1" WIDTH="2" HEIGHT="2"/>@</Page></alto>"#,
        plants: &[
            r#"<$NAME HPOS="$FAR" VPOS="1" WIDTH="2" HEIGHT="2"/>"#,
            r#"<$NAME POINTS="1,1 $FAR,2"/>"#,
            r#"<String HPOS="$FAR" VPOS="1" WIDTH="2"/>"#,
            r#"<TextBlock><Shape><$NAME POINTS="1,1 $FAR,2"/></Shape></TextBlock>"#,
            r#"<Shape><Polygon POINTS="1,1 $FAR,2"/></Shape>"#,
            r#"</Page><String HPOS="$FAR" VPOS="1" WIDTH="2" HEIGHT="2"/><Page>"#,
        ],
    },
    Bed {
        name: "page.xml",
        text: r#"<PcGts><Page><Word><Coords points="1,1 2,2"/>@</Word></Page></PcGts>"#,
        plants: &[
            r#"<$NAME><Coords points="1,1 $FAR,2"/></$NAME>"#,
            r#"<$NAME points="1,1 $FAR,2"/>"#,
            r#"<Coords points="1,1 $FAR,2"/>"#,
            r#"<TextLine><Baseline points="1,1 $FAR,2"/></TextLine>"#,
        ],
    },
    Bed {
        name: "a.hocr",
        text: "<html><div class='ocr_page'><i class='ocrx_word' title='bbox 1 1 2 2'>a</i>@</div></html>",
        plants: &[
            "<i class='ocr_$NAME' title='bbox 1 1 $FAR 2'>a</i>",
            "<i class='$NAME' title='bbox 1 1 $FAR 2'>a</i>",
            "<i class='ocrx_word' title='$NAME 1 1 $FAR 2'>a</i>",
            "<i class='ocrx_word' title='bbox 1 1 2 2; bbox 1 1 $FAR 2'>a</i>",
            "<i class='ocrx_cinfo' title='x_bboxes 1 1 $FAR 2'>a</i>",
        ],
    },
    Bed {
        name: "ocr.tsv",
        text: "1\t1\t0\t0\t0\t0\t0\t0\t9\t9\t-1\t\n5\t1\t1\t1\t1\t1\t1\t1\t2\t2\t90\ta\n@\n",
        plants: &[
            "6\t1\t1\t1\t1\t1\t$FAR\t1\t2\t2\t90\ta",
            "$NAME\t1\t1\t1\t1\t1\t$FAR\t1\t2\t2\t90\ta",
        ],
    },
    Bed {
        name: "yolo.txt",
        text: "0 5 5 2 2\n@\n",
        plants: &["$NAME $FAR 5 2 2", "0 5 5 2 2 $FAR 5 2 2", "$FAR 5 2 2"],
    },
];

fn is_well_formed_xml(text: &str) -> bool {
    use quick_xml::events::Event;
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) if tag.attributes().any(|it| it.is_err()) => {
                return false;
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth -= 1,
            Ok(Event::Eof) => return depth == 0,
            Ok(_) => {}
            Err(_) => return false,
        }
    }
}

#[test]
fn a_planted_box_fails_the_scan_or_is_named_as_unchecked() {
    let mut rng = fastrand::Rng::with_seed(5);
    let folder = folder::<&str>(&[]);
    for bed in BEDS {
        for plant in bed.plants {
            let name: String = std::iter::repeat_with(|| rng.lowercase()).take(7).collect();
            let plant =
                plant.replace("$NAME", &name).replace("$FAR", &rng.u32(200..9000).to_string());
            let text = bed.text.replace('@', &plant);
            folder.write(bed.name, &text);
            let ran = folder.run(&format!("scan {} --outer 0,0,100,100 --json", bed.name));
            // A plant that is not well formed would be refused whatever it held.
            if bed.name.contains("json") {
                let values = serde_json::Deserializer::from_str(&text).into_iter();
                values.collect::<Result<Vec<serde_json::Value>, _>>().expect(&text);
            }
            assert!(!text.starts_with('<') || is_well_formed_xml(&text), "{text}");
            let unchecked =
                || ran.lines().pop().unwrap()["read_as"][0]["unchecked"] != serde_json::json!([]);
            assert!(ran.status != 0 || unchecked(), "{text}");
            // In plain JSON and tables, only the user's own choice leaves a box unchecked.
            assert!(
                ran.status != 0 || !["a.json", "a.jsonl", "a.csv"].contains(&bed.name),
                "{text}"
            );
        }
    }
}

#[test]
fn the_beds_pass_with_nothing_planted() {
    let folder = folder::<&str>(&[]);
    for bed in BEDS.iter().filter(|bed| bed.name != "a.csv") {
        folder.write(bed.name, bed.text.replace(",@", "").replace('@', ""));
        let ran = folder.run(&format!("scan {} --outer 0,0,100,100", bed.name));
        assert!(ran.status == 0 && !ran.out.contains("Not checked"), "{ran:?}");
    }
}

#[test]
fn a_box_that_is_planted_beyond_the_head_is_found_too() {
    let folder = folder::<&str>(&[]);
    let sound = r#"{"bbox":[1,1,2,2]},"#.repeat(16_000);
    for plant in JSON_FIELDS {
        let plant = plant.replace("$NAME", "extra").replace("$FAR", "500");
        for text in [
            format!(r#"[{sound}{{"bbox":[1,1,2,2]{plant}}}]"#),
            format!(r#"{{"items":[{sound}{{"bbox":[1,1,2,2]}}]{plant}}}"#),
        ] {
            folder.write("a.json", text);
            assert_ne!(folder.run("scan a.json --outer 0,0,100,100").status, 0, "{plant}");
        }
    }
}
