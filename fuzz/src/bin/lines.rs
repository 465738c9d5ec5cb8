//! The formats with a record on each line.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boxnest_fuzz::exercise(
        "a.txt",
        &["yolo", "yolo-seg", "yolo-pose", "yolo-obb", "tesseract"],
        bytes,
    );
});
