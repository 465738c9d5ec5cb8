//! Files that boxnest does not read: what they are, and what to do with them.

use crate::decode::json::records::first_members;
use crate::format::interface::Probe;
use crate::model::{Error, ErrorKind, Message, Result, message};

struct Foreign {
    is_it: fn(&Probe) -> bool,
    /// In a folder, whether it is a fault, may be one, or never is.
    kind: ErrorKind,
    why: fn() -> Message,
}

/// Whether a file that begins so is a page that `--html` wrote.
pub fn is_report(head: &[u8]) -> bool {
    let start = &head[..head.len().min(1024)];
    start.starts_with(b"<!doctype html>")
        && memchr::memmem::find(start, b"<title>boxnest: ").is_some()
}

const FOREIGN: &[Foreign] = &[
    Foreign {
        is_it: |probe| is_report(probe.head),
        kind: ErrorKind::NotLabels,
        why: || message!("is a report of boxnest's; name the file that was scanned"),
    },
    Foreign {
        is_it: |probe| probe.head.starts_with(b"PK\x03\x04"),
        kind: ErrorKind::Unrecognised,
        why: || {
            message!(
                "is a zip; give an archive as a file whose name ends in .zip, a workbook with `--format xlsx`, or a KMZ with `--format kml`"
            )
        },
    },
    Foreign {
        is_it: |probe| {
            ["yaml", "yml"].contains(&probe.extension) && probe.request.read.format.is_none()
        },
        kind: ErrorKind::NotLabels,
        why: || {
            message!(
                "is YAML, which describes a data set and has no boxes; name the data set's folder"
            )
        },
    },
    Foreign {
        is_it: |probe| {
            [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|it| probe.head.starts_with(*it))
        },
        kind: ErrorKind::NotLabels,
        why: || {
            message!(
                "is a TIFF image; for the footprint of a GeoTIFF, run gdaltindex footprint.gpkg FILE, and name that"
            )
        },
    },
    Foreign {
        is_it: |probe| probe.start().starts_with(b"```"),
        kind: ErrorKind::Unrecognised,
        why: || message!("starts with a Markdown fence; take out the lines of backticks"),
    },
    Foreign {
        is_it: |probe| {
            let has_comment =
                [&b"//"[..], b"/*", b"#"].iter().any(|mark| probe.start().starts_with(mark));
            has_comment && probe.extension.contains("json")
        },
        kind: ErrorKind::Unrecognised,
        why: || message!("starts with a comment, which JSON cannot have; take it out"),
    },
    Foreign {
        is_it: |probe| {
            probe.start().starts_with(b"{")
                && probe
                    .member("type")
                    .is_some_and(|mut json| json.skip().is_ok_and(|kind| kind == b"\"summary\""))
                && probe.member("contained").is_some()
        },
        kind: ErrorKind::NotLabels,
        why: || {
            message!("is the summary of a scan, and has no boxes; name the file that was scanned")
        },
    },
    Foreign {
        is_it: |probe| {
            let first = probe.member("features").map(|json| first_members(&json.text[json.at..]));
            let has_attributes =
                first.is_some_and(|all| all.iter().any(|(key, _)| key == b"attributes"));
            probe.member("type").is_none()
                && (has_attributes || probe.member("geometryType").is_some())
                && probe.request.read.key.is_empty()
        },
        kind: ErrorKind::Input,
        why: || message!("is Esri JSON; ask the service for f=geojson, or convert it with ogr2ogr"),
    },
    Foreign {
        is_it: |probe| {
            let kind = probe.member("type").and_then(|mut json| json.skip().ok());
            let has_arcs = probe.member("arcs").is_some() && probe.member("objects").is_some();
            kind == Some(b"\"Topology\"") || has_arcs || probe.extension == "topojson"
        },
        kind: ErrorKind::Input,
        why: || {
            message!(
                "is TopoJSON, whose shapes are not read; convert it with ogr2ogr out.geojson FILE"
            )
        },
    },
];

/// Markup and JSON that is about places. In a folder, these are looked into as the formats' own files are.
const ABOUT_PLACES: [&str; 3] = ["gml", "topojson", "xgtf"];

/// Binary files that may hold boxes and are not read: their extensions, what they are, and what to do.
const UNREAD: &[(&[&str], &str, &str)] = &[
    (&["7z", "rar", "tar", "tgz", "bz2", "xz", "zst"], "an archive", "unpack it"),
    (&["xlsb", "numbers"], "a workbook", "save it as .xlsx or CSV"),
    #[cfg(not(feature = "xlsx"))]
    (&["xlsx", "xlsm", "xls", "ods"], "a workbook", "save the sheet as CSV"),
    (
        &[
            "gdbtable",
            "sqlite",
            "spatialite",
            "mdb",
            "mif",
            "dxf",
            "dwg",
            "pbf",
            "mvt",
            "mbtiles",
            "pmtiles",
        ],
        "map data",
        "convert it with ogr2ogr",
    ),
    (
        &["feather", "arrow", "orc", "avro", "tfrecord", "tfrecords", "record", "mat"],
        "a binary table",
        "save it as Parquet or CSV",
    ),
];

/// Whether files with this extension may hold boxes, although no format reads them.
pub fn has_extension(extension: &str) -> bool {
    ABOUT_PLACES.contains(&extension) || UNREAD.iter().any(|row| row.0.contains(&extension))
}

pub fn refuse(probe: &Probe) -> Result<()> {
    let unread = UNREAD.iter().find(|row| row.0.contains(&probe.extension));
    if let Some((_, kind, advice)) = unread.filter(|_| probe.request.read.format.is_none()) {
        return Err(Error::new(format!(
            "is {kind}, which may hold boxes and is not read; {advice}"
        )));
    }
    let found = FOREIGN.iter().find(|foreign| (foreign.is_it)(probe));
    found.map_or(Ok(()), |foreign| Err(Error::of_kind(foreign.kind, (foreign.why)())))
}
