//! The formats in XML and HTML, and the splitting of pages.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boxnest_fuzz::exercise("a.xml", &["voc", "alto", "page", "hocr", "cvat"], bytes);
});
