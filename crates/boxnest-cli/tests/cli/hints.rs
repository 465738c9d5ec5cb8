//! Each hint, on records that show its cause and on records that only look alike.

use crate::{folder, on_file};

#[test]
fn hints_are_given_only_where_the_records_show_it() {
    let rows = |rows: &str| format!("minx,miny,maxx,maxy\n{rows}\n");
    for (words, name, outer, shows, does_not) in [
        (
            "--box-format xywh",
            "a.csv",
            "0,0,99,99",
            "bbox\n50 50 5 5\n".into(),
            "bbox\n50 50 -5 5\n".into(),
        ),
        (
            "0 to 360",
            "a.csv",
            "-80,30,-40,50",
            rows("300,40,310,45"),
            rows("300,40,310,45\n900,40,910,45"),
        ),
        ("0 to 360", "a.csv", "280,30,320,50", rows("-60,40,-50,45"), rows("10,40,20,45")),
        (
            "northing",
            "a.csv",
            "5e5,59e5,6e5,60e5",
            rows("5930000,560000,5931000,561000"),
            rows("7e5,59e5,8e5,60e5"),
        ),
        (
            "like pixels",
            "a.txt",
            "0,0,640,480",
            "0 0.5 0.5 0.2 0.2\n".into(),
            "0 50 50 20 20\n".into(),
        ),
        (
            "totals",
            "a.csv",
            "0,0,10,10",
            rows("1,1,7,7\n2,2,8,8\n3,3,15,15"),
            rows("1,1,7,7\n2,2,8,8\n3,3,15,16"),
        ),
        (
            "float noise",
            "a.csv",
            "0,0,9783.93962050256,9",
            rows("0,0,9783.939620503,9"),
            rows("0,0,9783.94,9"),
        ),
        (
            "may cross the antimeridian",
            "a.csv",
            "-180,-90,180,90",
            rows("177,1,-178,2"),
            rows("100,1,-20,2"),
        ),
        (
            "may cross the antimeridian",
            "a.csv",
            "-170,-80,170,80",
            rows("177,1,-178,2"),
            rows("177,1,-178,2\n0,0,500,500"),
        ),
    ] {
        let hints = |text: &String| on_file(&format!("scan {name} --outer {outer}"), text).err;
        assert!(hints(&shows).contains(words), "{shows}");
        assert!(!hints(&does_not).contains(words), "{does_not}");
    }
}

/// Asserts that scanning `shows` gives the hint, and that scanning `does_not` does not.
#[track_caller]
fn is_given_only_for(words: &str, line: &str, shows: &str, does_not: &str) {
    let ran = on_file(line, shows);
    assert!(ran.err.contains(words), "{ran:?}");
    let ran = on_file(line, does_not);
    assert!(!ran.err.contains(words), "{ran:?}");
}

#[test]
fn degrees_and_metres_are_told_apart() {
    let metres = "x1,y1,x2,y2\n560000,5930000,561000,5931000\n";
    let degrees = "x1,y1,x2,y2\n20,53,21,54\n";
    is_given_only_for("records look like metres", "scan a.csv --outer 9,53,11,54", metres, degrees);
    let in_metres = "scan a.csv --outer 6e5,59e5,7e5,60e5";
    is_given_only_for("records look like degrees", in_metres, degrees, metres);
}

#[test]
fn hints_about_labels_follow_the_labels() {
    let coco = |width: u32, bbox: &str| {
        let image = format!(r#"{{"id":1,"file_name":"a.jpg","width":{width},"height":100}}"#);
        format!(r#"{{"images":[{image}],"annotations":[{{"id":1,"image_id":1,"bbox":[{bbox}]}}]}}"#)
    };
    for (words, shows, does_not) in [
        ("rounding of printed digits", coco(100, "50.00,1,50.01,1"), coco(100, "50.00,1,50.50,1")),
        ("width or height of zero", coco(0, "1,1,5,5"), coco(3, "1,1,5,5")),
        ("read as two corners", coco(100, "60,60,90,90"), coco(100, "60,60,50,50")),
        ("with no area", coco(100, "1,1,0,5"), coco(100, "1,1,5,5")),
    ] {
        is_given_only_for(words, "scan a.json", &shows, &does_not);
    }
    let yolo = "scan a.txt --format yolo";
    is_given_only_for("seem to be pixels", yolo, "0 50 50 20 20\n", "0 0.9 0.9 0.4 0.4\n");
}

#[test]
fn boxes_within_chosen_records_are_pointed_out() {
    let form = |words: &str| format!(r#"{{"form":[{{"box":[1,1,5,5],"words":[{words}]}}]}}"#);
    let line = "scan a.json --key form --outer 0,0,9,9";
    is_given_only_for("hold further boxes", line, &form(r#"{"box":[1,1,2,2]}"#), &form(r#""a""#));
}

#[test]
fn hints_about_outers_follow_their_file() {
    let files = folder(&[
        ("words.csv", "page,x1,y1,x2,y2\n1,1,1,2,2\n2,1,1,2,2\n"),
        ("none.csv", "x1,y1,x2,y2\n"),
        ("paged.csv", "page,x1,y1,x2,y2\n1,0,0,9,9\n2,5,5,9,9\n"),
        ("plain.csv", "x1,y1,x2,y2\n0,0,9,9\n5,5,9,9\n"),
    ]);
    let hints = |outers: &str| files.run(&format!("scan words.csv --outers {outers}")).err;
    for (words, shows) in
        [("has no outers in it", "none.csv --allow-empty"), ("--on page", "paged.csv")]
    {
        assert!(hints(shows).contains(words), "{}", hints(shows));
        assert!(!hints("plain.csv").contains(words));
    }
}

#[test]
fn two_systems_are_told_by_their_definitions_and_not_their_names() {
    let file = |name: &str, meridian: u8| {
        let wkt = format!(
            r#"PROJCS["{name}",PARAMETER["central_meridian",{meridian}],PARAMETER["false_easting",5e5]]"#
        );
        serde_json::json!({"type": "Point", "coordinates": [1, 1], "crs": wkt}).to_string()
    };
    let files = folder(&[
        ("a.geojson", file("RD_New", 5)),
        ("b.geojson", file("Amersfoort / RD New", 5)),
        ("c.geojson", file("RD_New", 9)),
    ]);
    let differ = |outers: &str| {
        files.run(&format!("scan a.geojson --outers {outers}")).err.contains("reproject")
    };
    assert!(!differ("b.geojson") && differ("c.geojson"));
}
