use serde_json::{Value, json};

use crate::{folder, on_file};

const SCAN: &str = "scan a.json --outer 0,0,10,10 --json";
const INSIDE: &str = r#"{"properties":{"coordinates":[99,99],"s":"]}\""},"geometry":{"coordinates":[[1,1,50],[2,2,50]],"type":"LineString"},"type":"Feature"}"#;
const OUTSIDE: &str = r#"{"type":"Feature","bbox":[1,1,2,2],"geometry":{"type":"GeometryCollection","geometries":[{"type":"Point","coordinates":[11,1]}]}}"#;

#[test]
fn every_shape_of_file_is_read_and_stays_valid() {
    let pretty = |json: &str| format!("{:#}", json.parse::<Value>().unwrap());
    let collection = |a, b| format!(r#"{{"features":[{a},{b}],"type":"FeatureCollection"}}"#);
    for text in [
        collection(OUTSIDE, INSIDE),
        pretty(&collection(INSIDE, OUTSIDE)),
        format!("[{OUTSIDE}, {INSIDE}]"),
        format!("{INSIDE}\r\n\r\n{OUTSIDE}"),
        format!("\x1e{}\n\x1e{}\n", pretty(OUTSIDE), pretty(INSIDE)),
    ] {
        assert_eq!(on_file(SCAN, &text).counts(), [1, 1, 0, 0], "{text}");
        assert_eq!(on_file("filter a.json --outer 0,0,99,99", &text).out, text);
        let kept = on_file("filter a.json --outer 0,0,10,10", &text).out;
        kept.replace('\x1e', "").parse::<Value>().unwrap();
        assert_eq!(on_file(SCAN, kept).counts(), [1, 0, 0, 0]);
    }
    let emptied = on_file("filter a.json --outer 0,0,10,10", OUTSIDE).out;
    assert_eq!(emptied.parse::<Value>().unwrap()["features"], json!([]));
}

#[test]
fn a_malformed_geometry_is_one_record() {
    let geometries = [
        "null",
        r#"{"type":"Polygon","coordinates":[]}"#,
        r#"{"type":"Point","coordinates":[NaN,1]}"#,
        r#"{"type":"Point","coordinates":[1]}"#,
        r#"{"type":"Polygon","coordinates":[1,1]}"#,
        r#"{"type":"Circle","coordinates":[1,1]}"#,
        r#"{"type":"Point","coordinates":[1,1]}"#,
    ];
    let features =
        geometries.map(|geometry| format!(r#"{{"type":"Feature","geometry":{geometry}}}"#));
    assert_eq!(on_file(SCAN, format!("[{}]", features.join(","))).counts(), [1, 0, 4, 2]);
    let wkt = "wkt\nPOINT EMPTY\n\"CIRCULARSTRING(0 0,1 1,2 0)\"\nPOINT(1\nPOINT M(1 1 77)\n";
    let ran = on_file("scan a.csv --outer 0,0,10,10 --json", wkt);
    assert_eq!(ran.counts(), [1, 0, 2, 1]);
    ran.says(2, &["curve"]);
}

#[test]
fn a_stored_bbox_is_audited_and_never_trusted() {
    let ran = on_file("scan a.json --against bbox --json", format!("{OUTSIDE}\n{INSIDE}\n"));
    assert_eq!((ran.counts(), &ran.lines()[0]["overshoot"]), ([0, 1, 1, 0], &json!({"max_x": 9})));
}

#[test]
fn plain_json_holds_boxes_or_pairs() {
    let boxes = r#"{"zones": [{"bbox": [1, 1, 2, 2]}, {"bbox": [1, 1, Infinity, 2]}, {"x": 9, "y": 9, "width": 2, "height": 0}]}"#;
    assert_eq!(on_file(SCAN, boxes).counts(), [1, 1, 1, 0]);
    let pairs = "{\"outer\": [0,0,5,5], \"inner\": [1,1,6,2]}\n{\"outer\": [0,0,9,9], \"inner\": [1,1,6,2]}\n{oops}\n";
    assert_eq!(on_file("scan a.jsonl --json", pairs).counts(), [1, 1, 1, 0]);
}

#[test]
fn hints_come_once_and_only_on_evidence() {
    let hints = |rows: &str| {
        on_file("scan a.csv --outer 5,47,15,55", format!("minx,miny,maxx,maxy\n{rows}{rows}")).err
    };
    assert_eq!(hints("52,13,53,14\n").matches("x and y swapped").count(), 1);
    assert!(hints("1490000,6890000,1500000,6900000\n").contains("metres"));
    assert!(hints("177,-19,-178,-16\n").contains("antimeridian"));
    assert_eq!(hints("-4,40,-3,41\n"), "");
}

#[test]
fn a_stac_folder_is_audited_past_its_catalogues() {
    let folder = folder(&[
        (
            "stac/catalog.json",
            r#"{"stac_version": "0.9.0", "id": "a", "description": "", "links": []}"#,
        ),
        (
            "stac/collection.json",
            r#"{"type": "Collection", "stac_version": "1.0.0", "extent": {}}"#,
        ),
        ("stac/item.json", &OUTSIDE.replacen('{', r#"{"stac_version": "1.0.0", "#, 1)),
    ]);
    folder
        .run("scan stac --against bbox")
        .says(1, &["0 of 1 record lies", "Passed over 2 .json files"]);
    folder.run("scan stac/catalog.json --against bbox").says(2, &["name its folder"]);
}

#[test]
fn each_record_gets_its_tile() {
    let rows = "id,x,y\nharbour,9.97,53.54\nblank,,\nbad,x,1\npole,0,89\n";
    let ran = on_file("tile a.csv --max-zoom 4", rows);
    assert_eq!((ran.status, &ran.out[..]), (3, "inner,tile\nharbour,4/8/5\nblank,\npole,\n"));
    on_file("tile a.csv --max-zoom 4 --json", rows).says(3, &[r#"{"inner":"pole","tile":null}"#]);
    folder::<&str>(&[]).run("tile point:9.97,53.54 --max-zoom 4").says(0, &["4/8/5"]);
    folder::<&str>(&[]).run("tile gone.csv").says(2, &["no such file"]);
}

#[test]
fn an_index_is_not_trusted_with_what_it_would_hide() {
    for flags in ["--rejects r.csv", "--keep disjoint"] {
        on_file(&format!("filter a.csv --outer 0,0,1,1 --trust-index {flags}"), "x,y\n1,1\n")
            .says(2, &["--trust-index"]);
    }
}
