use serde_json::json;

use crate::{Folder, folder};

fn sheets_and_zones() -> Folder {
    folder(&[
        ("sheets.csv", "name,minx,miny,maxx,maxy\n=west,0,0,10,10\n\"e,ast\",5,0,20,10\n"),
        ("zones.csv", "id,minx,miny,maxx,maxy\n-1,6,1,7,2\n@b,4,1,19,2\n,1,1,2,2\nbad,2,2,1,1\n"),
    ])
}

#[test]
fn pairs_are_in_order_and_stay_text_in_a_spreadsheet() {
    let ran =
        sheets_and_zones().run("join zones.csv --outers sheets.csv --outer-id name --unmatched");
    assert_eq!(ran.out, "inner,outer\n-1,'=west\n-1,\"e,ast\"\n'@b,\n3,'=west\n");
    ran.says(3, &["zones.csv:5"]);
    let ran = sheets_and_zones()
        .run("join zones.csv zones.csv --outers sheets.csv --outer-id name --json");
    assert_eq!(ran.lines()[3], json!({"inner": "-1", "outer": "=west", "file": "zones.csv"}));
}

#[test]
fn a_miss_is_explained_against_the_nearest_outer() {
    let record = &sheets_and_zones()
        .run("scan zones.csv --outers sheets.csv --outer-id name --json")
        .lines()[0];
    assert_eq!(
        [&record["outer_id"], &record["overshoot"]],
        [&json!("e,ast"), &json!({"min_x": 1})]
    );
    assert_eq!(
        sheets_and_zones().run("scan zones.csv --outers sheets.csv --tolerance 1 --json").counts(),
        [3, 0, 1, 0]
    );
}

#[test]
fn outers_must_be_valid_rectangles() {
    let folder = sheets_and_zones();
    folder.run("join sheets.csv --outers zones.csv").says(2, &["zones.csv", "outer bad"]);
    for (ring, is_rectangle) in [
        ("0 0,9 0,9 4,9 9,0 9,0 0", true),
        ("0 0,9 0,0 9,0 0", false),
        ("0 0,9 9,9 0,0 9,0 0", false),
    ] {
        folder.write("fence.csv", format!("wkt\n\"POLYGON(({ring}))\"\n"));
        let ran = folder.run("join sheets.csv --outers fence.csv");
        assert_eq!(
            (ran.status == 0, ran.err.contains("--outer-envelopes")),
            (is_rectangle, !is_rectangle)
        );
        assert_eq!(folder.run("join sheets.csv --outers fence.csv --outer-envelopes").status, 0);
    }
}

#[test]
fn no_outers_hold_nothing() {
    let folder = folder(&[("none.csv", "minx,miny,maxx,maxy\n"), ("a.csv", "x,y\n1,1\n")]);
    folder.run("scan a.csv --outers none.csv").says(1, &["no outers"]);
    assert_eq!(folder.run("join a.csv --outers none.csv").out, "inner,outer\n");
}
