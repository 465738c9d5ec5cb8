//! A COCO file of many chunks gives the same results in whatever order its lists are.

use crate::on_file;

const IMAGES: &str = r#""images": [{"id": 1, "file_name": "a.jpg", "width": 9, "height": 9}]"#;
const CATEGORIES: &str = r#""categories": [{"id": 3, "name": "cat"}]"#;

/// The last one is outside.
fn annotations() -> String {
    let one = |width| format!(r#"{{"image_id": 1, "category_id": 3, "bbox": [1, 1, {width}, 2]}}"#);
    format!(r#""annotations": [{}{}]"#, format!("{},", one(2)).repeat(12_000), one(20))
}

#[test]
fn images_and_categories_are_found_wherever_they_are() {
    let annotations = &annotations()[..];
    let decoy = r#""info": {"year": 1, "categories": [{"id": 3, "name": "dog"}]}"#;
    for lists in [
        &[IMAGES, annotations, CATEGORIES][..],
        &[IMAGES, annotations, CATEGORIES, decoy],
        &[CATEGORIES, IMAGES, annotations],
        &[annotations, CATEGORIES, IMAGES],
    ] {
        let ran = on_file("scan a.json --json", format!("\u{feff}{{{}}}\n", lists.join(",\n")));
        assert_eq!(ran.counts(), [12_000, 1, 0, 0]);
        assert_eq!(ran.lines()[0]["label"], "cat");
    }
}

#[test]
fn a_second_list_of_images_is_never_passed_over() {
    let other = IMAGES.replace('9', "1");
    let text = format!("{{{IMAGES}, {}, {other}, {CATEGORIES}}}", annotations());
    on_file("scan a.json", text).says(2, &["a second list of images"]);
}
