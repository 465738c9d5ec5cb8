//! The framing of FlatGeobuf, and the three files of a Shapefile, which are joined by a marker.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boxnest_fuzz::exercise("a.fgb", &["fgb"], bytes);
    let mut rest = bytes;
    for name in ["a.dbf", "a.shx"] {
        let len = rest.windows(4).position(|bytes| bytes == b"NEXT").unwrap_or(0);
        boxnest_fuzz::save(name, &rest[..len]);
        rest = rest.get(len + 4..).unwrap_or_default();
    }
    boxnest_fuzz::exercise("a.shp", &["shp"], rest);
});
