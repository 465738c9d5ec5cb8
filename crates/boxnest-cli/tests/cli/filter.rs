//! What `filter` writes means the same to the tool that it came from. `tests/test_loaders.py` holds
//! random files to each loader's rule.

use serde_json::{Value, json};

use crate::{folder, on_file};

fn studio(results: Value) -> String {
    json!([{"data": {"image": "a.png"}, "annotations": [{"result": results}]}]).to_string()
}

fn filtered_results(flags: &str, results: Value) -> Value {
    let ran = on_file(&format!("filter a.json {flags}"), studio(results));
    assert_eq!(ran.status, 0, "{ran:?}");
    serde_json::from_str::<Value>(&ran.out).unwrap()[0]["annotations"][0]["result"].take()
}

#[test]
fn a_region_goes_whole_and_is_cut_in_all_its_results() {
    let at = |x: u32, width: u32| json!({"x": x, "y": 1, "width": width, "height": 5});
    let results = |width| {
        json!([
            {"id": "a", "type": "choices", "value": {"choices": ["x"]}},
            {"id": "a", "type": "rectangle", "value": at(90, width)},
            {"id": "a", "type": "textarea", "value": at(90, width)},
            {"parentID": "a", "id": "b", "type": "rectangle", "value": at(1, 2)},
            {"type": "relation", "from_id": "b", "to_id": "a"},
        ])
    };
    assert_eq!(filtered_results("--clip", results(20)), results(10));
    assert_eq!(
        filtered_results("-q", results(20)),
        json!([{"id": "b", "type": "rectangle", "value": at(1, 2)}])
    );
    let differing = json!([
        {"id": "a", "type": "rectangle", "value": at(1, 2)},
        {"id": "a", "type": "labels", "value": at(1, 200)},
    ]);
    assert_eq!(on_file("scan a.json --json", studio(differing)).counts(), [0, 1, 0, 0]);
}

#[test]
fn a_box_in_a_video_ends_before_a_keyframe_that_goes() {
    let keyframe = |frame: u32, x: u32, enabled: bool| json!({"frame": frame, "enabled": enabled, "x": x, "y": 1, "width": 5, "height": 5});
    let region = |id: &str, sequence: Value| json!({"id": id, "type": "videorectangle", "value": {"sequence": sequence}});
    let results = json!([
        region("a", json!([keyframe(1, 1, true), keyframe(5, 99, true), keyframe(9, 2, true)])),
        region("b", json!([keyframe(1, 99, true)])),
        {"id": "b", "type": "choices", "value": {"choices": ["x"]}},
    ]);
    let want = json!([region("a", json!([keyframe(1, 1, false), keyframe(9, 2, true)]))]);
    assert_eq!(filtered_results("-q", results), want);
}

#[test]
fn a_rotated_shape_stands_as_its_envelope_in_pixels() {
    let value = json!({"x": 50, "y": 10, "width": 10, "height": 20, "rotation": 90});
    let results = json!([{"type": "rectangle", "original_width": 200, "original_height": 100, "value": value}]);
    let ran = on_file("scan a.json --rotated-envelopes --json --all", studio(results));
    assert_eq!(ran.lines()[0]["inner"], json!([40, 10, 50, 30]));

    let cvat = r#"<annotations><image width="100" height="100">
        <ellipse cx="50" cy="50" rx="30" ry="10" rotation="270"/>
        <box xtl="0" ytl="0" xbr="20" ybr="20" rotation="45"/></image></annotations>"#;
    let ran = on_file("scan a.xml --rotated-envelopes --json --all", cvat);
    assert_eq!(ran.lines()[0]["inner"], json!([40, 20, 60, 80]));
    let ran = on_file("filter a.xml --rotated-envelopes --clip", cvat);
    assert!(ran.out.contains("<ellipse") && !ran.out.contains("<box"), "{ran:?}");
}

#[test]
fn a_polygon_with_decimal_commas_is_cut_wherever_it_lies_in_its_file() {
    let text = "0 0 0 1 0 1 1\n".repeat(20_000) + "0 0,5 0,5 1,5 0,5 0,5 0,75\n";
    let ran = on_file("filter a.txt --format yolo-seg --clip", text);
    assert_eq!(ran.out.lines().last(), Some("0 1 0,625 0,5 0,75 0,5 0,5 1 0,5"), "{}", ran.err);
}

#[test]
fn lines_that_the_trainer_will_not_parse_get_a_hint() {
    for (line, fault) in [
        ("1.5 0.5 0.5 0.2 0.2", Some("no whole number")),
        ("2 0.5 0.5 0.2 0.2", Some("does not declare")),
        ("1 0,5 0,5 0,2 0,2", Some("commas")),
        ("1 0.5 0.5 0.2 0.2 0.9", Some("a confidence")),
        ("1.0 0.5 0.5 0.2 0.2", None),
    ] {
        let set = folder(&[("s/data.yaml", "nc: 2\n"), ("s/labels/a.txt", line)]);
        match fault {
            Some(fault) => set.run("scan s").says(0, &["s/labels/a.txt:1", fault]),
            None => assert!(!set.run("scan s").err.contains("hint")),
        }
    }
    on_file("scan a.txt", "0 0.5 0.5 0.2 0.2\n0 0.5 0.5 0 0.2\n")
        .says(0, &["no area, the first at a.txt:2"]);
}

#[test]
fn with_a_given_outer_both_kinds_of_record_are_listed() {
    let text = "id,x1,y1,x2,y2\n".to_owned() + &"near,1,1,11,2\n".repeat(20) + "far,50,50,51,51\n";
    on_file("scan a.csv --outer 0,0,10,10", text).says(1, &["id near", "id far", "(10 of 21)"]);
}
