//! A reading is certain, or told by the user, or refused with a way forward.

use serde_json::json;

use crate::{Folder, Ran, folder, on_file};

const OUTER: &str = "--outer 0,0,100,100";

const FORM: &str = r#"{"form":[{"id":1,"box":[1,1,8,8],"words":[{"box":[1,1,200,8]},{"box":[2,2,3,3]}]},{"id":2,"box":[1,1,9,9],"words":[]}]}"#;
const ATLAS: &str = r#"{"frames":{"head":{"frame":{"x":0,"y":0,"w":4,"h":4},"trim":{"x":1,"y":1,"w":2,"h":2}},"it's":{"frame":{"x":99,"y":0,"w":4,"h":4},"trim":{"x":0,"y":0,"w":3,"h":3}}}}"#;

/// Files with several readings, and how many their error lists.
const UNCLEAR: &[(&str, &str, usize)] = &[
    ("a.json", FORM, 3),
    ("a.json", ATLAS, 3),
    ("a.json", r#"[{"frame":{"x":0,"y":0,"w":4,"h":4},"trim":{"x":1,"y":1,"w":2,"h":2}}]"#, 2),
    ("a.json", r#"[{"box":[1,1,2,2],"kids":[[1,1,2,2],[3,3,4,4]]}]"#, 3),
    ("a.json", r#"{"bbox":[0,0,9,9],"items":[{"bbox":[1,1,2,2]},{"bbox":[1,1,3,3]}]}"#, 3),
    ("a.json", r#"{"AA":["Northland",[1,1,2,2]],"BB":["Southland",[3,3,4,4]]}"#, 1),
    ("a.json", r#"{"AA":[1,1,2,2],"BB":[3,3,4,4],"CC":[3,3,4,4]}"#, 1),
    ("a.json", r#"{"a b":{"x":1,"y":1,"w":2,"h":2},"c":{"x":5,"y":1,"w":2,"h":2}}"#, 1),
    (
        "a.json",
        r#"[{"path":[{"x":1,"y":1},{"x":2,"y":3}]},{"path":[{"x":1,"y":1},{"x":2,"y":3}]}]"#,
        1,
    ),
    ("a.json", r#"{"levels":[{"rooms":[{"a_box":[1,1,2,2],"bbox":[4,4,9,9]}]}]}"#, 2),
    ("a.jsonl", "{\"box\":[1,1,2,2],\"words\":[{\"box\":[1,1,2,2]}]}\n{\"box\":[1,1,2,2]}\n", 3),
    (
        "a.jsonl",
        "{\"bbox\":[1,1,2,2],\"pred_box\":[5,5,9,9]}\n{\"bbox\":[1,1,2,2],\"pred_box\":[5,5,9,9]}\n",
        2,
    ),
    (
        "a.csv",
        "gt_x,gt_y,gt_w,gt_h,\"my, x1\",\"my, y1\",\"my, x2\",\"my, y2\"\n1,1,2,2,5,5,9,9\n",
        2,
    ),
    ("a.csv", "west,south,east,north,lon,lat,shape\n1,1,2,2,50,50,POINT (7 7)\n", 3),
    ("a.csv", "10,10,40,10,40,30,10,30\n1,2,30,18,31,40,2,42\n", 1),
    ("a.csv", "1,1,40,10,40,30,1,1,1\n2,1,30,18,31,40,1,1,1\n", 2),
];

/// Splits a line as a shell does, as far as single quotes and backslashes go.
fn shell_words(line: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut is_quoted = false;
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '\'' => is_quoted = !is_quoted,
            ' ' if !is_quoted => words.push(String::new()),
            '\\' if !is_quoted => words.last_mut().unwrap().extend(characters.next()),
            _ => words.last_mut().unwrap().push(character),
        }
    }
    words
}

fn scan_with(folder: &Folder, name: &str, flags: &str) -> Ran {
    let words = shell_words(&format!("scan {name} {OUTER} --json --all {flags}"));
    Ran::of(folder.command(words).output().unwrap())
}

#[test]
fn each_advised_flag_gives_the_count_and_the_first_box_that_were_promised() {
    for &(name, text, listed) in UNCLEAR {
        let folder = folder(&[(name, text)]);
        let refused = folder.run(&format!("scan {name} {OUTER}"));
        let advice: Vec<_> = refused.err.lines().filter(|line| line.starts_with("  --")).collect();
        assert_eq!((refused.status, advice.len()), (2, listed), "{text}\n{}", refused.err);
        for line in advice {
            let (flags, promise) = line.trim().split_once("   ").unwrap();
            let count = promise.trim().trim_start_matches("all ").split(' ').next().unwrap();
            let followed = scan_with(&folder, name, flags);
            let [contained, outside, invalid, _] = followed.counts();
            assert_eq!(
                (contained + outside, invalid),
                (count.parse().unwrap(), 0),
                "{line}\n{text}"
            );
            if let Some((_, first)) = promise.split_once("the first is ") {
                assert_eq!(
                    followed.lines()[0]["inner"].to_string(),
                    format!("[{first}]"),
                    "{line}"
                );
            }
        }
    }
}

#[test]
fn the_readings_of_a_pipe_and_of_a_file_in_a_folder_are_listed_too() {
    let folder = folder(&[("set/a.json", FORM)]);
    let words = ["--key 'form.*.words'", "2 boxes", "all 4"];
    folder.run_piped(&format!("scan - {OUTER}"), &[FORM.as_bytes()]).says(2, &words);
    folder.run(&format!("scan set {OUTER}")).says(2, &words);
}

#[test]
fn the_same_box_spelt_twice_is_one_reading() {
    for (name, text) in [
        ("a.csv", "minx,miny,maxx,maxy,wkt\n1,1,5,5,\"LINESTRING (1 1,5 5)\"\n"),
        ("a.csv", "x1,y1,x2,y2,box_x,box_y,box_w,box_h\n1,1,5,5,1,1,4,4\n"),
        ("a.csv", "west,south,east,north,lon,lat\n1,1,5,5,3,3\n"),
        ("a.json", r#"[{"box":[1,1,5,5],"poly":[[1,1],[5,1],[5,5],[1,5]],"color":[255,0,0,255]}]"#),
        (
            "a.json",
            r#"[{"bbox":[1,1,5,5],"rect":{"x":1,"y":1,"w":4,"h":4},"pivot":{"x":900,"y":0}}]"#,
        ),
        (
            "a.json",
            r#"{"size":[1,3,640,640],"viewport":[0,0,900,900],"items":[{"bbox":[1,1,5,5],"token_ids":[7,8,9,900]}]}"#,
        ),
    ] {
        let ran = on_file(&format!("scan {name} {OUTER} --json"), text);
        assert_eq!((ran.status, ran.counts()), (0, [1, 0, 0, 0]), "{text}: {}", ran.err);
        assert_eq!(ran.lines()[0]["read_as"][0]["unchecked"], json!([]), "{text}");
    }
}

#[test]
fn one_row_whose_spellings_differ_is_invalid_and_costs_no_other() {
    let text = "x1,y1,x2,y2,wkt\n1,1,5,5,POINT (2 2)\n1,1,5,5,POINT (7 7)\n1,1,5,5,POINT (3 3)\n";
    let ran = on_file(&format!("scan a.csv {OUTER} --json"), text);
    assert_eq!(ran.counts(), [2, 0, 1, 0]);
    ran.says(2, &["different boxes"]);
}

#[test]
fn what_the_user_left_is_named() {
    let lists = r#"{"train":[[1,1,2,2]],"val":[[1,1,2,2]]}"#;
    for (text, flags, left) in [
        (FORM, "--key form", json!(["nested"])),
        (FORM, "--key form.*.words", json!(["other_boxes"])),
        (FORM, "--key **.words", json!(["other_boxes"])),
        (FORM, "--key form --key form.*.words", json!([])),
        (FORM, "--key form.**", json!([])),
        (ATLAS, "--key frames.* --columns trim", json!(["other_boxes"])),
        (lists, "--key val", json!(["other_boxes"])),
        (lists, "--key *", json!([])),
    ] {
        let ran = on_file(&format!("scan a.json {OUTER} --json {flags}"), text);
        assert_eq!(ran.lines().pop().unwrap()["read_as"][0]["unchecked"], left, "{flags}: {ran:?}");
    }
}

#[test]
fn a_key_within_records_must_lead_somewhere() {
    on_file(&format!("scan a.json {OUTER} --key form --key form.*.wrods"), FORM)
        .says(2, &["wrods"]);
    let broken = r#"{"form":[{"box":[1,1,2,2],"words":[{"bx":[1,1,2,2]}]}]}"#;
    let ran = on_file(&format!("scan a.json {OUTER} --json --key form --key form.*.words"), broken);
    assert_eq!(ran.counts(), [1, 0, 1, 0]);
}

#[test]
fn filter_drops_whole_records_and_nothing_less() {
    let filter = |flags: &str, text: &str| on_file(&format!("filter a.json {OUTER} {flags}"), text);
    let kept =
        |flags, text| serde_json::from_str::<serde_json::Value>(&filter(flags, text).out).unwrap();
    let members = r#"{"a":[1,1,200,2],"b":[1,1,2,2],"c":[1,1,200,2]}"#;
    assert_eq!(kept("--key *", members), json!({"b": [1, 1, 2, 2]}));
    let deep = r#"{"a":{"b":[{"box":[1,1,200,2]},{"note":1},{"box":[1,1,2,2]}]}}"#;
    assert_eq!(kept("--key **", deep), json!({"a": {"b": [{"note": 1}, {"box": [1, 1, 2, 2]}]}}));
    assert_eq!(kept("--quiet", r#"{"box":[1,1,200,2]}"#), json!([]));
    filter("--key **", FORM).says(2, &["two levels"]);
    filter("--key frames.*.frame", ATLAS).says(2, &["incomplete"]);
    filter("--key *.1", r#"{"AA":["North",[1,1,200,2]]}"#).says(2, &["incomplete"]);
    filter("--key *", r#"{"AA":["North",[1,1,200,2]]}"#).says(2, &["mixes text and boxes"]);
    let path = r#"[{"path":[{"x":1,"y":1},{"x":200,"y":1},{"x":1,"y":2}]}]"#;
    filter("--key *.path", path).says(2, &["points of one shape"]);
}

#[test]
fn corners_may_be_objects_that_leave_out_a_zero() {
    let text = r#"[{"vertices":[{},{"x":5},{"x":5,"y":7},{"y":7}]}]"#;
    let ran = on_file(&format!("scan a.json {OUTER} --json --all"), text);
    assert_eq!(ran.lines()[0]["inner"], json!([0, 0, 5, 7]));
}

#[test]
fn every_reading_of_a_file_is_named() {
    let text = r#"[{"bbox":[1,1,2,2]},{"x":1,"y":1,"w":2,"h":2}]"#;
    on_file(&format!("scan a.json {OUTER}"), text).says(0, &["bbox as corners; or x, y, w, h as"]);
    let feature = r#"{"type":"Feature","geometry":null,"bbox":[1,1,2,2]}"#;
    on_file(&format!("scan a.geojson {OUTER}"), feature).says(0, &["the bbox of a feature"]);
}

#[test]
fn a_folder_says_what_it_passed_over_and_fails_on_what_it_cannot_look_into() {
    let set = folder(&[
        ("s/a.csv", "x,y\n1,1\n"),
        ("s/a.avif", ""),
        ("s/b.png", ""),
        ("s/a.dbf", ""),
        ("s/run.ini", "[paths]\nx=1\n"),
        ("s/tool.cfg", r#"{"layers":[3,4,6,3]}"#),
    ]);
    set.run(&format!("scan s {OUTER}"))
        .says(0, &["2 images, 1 .cfg file, 1 .ini file, 1 sidecar file"]);
    for name in ["s/more.tar.gz", "s/more.7z", "s/more.feather"] {
        set.write(name, "");
        set.run(&format!("scan s {OUTER}")).says(2, &[name, "--exclude"]);
        set.run(&format!("scan s {OUTER} --exclude more.*")).says(0, &["excluded file"]);
    }
}

#[test]
fn sides_are_named_as_each_file_has_them() {
    let files = folder(&[
        ("page.csv", "x0,x1,top,bottom\n1,2,1,200\n"),
        ("map.csv", "x1,y1,x2,y2\n1,1,2,300\n"),
    ]);
    let ran = files.run(&format!("scan page.csv map.csv {OUTER}"));
    ran.says(1, &["bottom (max_y) by 100", "top (max_y) by 200", "        max_y  2"]);
}

#[test]
fn a_label_has_a_limit_of_points() {
    let points = "[1,1],".repeat(1_000_000);
    let text = format!(r#"{{"imagePath":"a","shapes":[{{"points":[{points}[1,1]]}}]}}"#);
    on_file(&format!("scan a.json {OUTER}"), text).says(2, &["limit of 1000000 points"]);
}
