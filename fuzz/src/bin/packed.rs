//! Zip archives, KMZ and workbooks. Their outputs are in other formats, so they are only scanned.
#![no_main]

use std::io::{Cursor, Write};

use boxnest_fuzz::scan_in_one_outer;
use zip::write::SimpleFileOptions;

/// The parts of a workbook around its one sheet.
const WORKBOOK: [(&str, &str); 3] = [
    (
        "_rels/.rels",
        r#"<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#,
    ),
    (
        "xl/workbook.xml",
        r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="a" sheetId="1" r:id="a"/></sheets></workbook>"#,
    ),
    (
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/sheet1.xml"/></Relationships>"#,
    ),
];

fn zipped<'a>(files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let stored =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        if zip.start_file(name, stored).is_ok() {
            zip.write_all(content).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["a.zip", "a.kmz", "a.xlsx"] {
        scan_in_one_outer(name, bytes);
    }
    // A changed byte mostly breaks a checksum, so the input is also tried within a sound zip: as a
    // sheet, and as the names of entries.
    let parts = WORKBOOK.into_iter().map(|(name, text)| (name, text.as_bytes()));
    scan_in_one_outer("b.xlsx", &zipped(parts.chain([("xl/worksheets/sheet1.xml", bytes)])));
    let names = String::from_utf8_lossy(bytes);
    scan_in_one_outer(
        "b.zip",
        &zipped(names.lines().take(4).map(|name| (name, &b"x,y\n1,1\n"[..]))),
    );
});
