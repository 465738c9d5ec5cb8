//! Numbers, boxes, tolerances, WKT, WKB and coordinate systems: each parser gets every input.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boxnest_io::parse_as_every_value(bytes);
});
