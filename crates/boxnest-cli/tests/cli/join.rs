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
    folder.run("scan a.csv --outers none.csv").says(2, &["no outers", "--allow-empty"]);
    folder.run("scan a.csv --outers none.csv --allow-empty").says(1, &["no outers"]);
    assert_eq!(folder.run("join a.csv --outers none.csv --allow-empty").out, "inner,outer\n");
}

fn seams() -> Folder {
    folder(&[
        (
            "o.csv",
            "id,site,minx,miny,maxx,maxy\nwest,a,0,0,10,10\neast,a,10,0,20,10\nnorth,b,0,10,10,20\n",
        ),
        (
            "a.csv",
            "id,site,minx,miny,maxx,maxy\nin,a,1,1,2,2\nseam,a,8,1,16,10\nup,a,1,8,2,12\nnotch,a,6,6,14,14\n",
        ),
    ])
}

#[test]
fn a_share_pairs_a_record_with_the_outers_that_hold_most_of_it() {
    let ran = seams().run("join a.csv --outers o.csv --min-inside 50% --best --unmatched");
    assert_eq!(
        ran.out,
        "inner,outer,inside_share\nin,west,1\nseam,east,0.75\nup,west,0.5\nnotch,,\n"
    );
    let ran = seams().run("join a.csv --outers o.csv --min-inside 0.7 --unmatched --json");
    assert_eq!(ran.lines()[1], json!({"inner": "seam", "outer": "east", "inside_share": 0.75}));
    assert_eq!(ran.lines()[2], json!({"inner": "up", "outer": null, "inside_share": null}));
}

#[test]
fn outers_cover_a_record_together_only_on_request() {
    let folder = seams();
    folder.run("scan a.csv --outers o.csv").says(1, &["2 of 3 outside would pass with --union"]);
    folder
        .run("scan a.csv --outers o.csv --union")
        .says(1, &["3 of 4", "within 10,10,14,14; 75% inside"]);
    assert_eq!(
        folder.run("scan a.csv --outers o.csv --union --on site --json").counts(),
        [2, 2, 0, 0]
    );
    assert_eq!(
        folder.run("scan a.csv --outers o.csv --union --tolerance -0.5 --json").counts(),
        [1, 3, 0, 0]
    );
    let seam = &folder.run("scan a.csv --outers o.csv --union --all --json").lines()[1];
    assert_eq!([&seam["outer_ids"], &seam["failed"]], [&json!(["west", "east"]), &json!([])]);
    let pairs = folder.run("join a.csv --outers o.csv --union").out;
    assert_eq!(pairs, "inner,outer\nin,west\nseam,west\nseam,east\nup,west\nup,north\n");
    assert_eq!(
        folder.run("filter a.csv --outers o.csv --union --min-inside 75%").out,
        folder.read("a.csv")
    );
    folder.run("join a.csv --outers o.csv --union --best").says(2, &["--union"]);
    folder.run("scan a.csv --outer 0,0,1,1 --union").says(2, &["--outers"]);
}

#[test]
fn a_table_has_the_columns_of_union_only_with_that_flag() {
    let table = seams().run("scan a.csv --outers o.csv --union --csv").out;
    assert!(
        table.contains(",wkt,outer_ids,uncovered_min_x,")
            && table.ends_with("west; east; north\",10,10,14,14\n"),
        "{table}"
    );
    assert!(seams().run("scan a.csv --outers o.csv --csv").out.contains(",wkt\n"));
}

#[test]
fn a_record_with_too_many_tiles_costs_no_other() {
    let folder = folder(&[(
        "a.csv",
        "id,minx,miny,maxx,maxy\nwide,-170,-80,170,80\ndot,1,1,1,1\npole,0,88,1,89\n",
    )]);
    let ran = folder.run("tile a.csv --zoom 20");
    assert_eq!(ran.out, "inner,tile,inside_share\ndot,20/527200/521375,1\npole,,\n");
    ran.says(3, &["a.csv:2", "the limit for one box is 1,048,576"]);
    folder.run("tile a.csv --max-zoom 9").says(0, &["2 records did not reach zoom 9"]);
    assert_eq!(folder.run("tile -10,10,30,20 --zoom 1").out, "1/0/0\n1/1/0\n");
}

#[test]
fn a_folder_is_that_of_the_image_or_else_of_the_file() {
    let coco = r#"{"images": [{"id": 1, "file_name": "yard/a.jpg", "width": 9, "height": 9}, {"id": 2, "file_name": "b.jpg", "width": 9, "height": 9}],
        "annotations": [{"id": 1, "image_id": 1, "bbox": [1, 1, 1, 1]}, {"id": 2, "image_id": 2, "bbox": [1, 1, 1, 1]}]}"#;
    let regions = "id,folder,minx,miny,maxx,maxy\ng,gate,0,0,5,5\ny,yard,0,0,5,5\n";
    let folder = folder(&[("gate/a.json", coco), ("o.csv", regions)]);
    assert_eq!(
        folder.run("join gate/a.json --outers o.csv --on folder").out,
        "inner,outer\n1,y\n2,g\n"
    );
}

#[test]
fn an_invalid_line_of_a_pipe_is_named_while_the_pipe_is_open() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;

    let folder = seams();
    let mut command = folder.command("join - --outers o.csv".split(' '));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(b"id,minx,miny,maxx,maxy\na,1,1,2,2\nb,2,2,1,1\n").unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap());
    let mut line = String::new();
    errors.read_line(&mut line).unwrap();
    assert!(line.contains(":3") && line.contains("greater than"), "{line}");
    drop(pipe);
    assert_eq!(child.wait().unwrap().code(), Some(3));
}
