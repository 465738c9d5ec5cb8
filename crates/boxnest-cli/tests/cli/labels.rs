use serde_json::json;

use crate::{folder, on_file};

fn coco(annotations: &str) -> String {
    let rest = r#""images": [{"id": 7, "file_name": "a.jpg", "width": 100, "height": 60}], "categories": [{"id": 1, "name": "cat"}]"#;
    format!(r#"{{"annotations": [{annotations}], {rest}}}"#)
}

fn voc(size: [u32; 2], boxes: &[[i32; 4]]) -> String {
    let object = |[a, b, c, d]: &[i32; 4]| {
        format!(
            "\n  <object><name>R&D</name><bndbox><ymax>{d}</ymax><xmin>{a}</xmin><ymin>{b}</ymin><xmax> {c} </xmax></bndbox></object>"
        )
    };
    let objects: String = boxes.iter().map(object).collect();
    format!(
        "<annotation>{objects}\n  <size><width>{}</width><height>{}</height></size>\n</annotation>",
        size[0], size[1]
    )
}

#[test]
fn coco_is_reported_in_its_users_words() {
    let text = coco(
        r#"{"id": 5, "image_id": 7, "category_id": 1, "bbox": [90, -2, 10.5, 9]}, {"image_id": 8, "bbox": [1, 1, 1, 1]}, {"image_id": "7", "bbox": [NaN, 1, 1, 1]}, {"image_id": 7.0, "bbox": [1, 1, 1, 1]}"#,
    );
    assert_eq!(on_file("scan a.json --json", &text).counts(), [1, 1, 2, 0]);
    on_file("scan a.json", &text).says(
        2,
        &[
            "id 5 \"cat\" in a.jpg: right (max_x) by 0.5 px, top (min_y) by 2 px",
            "no image has the id \"8\"",
        ],
    );
}

#[test]
fn coco_results_need_their_images() {
    let results = r#"[{"image_id": 7, "category_id": 1, "bbox": [50, 1, 51, 1], "score": 0.9}]"#;
    let folder = folder(&[("results.json", results), ("set.json", &coco(""))]);
    folder.run("scan results.json").says(2, &["--images"]);
    assert_eq!(folder.run("scan results.json --images set.json --json").counts(), [0, 1, 0, 0]);
}

#[test]
fn clip_rewrites_only_the_numbers_that_change() {
    let annotations = |own: &str, masked: &str| {
        coco(&format!(
            r#"{{"image_id": 7, {own}}}, {{"image_id": 7, "segmentation": [[1, 2]], "area": 7.5, "bbox": [{masked}]}}"#
        ))
    };
    let ran = on_file(
        "filter a.json --clip",
        annotations(r#""area": 200.0, "bbox": [90.0, 2.50, 20, 1e1]"#, "-0.1, 1, 5.3, 5"),
    );
    assert_eq!(
        ran.out,
        annotations(r#""area": 100, "bbox": [90.0, 2.50, 10, 1e1]"#, "0, 1, 5.2, 5")
    );
    ran.says(0, &["2 clipped"]);
    assert_eq!(
        on_file("filter a.xml --clip", voc([9, 9], &[[1, -1, 12, 3], [9, 1, 12, 3]])).out,
        voc([9, 9], &[[1, 0, 9, 3]])
    );
}

#[test]
fn clipped_labels_are_inside_whatever_their_digits() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut line = |_| {
        let places = rng.usize(2..18);
        format!(
            "0 {}\n",
            [(); 4].map(|()| format!("{:.places$}", 0.01 + rng.f64() * 0.98)).join(" ")
        )
    };
    let folder = folder(&[("a.txt", (0..3000).map(&mut line).collect::<String>())]);
    folder.run("filter a.txt --clip -o b.txt").says(0, &[" 0 dropped"]);
    assert_eq!(folder.run("scan b.txt --json").counts(), [3000, 0, 0, 0]);
}

#[test]
fn a_data_set_s_root_is_read_as_it_lies() {
    let folder = folder(&[
        ("set/labels/a.txt", "0 0.5 0.5 0.2 0.2\n0 0,5 0,5 0,2 0,2 0,9\n"),
        ("set/labels/b.txt", "1 0.95 0.5 0.2 0.2\n"),
        ("set/labels/background.txt", ""),
        ("set/labels/classes.txt", "cat\ndog\n"),
        ("set/images/a.jpg", "\u{ff}"),
        ("set/ImageSets/Main/train.txt", "000005 -1\n"),
        ("set/train.txt", "images/a.jpg\n"),
        (
            "set/captions.json",
            r#"{"images": [{"id": 1}], "annotations": [{"image_id": 1, "caption": "a cat"}]}"#,
        ),
        ("set/README.txt", "1 2 3"),
        ("set/data.yaml", "names: [cat, dog]"),
    ]);
    folder.run("scan set").says(
        1,
        &[
            "2 of 3 records in 3 files",
            "Passed over 4 .txt files, 1 .json file, 1 YAML file, 1 image.",
        ],
    );
    folder
        .run("filter set -o new --rejects bad")
        .says(0, &["2 kept, 1 dropped; 1 image left with no label", "--clip"]);
    assert_eq!(
        [folder.read("new/labels/b.txt"), folder.read("bad/labels/b.txt")],
        ["", "1 0.95 0.5 0.2 0.2\n"]
    );
    assert!(
        folder.has("new/data.yaml")
            && folder.has("new/labels/classes.txt")
            && !folder.has("new/images")
    );
    folder.run("filter set -o new").says(2, &["exists already"]);

    folder.write("set/labels/c.txt", "not a label");
    folder.run("scan set").says(2, &["c.txt", "2 of 3 records"]);
    folder.run("filter set -o other").says(2, &["c.txt"]);
    assert!(!folder.has("other"));
}

#[test]
fn long_lines_are_not_guessed_at() {
    let text = "0 0.5 0.5 0.2 0.2 0.1 1.2 2\n";
    on_file("scan a.txt", text).says(2, &["yolo-seg", "yolo-pose"]);
    on_file("filter a.txt", format!("0 .5 .5 .1 .1\n{text}")).says(2, &["yolo-seg"]);
    assert_eq!(
        on_file("scan a.txt --json", format!("0 .5 .5 .1 .1\n{text}")).counts(),
        [1, 0, 1, 0]
    );
    assert_eq!(on_file("scan a.txt --format yolo-pose --json", text).counts(), [0, 1, 0, 0]);
    assert_eq!(
        on_file("scan a.txt --format yolo-seg --json", text).lines()[0]["inner"],
        json!([0.1, 0.2, 0.5, 1.2])
    );
}

#[test]
fn filter_does_not_blame_boxes_for_their_frame() {
    on_file("filter a.xml", voc([0, 0], &[[1, 1, 2, 2]])).says(2, &["a.xml", "frame is at fault"]);
    on_file(
        "filter a.json",
        coco(r#"{"image_id": 7, "bbox": [1, 1, 1, 1]}"#).replace("\"width\"", "\"w\""),
    )
    .says(2, &["a.jpg"]);
}

#[test]
fn hints_name_the_cause() {
    on_file("scan a.txt", "0 0.833333 0.5 0.333335 0.2\n").says(1, &["--tolerance 1e-6"]);
    on_file("scan a.txt", "0 320 240 50 50\n").says(1, &["class 0: right", "pixels"]);
    on_file("scan a.xml", voc([100, 60], &[[1, 70, 5, 90]])).says(1, &["swapped"]);
    assert_eq!(on_file("scan a.xml", voc([100, 60], &[[1, 70, 5, 90], [70, 1, 90, 5]])).err, "");
    on_file("scan a.xml", voc([0, 0], &[[1, 1, 2, 2]])).says(1, &["zero"]);
    on_file("scan a.xml", voc([9, 9], &[[1, 1, 1, 2]])).says(0, &["no area"]);
    on_file("scan a.json", coco(r#"{"image_id": 7, "bbox": [70, 30, 90, 50]}"#))
        .says(1, &["--box-format xyxy"]);
}

#[test]
fn entities_are_not_expanded() {
    let text = format!(
        "<!DOCTYPE annotation [<!ENTITY nine \"9\">]>{}",
        voc([9, 9], &[[1, 1, 2, 2]]).replace(" 2 ", "&nine;")
    );
    on_file("scan a.xml", text).says(2, &["xmax is \"&nine;\""]);
}

#[test]
fn a_declared_encoding_that_is_not_known_is_refused() {
    let voc = |label: &str| {
        format!(
            "<?xml version='1.0' encoding='{label}'?><annotation><object><bndbox><xmin>1</xmin>\
             <ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></object></annotation>"
        )
    };
    let files = folder(&[("odd.xml", voc("klingon")), ("python.xml", voc("utf_8"))]);
    let refused = files.run("scan odd.xml --outer 0,0,9,9");
    assert!(refused.status == 2 && refused.err.contains("klingon"), "{refused:?}");
    assert_eq!(files.run("scan odd.xml --outer 0,0,9,9 --encoding utf-8").status, 0);
    assert_eq!(files.run("scan python.xml --outer 0,0,9,9").status, 0);
}

#[test]
fn the_description_of_a_data_set_is_in_the_given_encoding() {
    let files = folder::<&[u8]>(&[
        ("set/data.yaml", b"path: .\ntrain: images\nnames: [caf\xe9]\n"),
        ("set/labels/a.txt", b"0 0.95 0.5 0.2 0.2\n"),
    ]);
    assert_eq!(files.run("scan set --json --encoding latin1").lines()[0]["class_name"], "café");
    let refused = files.run("filter set -o copy");
    assert!(refused.status == 2 && refused.err.contains("--encoding"), "{refused:?}");
    assert_eq!(files.run("filter set -o copy --encoding latin1").status, 0);
    assert_eq!(files.run("scan copy --allow-empty --encoding latin1").status, 0);
}
