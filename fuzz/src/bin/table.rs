//! Delimited text, its header, and the numbers in its cells.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    boxnest_fuzz::exercise("a.csv", &["csv"], bytes);
});
