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
