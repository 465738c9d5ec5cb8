//! Exit status 0 means that every box was found, read as its writer meant it, and checked.

use serde_json::json;

use crate::{folder, on_file};

const TEN: &str = "--outer 0,0,10,10";

fn scan(name: &str, flags: &str, text: impl AsRef<[u8]>) -> crate::Ran {
    on_file(format!("scan {name} {flags} --json --all").replace("  ", " ").as_str(), text)
}

#[test]
fn says_how_each_file_was_read() {
    let set = folder(&[
        ("s/a.csv", "x,y,w,h\n1,1,2,2\n"),
        ("s/b.csv", "x,y,w,h\n1,1,2,2\n"),
        ("s/c.csv", "lon,lat,z\n1,1,5\n"),
        ("s/d.jpg", ""),
    ]);
    let summary = set.run(&format!("scan s {TEN} --json")).lines().remove(0);
    assert_eq!(summary["passed_over"], 1);
    assert_eq!(
        summary["read_as"],
        json!([
            {"format": "csv", "files": 2, "inner": "x, y, w, h as origin and size", "outer": "--outer", "unchecked": []},
            {"format": "csv", "files": 1, "inner": "lon, lat as a point", "outer": "--outer", "unchecked": ["z"]},
        ])
    );
    let line =
        "Read 2 files as csv, taking x, y, w, h as origin and size. Checked against --outer.";
    set.run(&format!("scan s {TEN} --html r.html")).says(0, &[line, "Not checked: z."]);
    assert!(set.read("r.html").contains(line));
    assert!(set.run(&format!("filter s {TEN} -o t")).err.contains(line));
    assert!(set.run("join s --outers s/a.csv").err.contains("Checked against --outers."));
}

#[test]
fn every_list_of_boxes_is_read_wherever_it_starts() {
    let many = |item: &str| vec![item; 40_000].join(",");
    let good = many(r#"{"bbox":[1,1,2,2]}"#);
    let names = many(r#""a long name""#);
    for text in [
        format!(r#"{{"train":[{good}],"colours":[[1,2,3]],"val":[null,{{"bbox":[1,1,20,2]}}]}}"#),
        format!(r#"{{"names":[{names}],"train":[{good}],"val":[null,[1,1,20,2]]}}"#),
    ] {
        assert_eq!(
            on_file(&format!("scan a.json {TEN} --json"), &text).counts(),
            [40_000, 1, 0, 1]
        );
        assert_eq!(
            on_file(&format!("scan a.json {TEN} --json --key val"), &text).counts(),
            [0, 1, 0, 1]
        );
    }
    let late = format!(r#"{{"train":[{good}],"more":{{"val":[[1,1,20,2]]}}}}"#);
    on_file(&format!("scan a.json {TEN}"), &late).says(2, &["--key more.val"]);
    on_file(&format!("scan a.json {TEN} --key tran"), &late)
        .says(2, &["--key tran leads to no list", "train"]);
}

#[test]
fn keys_reach_nested_lists_and_filter_keeps_them_json() {
    let page =
        r#"{"words": [{"box": [1,1,20,2]}, {"box": [1,1,2,2]}, {"box": [1,1,30,2]}], "n": 1}"#;
    let files = folder(&[
        ("a.json", format!("{{\"pages\": [{}]}}", vec![page; 9000].join(",\n"))),
        ("b.json", format!("{{\"a.jpg\": {page}, \"b.jpg\": {page}}}")),
    ]);
    assert_eq!(files.run(&format!("scan a.json {TEN} --json")).counts(), [9000, 18000, 0, 0]);
    assert_eq!(files.run(&format!("scan b.json {TEN} --json")).counts(), [2, 4, 0, 0]);
    assert_eq!(
        files.run(&format!("scan b.json {TEN} --key a.jpg.words --json")).counts(),
        [1, 2, 0, 0]
    );
    let kept = files.run(&format!("filter a.json {TEN} --key pages.*.words")).out;
    let want = vec![json!({"words": [{"box": [1, 1, 2, 2]}], "n": 1}); 9000];
    assert!(serde_json::from_str::<serde_json::Value>(&kept).unwrap() == json!({"pages": want}));
}

#[test]
fn what_a_verdict_does_not_cover_is_named() {
    let coco = |more: &str| {
        format!(
            r#"{{"images":[{{"id":1}}],"annotations":[{{"image_id":1,"bbox":[1,1,2,2],{more}}}]}}"#
        )
    };
    let corners = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox>";
    for (name, text, want) in [
        (
            "a.xml",
            format!(
                "<annotation><objects><object>{corners}<part>{corners}</part></object></objects></annotation>"
            ),
            "nested",
        ),
        ("a.csv", "minx,miny,minz,maxx,maxy,maxz\n1,1,0,2,2,9\n".into(), "z"),
        ("a.csv", "bbox\n1,1,0,2,2,9\n".into(), "z"),
        ("a.wkt", "POINT Z (1 1 9)\n".into(), "z"),
        ("a.geojson", r#"{"type":"Point","coordinates":[1,1,9]}"#.into(), "z"),
        ("a.json", coco(r#""segmentation":[[1,1,2,2,1,2]]"#), "polygons"),
        ("a.json", coco(r#""segmentation":{"counts":"a"}"#), "masks"),
        ("a.json", coco(r#""keypoints":[1,1,2]"#), "keypoints"),
    ] {
        let ran = scan(name, &format!("{TEN} --no-parts"), &text);
        assert_eq!(
            (ran.status, &ran.lines().pop().unwrap()["read_as"][0]["unchecked"]),
            (0, &json!([want])),
            "{text}"
        );
    }
    on_file(&format!("scan a.json {TEN} --key ."), r#"[{"box":[1,1,2,2],"words":[[1,1,20,2]]}]"#)
        .says(0, &["--key '*.words'"]);
    let check = |inner: &str| folder::<&str>(&[]).run(&format!("check {TEN} --inner {inner}"));
    check("[1,1,0,2,2,9]").says(0, &["Not checked: z"]);
    check("[1,1,0,2,2,9] --json").says(0, &[r#""unchecked":["z"]"#]);
    check("[1,1,9,2,2,0]").says(2, &["min_z (9) is greater than max_z (0)"]);
    assert_eq!(
        scan("a.csv", TEN, "x1,y1,z1,x2,y2,z2\n1,1,NaN,2,2,9\n1,1,9,2,2,0\n1,1,,2,2,\n").counts(),
        [1, 0, 2, 0]
    );
}

#[test]
fn a_folder_fails_on_boxes_that_it_cannot_read_and_on_nothing_else() {
    let with = |name: &str, text: &str| {
        folder(&[("s/labels/a.txt", "0 0.5 0.5 0.2 0.2\n"), (&format!("s/{name}"), text)])
    };
    let padding = "<note>a</note>".repeat(30_000);
    for (name, text) in [
        (
            "faces.xml",
            &*format!("<set>{padding}<box top='9' left='9' width='5' height='5'/></set>"),
        ),
        (
            "via.json",
            r#"{"a.jpg": {"shape": {"all_points_x": [1, 2, 3, 4], "all_points_y": [1, 2, 3, 4]}}}"#,
        ),
        ("keyed.json", r#"{"a.jpg": {"bbox": [1, 1, 2, 2]}}"#),
        ("fence.kml", "<kml><coordinates>1,1 2,2 3,1</coordinates></kml>"),
        ("bare.csv", "a.jpg,10,10,50,50,cat\n"),
        ("kitti/a.txt", "Car 0.00 0 -1.58 587.01 173.33 614.12 200.12\n"),
        ("readme_1.txt", "0 0.5 0.5 0.2\n"),
    ] {
        let set = with(name, text);
        set.run("scan s").says(2, &[name]);
        set.run(&format!("scan s --exclude /{name}")).says(0, &[]);
    }
    for (name, text) in [
        (
            "config.json",
            r#"{"size": [640, 480], "width": 640, "height": 480, "mean": [0.1, 0.2, 0.3]}"#,
        ),
        ("tsconfig.json", "// settings\n{}"),
        ("summary.json", &with("b.jpg", "").run("scan s --json").out),
        ("report.jsonl", &with("b.jpg", "").run("scan s --json --all").out),
        ("runs/results.csv", "epoch,a,b,c,d\n1,0.1,0.2,0.3,0.4\n"),
        ("labels/README.txt", "Each box is one plate.\nTaken in 2024.\n"),
        (
            "collection.json",
            r#"{"type":"Collection","stac_version":"1.0.0","extent":{"spatial":{"bbox":[[0,0,9,9]]}}}"#,
        ),
    ] {
        with(name, text).run("scan s").says(0, &["Passed over 1 "]);
    }
    with("old/b.xml", "<annotation>").run("scan s --exclude old/").says(0, &[]);
}

#[test]
fn rows_that_are_short_or_a_second_header_are_faults() {
    let head = "id,minx,miny,maxx,maxy,note\n";
    assert_eq!(
        scan("a.csv", TEN, format!("{head}a,1,1,2,2\nb;1;1;20;2;\nc,1\nd,,,,,\n\u{feff}{head}"))
            .counts(),
        [1, 0, 2, 1]
    );
    for second in [
        "id,minx,miny,maxx,maxy\na,1,1,2,2",
        "id;minx;miny;maxx;maxy\na;1;1;2;2",
        "maxx,maxy,minx,miny\n2,2,1,1",
    ] {
        on_file(
            &format!("scan a.csv {TEN}"),
            format!("minx,miny,maxx,maxy\n1,1,20,20\n{second}\n"),
        )
        .says(2, &["a.csv:3", "second header"]);
    }
    on_file(&format!("scan a.csv {TEN}"), "1,1,20,20\nminx,miny,maxx,maxy\n1,1,2,2\n")
        .says(2, &["above its header"]);
}

#[test]
fn conventions_are_followed_unless_the_user_says_otherwise() {
    let roboflow = r#"{"predictions":[{"x":5,"y":5,"width":4,"height":2,"confidence":1,"class":"a"}],"image":{"width":9,"height":8}}"#;
    let create_ml = r#"[{"annotations":[{"label":"a","coordinates":{"x":5,"y":5,"width":4,"height":2}}],"image":"a.jpg"}]"#;
    for (name, flags, text, want) in [
        ("a.json", "", roboflow, [3, 4, 7, 6]),
        ("a.json", "--box-format xywh", roboflow, [5, 5, 9, 7]),
        ("a.csv", TEN, "x,y,width,height,detection_id\n5,5,4,2,a\n", [3, 4, 7, 6]),
        ("a.json", TEN, create_ml, [3, 4, 7, 6]),
        ("a.json", TEN, r#"[{"osm_id":1,"boundingbox":["1","2","3","4"]}]"#, [3, 1, 4, 2]),
        ("a.json", TEN, r#"[{"boundingbox":[1,2,3,4]}]"#, [1, 2, 3, 4]),
        ("a.csv", TEN, "left,top,right,bottom\n1,8,2,2\n", [1, 2, 2, 8]),
        ("a.csv", "", "width,height,xmin,ymin,xmax,ymax\n9,8,0,0,9,8\n", [0, 0, 9, 8]),
        ("a.csv", "", "ImageID,XMin,XMax,YMin,YMax\na,0,1,0,1\n", [0, 0, 1, 1]),
        ("a.json", TEN, r#"[{"box":[[1,2],[5,1],[3,4]]}]"#, [1, 1, 5, 4]),
        ("a.json", TEN, r#"[[[[1,2],[5,1],[5,3],[1,4]],"word",0.9]]"#, [1, 1, 5, 4]),
        ("a.csv", TEN, "text,points\na,\"[(1, 2), (5, 1), (5, 3), (1, 4)]\"\n", [1, 1, 5, 4]),
        ("a.csv", TEN, "wkt\nLINESTRING (1 2, 5 1, 3 4)\n", [1, 1, 5, 4]),
        (
            "a.xml",
            TEN,
            "<alto><Page><I><Shape><Circle HPOS='5' VPOS='4' RADIUS='2'/></Shape></I></Page></alto>",
            [3, 2, 7, 6],
        ),
    ] {
        let ran = scan(name, flags, text);
        assert_eq!((ran.status, &ran.lines()[0]["inner"]), (0, &json!(want)), "{text}: {ran:?}");
    }
    assert_eq!(scan("a.json", "", roboflow).lines()[0]["outer"], json!([0, 0, 9, 8]));
    let words = r#"[{"x0":70,"x1":90.5,"top":50,"bottom":62,"width":20.5,"height":12}]"#;
    on_file("scan a.json", words).says(2, &["no outer of their own", "pdfplumber"]);
}

#[test]
fn text_is_decoded_before_it_is_split_and_written_back_as_it_came() {
    // In Shift-JIS the second bytes of these two characters are a bar and a backslash.
    let table = b"id|x|y\n\x83\x7c|1|1\n\x83\x5c|20|1\n";
    assert_eq!(scan("a.csv", &format!("{TEN} --encoding cp932"), table).lines()[0]["id"], "ポ");
    let files = folder(&[("a.csv", table)]);
    files.run(&format!("filter a.csv {TEN} --encoding shift_jis -o b.csv")).says(0, &["1 kept"]);
    assert_eq!(std::fs::read(files.0.path().join("b.csv")).unwrap(), table[..14]);
}

#[test]
fn files_of_another_kind_are_named_for_what_they_are() {
    for (name, flags, text, want) in [
        (
            "gt.txt",
            " --format yolo",
            "1,1,90,10,20,30,1,-1,-1,-1\n",
            "--columns 3,4,5,6 --box-format xywh",
        ),
        ("a.json", "", r#"{"features":[{"attributes":{},"geometry":{"x":1,"y":1}}]}"#, "Esri JSON"),
        ("a.json", "", "/* boxes */ [[1,1,2,2]]", "starts with a comment"),
        ("a.json", "", "```json\n[[1,1,2,2]]\n```", "Markdown fence"),
        ("data.yaml", "", "names: [a]\n", "name the data set's folder"),
    ] {
        on_file(&format!("scan {name} {TEN}{flags}"), text).says(2, &[want]);
    }
    assert!(
        !on_file("scan a.txt --format yolo", "0 .1 .1 .2 .2 .3 .3 .4 .4\n")
            .err
            .contains("--format yolo for")
    );
    let sheet = "wkt\nPOLYGON((0 0,9 0,9 32.333333,0 32.33333,0 0))\n";
    folder(&[("a.csv", sheet)])
        .run("scan a.csv --outers a.csv")
        .says(2, &["by up to 3e-6", "--outer-envelopes"]);
}

#[test]
fn a_page_with_no_size_is_no_bar_to_other_outers() {
    let word = |x: i32| format!("<String HPOS='{x}' VPOS='1' WIDTH='2' HEIGHT='2'/>");
    let text = format!(
        "<alto><Page><Block HPOS='0' VPOS='0' WIDTH='9' HEIGHT='9'>{}{}</Block></Page></alto>",
        word(1),
        word(8)
    );
    let files = folder(&[("a.xml", text)]);
    let ran = files.run("scan a.xml");
    ran.says(2, &["--against parent or --outer", "(likewise 2 more records)"]);
    assert_eq!(ran.out.matches("WIDTH is missing").count(), 1);
    files.run("filter a.xml --against parent -o b.xml").says(0, &["1 kept, 1 dropped"]);
    files.run("scan b.xml --against parent").says(0, &["1 of 1"]);
    files.run("join a.xml --outers b.xml --only word").says(2, &["it has Block, String"]);
    files.run(&format!("scan a.xml {TEN} --only word --allow-empty")).says(0, &[]);
}

#[test]
fn a_file_that_shrinks_while_it_is_read_is_unreadable() {
    use std::io::Read;
    let files = folder(&[("a.csv", "x,y\n".to_owned() + &"1,1\n".repeat(500_000))]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_boxnest"));
    let command =
        command.args(format!("filter a.csv {TEN} --threads 1").split(' ')).current_dir(&files.0);
    let mut run = command
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    // The run now waits for its output to be read.
    run.stdout.as_mut().unwrap().read_exact(&mut [0; 8]).unwrap();
    let file = std::fs::File::options().write(true).open(files.0.path().join("a.csv"));
    file.unwrap().set_len(1_000_000).unwrap();
    let ended = run.wait_with_output().unwrap();
    assert!(
        ended.status.code() == Some(2) && String::from_utf8_lossy(&ended.stderr).contains("shrank")
    );
}
