//! Records of plain JSON see what encloses them, whichever keys lead to them.

use serde_json::{Value, json};

use crate::{folder, on_file};

/// A page of 100 by 80 or of 50 by 40. In the smaller, its hand sticks out.
fn page(number: usize) -> Value {
    let scale = 1 + number % 2;
    json!({
        "page": number,
        "faces": [{"bbox": [1, 1, 9, 9]}],
        "hands": [{"bbox": [2, 2, 60, 9]}, {"bbox": [3, 3, 9, 9]}],
        "width": 50 * scale,
        "height": 40 * scale,
    })
}

#[test]
fn boxes_of_several_lists_are_checked_in_the_size_around_them() {
    // There are enough pages for several chunks.
    let pages: Vec<_> = (0..2400).map(page).collect();
    let lines: String = pages.iter().map(|page| format!("{page}\n")).collect();
    let folder = folder(&[("a.jsonl", lines), ("a.json", json!({"pages": pages}).to_string())]);
    for reading in [
        "a.jsonl",
        "a.jsonl --key faces --key hands",
        "a.jsonl --key **",
        "a.json --key pages.*.faces --key pages.*.hands",
        "a.json --key **",
    ] {
        let ran = folder.run(&format!("scan {reading} --json --id page"));
        assert_eq!(ran.counts(), [6000, 1200, 0, 0], "{reading}");
        let lines = ran.lines();
        assert_eq!([&lines[0]["id"], &lines[1]["id"]], ["0", "2"], "{reading}");
    }
    folder.run("filter a.jsonl -o kept.jsonl").says(0, &["6,000 kept, 1,200 dropped"]);
    assert_eq!(folder.run("scan kept.jsonl --json").counts(), [6000, 0, 0, 0]);
}

#[test]
fn the_nearest_size_counts() {
    let text = r#"{"width": 500, "height": 500, "crops": [
        {"width": 10, "height": 10, "a": [{"bbox": [1, 1, 20, 2]}], "b": [{"bbox": [1, 1, 2, 2]}]},
        {"a": [{"bbox": [1, 1, 20, 2]}], "b": [{"bbox": [1, 1, 600, 2]}]}]}"#;
    let ran = on_file("scan a.json --key crops.*.a --key crops.*.b --json", text);
    assert_eq!(ran.counts(), [2, 2, 0, 0]);
}

#[test]
fn a_fellow_box_that_is_called_an_image_is_no_size() {
    let text = r#"{"image": {"x": 5, "y": 5, "width": 90, "height": 90},
        "text": {"x": 1, "y": 1, "width": 2, "height": 2}}"#;
    assert_eq!(on_file("scan a.json --key *", text).status, 2);
}

#[test]
fn an_odd_box_among_the_plain_ones_of_a_list_is_read_for_itself() {
    let row = |boxes: &str, ids: &str| {
        format!(r#"{{"width": 9, "height": 9, "objects": {{"bbox": {boxes}, "id": {ids}}}}}"#)
    };
    let odd = r#"[[1,1,2,2], [1,1,20,2], [3,3,1,1], [1,1,2], null, [1,1,"30",2], [1,1,2,2]]"#;
    let text = [row(odd, "[1,2,3,4,5,6,7]"), row("[[1,1,2,2]]", "[8]")].join("\n") + "\n";
    let ran = on_file("scan a.jsonl --json --box-format xyxy", text);
    assert_eq!(ran.counts(), [3, 2, 2, 1]);
    let ids: Vec<_> =
        ran.lines().iter().filter_map(|it| it["id"].as_str().map(String::from)).collect();
    assert_eq!(ids, ["2", "3", "4", "6"]);
}

#[test]
fn an_item_with_no_box_stays_and_is_not_counted_as_kept() {
    let text = r#"[{"bbox": [1, 1, 2, 2]}, {"note": "x"}]"#;
    let ran = on_file("filter a.json --key ** --outer 0,0,9,9", text);
    ran.says(0, &["1 kept, 0 dropped"]);
    assert_eq!(ran.out, text);
}
