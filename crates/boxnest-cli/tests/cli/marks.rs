//! `filter --mark` in text. The binary formats are in `tests/test_marks.py`.

use crate::{folder, on_file};

const NAMES: [&str; 5] = ["bn_outcome", "bn_failed", "bn_out_by", "bn_share", "bn_outer"];

/// Marks a file in the one outer `=A|B`, and then marks the result again.
#[track_caller]
fn marked(name: &str, text: &str) -> String {
    let folder = folder(&[(name, text), ("o.csv", "id,x1,y1,x2,y2\n=A|B,0,0,10,10\n")]);
    let once = folder.run(&format!("filter {name} --outers o.csv --mark"));
    assert!([0, 3].contains(&once.status), "{once:?}");
    folder.write(name, &once.out);
    assert_eq!(folder.run(&format!("filter {name} --outers o.csv --mark")).out, once.out);
    once.out
}

#[test]
fn a_table_gets_its_marks_in_its_own_spelling() {
    let names = |delimiter: &str| NAMES.join(delimiter);
    assert_eq!(
        marked("a.csv", "\u{feff}Zones\r\nx1;y1;x2;y2;note\r\n8,5;0;12,5;4\r\n\r\n2;2;1;1;a;b\r\n"),
        format!(
            "\u{feff}Zones\r\nx1;y1;x2;y2;note;{}\r\n8,5;0;12,5;4;;straddling;max_x;2,5;0,375;'=A|B\r\n\r\n2;2;1;1;a;invalid;;;;;b\r\n",
            names(";")
        )
    );
    assert_eq!(
        marked("a.psv", "x|y\n1|1\nx|y\n20|20"),
        format!(
            "x|y|{0}\n1|1|contained||0|1|\"'=A|B\"\nx|y|{0}\n20|20|disjoint|max_x max_y|10|0|\"'=A|B\"",
            names("|")
        )
    );
    let spaced = on_file("filter a.txt --outer 0,0,9,9 --mark", "x y\n1 1\n");
    assert_eq!(spaced.out, format!("x y {}\n1 1 contained \"\" 0 1 \"\"\n", names(" ")));
    assert_eq!(
        marked("a.csv", "wkt\nLINESTRING (1 1, 2 2)\nPOINT EMPTY\n"),
        format!(
            "wkt,{}\n\"LINESTRING (1 1, 2 2)\",contained,,0,1,'=A|B\nPOINT EMPTY,empty,,,,\n",
            names(",")
        )
    );
    assert_eq!(
        marked("a.csv", "BN_SHARE,x,y\nold,1,1\n"),
        "BN_SHARE,x,y,bn_outcome,bn_failed,bn_out_by,bn_outer\n1,1,1,contained,,0,'=A|B\n"
            .replace("BN_SHARE", "bn_share")
    );
}

#[test]
fn a_feature_gets_its_marks_whatever_its_properties_are() {
    for properties in [
        "",
        r#""properties": null,"#,
        r#""properties": { },"#,
        r#""properties": {"bn_share": "old", "a": {"bn_share": 7}},"#,
    ] {
        let text = format!(
            r#"{{"type": "Feature", {properties} "geometry": {{"type": "Point", "coordinates": [12.5, 1]}}}}"#
        );
        let feature: serde_json::Value =
            serde_json::from_str(&marked("a.geojsonl", &text)).unwrap();
        let want = serde_json::json!(["disjoint", "max_x", 2.5, 0.0, "=A|B"]);
        assert_eq!(
            serde_json::Value::from_iter(NAMES.map(|name| feature["properties"][name].clone())),
            want
        );
        assert_eq!(feature["properties"]["a"]["bn_share"] == 7, properties.contains("old"));
    }
}

#[test]
fn marked_records_and_marked_rejects_add_up() {
    let folder = folder(&[("a.csv", "x,y\n1,1\n20,1")]);
    let ran = folder.run("filter a.csv --outer 0,0,9,9 --mark --keep contained --rejects b.csv");
    assert!(ran.out.ends_with("bn_outer\n1,1,contained,,0,1,\n"), "{ran:?}");
    assert!(folder.read("b.csv").ends_with("bn_outer\n20,1,disjoint,max_x,11,0,"));
}

#[test]
fn what_has_no_place_for_marks_is_refused_with_what_to_do() {
    for (name, text) in [
        ("a.kml", "<kml/>"),
        ("a.json", r#"[{"bbox": [1, 1, 2, 2]}]"#),
        ("a.wkt", "POINT (1 1)\n"),
        ("a.geojson", r#"{"type": "Point", "coordinates": [1, 1]}"#),
    ] {
        on_file(&format!("filter {name} --outer 0,0,9,9 --mark"), text)
            .says(2, &["--mark", "ogr2ogr"]);
    }
    on_file("filter a.csv --outer 0,0,9,9 --mark --clip", "x,y\n").says(2, &["--clip"]);
}
