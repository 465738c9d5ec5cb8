//! KML and GPX, and the cutting between their features.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boxnest_fuzz::exercise("a.kml", &["kml", "gpx"], bytes);
});
