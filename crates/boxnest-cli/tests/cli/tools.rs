//! The labelling tools' own files, and the parts of records.

use crate::{folder, on_file};

#[track_caller]
fn filtered(name: &str, text: &str, flags: &str) -> String {
    let ran = on_file(format!("filter {name} {flags}").trim_end(), text);
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.out
}

#[test]
fn labelme_keeps_the_order_of_corners_and_the_layout_of_points() {
    let file = |shapes: &str| {
        format!(
            r#"{{"imageData": "AAAA", "shapes": [{shapes}], "imageHeight": 10, "imageWidth": 10}}"#
        )
    };
    let circle = r#"{"points": [[9, 5], [9, 7]], "shape_type": "circle"},"#;
    let shapes = r#"{"points": [[12, 8], [2, 1]], "shape_type": "rectangle"}, {"points": [[8.0, 0], [12, 0], [8.0, 4]]}"#;
    let want = r#"{"points": [[10, 8], [2, 1]], "shape_type": "rectangle"}, {"points": [[10, 2], [8.0, 4], [8.0, 0], [10, 0]]}"#;
    assert_eq!(filtered("a.json", &file(&format!("{circle}{shapes}")), "--clip"), file(want));
    let turned = r#"{"points": [[1, 2], [2, 1], [3, 2], [2, 3]], "shape_type": "rotation"}, {"label": "lost"}"#;
    on_file("scan a.json", file(turned)).says(2, &["rotated", "no points"]);
}

#[test]
fn cvat_takes_each_tasks_size_and_leaves_no_empty_track() {
    let task = |id, width| {
        format!(
            "<task><id>{id}</id><original_size><width>{width}</width><height>9</height></original_size></task>"
        )
    };
    let head = format!(
        "<annotations><meta><project><tasks>{}{}</tasks></project></meta>",
        task(1, 10),
        task(2, 20)
    );
    let track = |task| {
        format!(r#"<track id="0" task_id="{task}"><polyline frame="3" points="5,0;15,4"/></track>"#)
    };
    let both = format!("{head}{}{}</annotations>", track(1), track(2));
    assert_eq!(filtered("a.xml", &both, ""), format!("{head}{}</annotations>", track(2)));
    assert_eq!(filtered("a.xml", &both, "--clip"), both.replacen("15,4", "10,2", 1));
    let others = r#"<annotations><image width="9" height="9"><box xtl="1" ytl="1" xbr="2" ybr="2" rotation="5"/><blob/>
        <skeleton><points points="1,1"/><points points="99,1" outside="1"/></skeleton><mask left="5" top="5" width="5" height="1"/></image></annotations>"#;
    assert_eq!(on_file("scan a.xml --json", others).counts(), [1, 1, 2, 0]);
}

#[test]
fn label_studio_drops_the_relations_of_a_dropped_region() {
    let file = |results: &str| {
        format!(r#"{{"data": {{"image": "a.jpg"}}, "predictions": [{{"result": [{results}]}}]}}"#)
    };
    let kept =
        r#" {"id": "b", "value": {"x": 100, "y": 5, "width": 0.4, "keypointlabels": ["tip"]}}"#;
    let all = format!(
        r#"{{"id": "a", "value": {{"points": [[90, 0], [110, 0], [90, 20]]}}}},{kept}, {{"from_id": "a", "to_id": "b"}}"#
    );
    assert_eq!(filtered("a.json", &file(&all), ""), file(kept));
    assert!(
        filtered("a.json", &file(&all), "--clip")
            .contains("[[100, 10], [90, 20], [90, 0], [100, 0]]")
    );
    let video = r#"{"value": {"sequence": [{"x": 1, "y": 1, "width": 9, "height": 9}, {"x": 95, "y": 1, "width": 9, "height": 9}]}}"#;
    assert_eq!(on_file("scan a.json --json", file(video)).counts(), [1, 1, 0, 0]);
}

#[test]
fn baselines_and_outlines_are_cut() {
    let page = r#"<PcGts><Page imageWidth="10" imageHeight="10"><TextLine><Coords points="1,1 9,1 9,4 1,4"/><Baseline points="1,3 14,4"/></TextLine></Page></PcGts>"#;
    assert_eq!(filtered("a.xml", page, "--parts --clip"), page.replace("14,4", "10,4"));
    on_file("filter a.xml --clip --no-parts", page).says(2, &["--parts"]);
    let alto = r#"<alto><Page WIDTH="10" HEIGHT="10"><TextLine HPOS="1" VPOS="1" WIDTH="8" HEIGHT="3" BASELINE="11 3 14 3"></TextLine></Page></alto>"#;
    assert_eq!(on_file("scan a.xml --json --no-parts", alto).counts(), [1, 0, 0, 0]);
    assert_eq!(
        filtered("a.xml", alto, "--parts --clip"),
        alto.replace(r#" BASELINE="11 3 14 3""#, "")
    );
}

#[test]
fn parts_that_are_unsound_make_their_record_invalid() {
    let annotations = [
        r#""segmentation": [[1, 1, 2]]"#,
        r#""segmentation": [[1, "x", 2, 2]]"#,
        r#""keypoints": [NaN, 1, 2]"#,
        r#""segmentation": {"counts": "a"}"#,
    ];
    let annotations = annotations
        .map(|parts| format!(r#"{{"image_id": 1, "bbox": [0, 0, 5, 5], {parts}}}"#))
        .join(",");
    let set = folder(&[(
        "a.json",
        format!(
            r#"{{"images": [{{"id": 1, "width": 9, "height": 9}}], "annotations": [{annotations}]}}"#
        ),
    )]);
    assert_eq!(set.run("scan a.json --parts --json").counts(), [1, 0, 3, 0]);
    assert_eq!(set.run("scan a.json --against bbox --json").counts(), [0, 0, 3, 1]);
    set.run("scan a.json --parts").says(2, &["Not checked: masks."]);
}
