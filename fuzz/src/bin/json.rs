//! The JSON cursor and splitters, and the formats on them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boxnest_fuzz::exercise(
        "a.json",
        &["json", "geojson", "coco", "labelme", "label-studio"],
        bytes,
    );
});
