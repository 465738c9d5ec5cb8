//! The files beside a `.shp`, and what becomes of each when it is written anew.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::sidecar;
use crate::decode::markup::Document;
use crate::format::interface::Sidecar;
use crate::model::{Edit, Result, edited};
use crate::source::{Entry, Purpose, lower_case_name};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    WrittenAnew,
    /// It says how to read the shapes or the table, and is copied.
    Copied,
    /// People edit it. It is copied, but never over one that is there.
    Style,
    /// The same, but it also says where all the shapes lie.
    Metadata,
    /// It stays true only as long as every shape keeps its number.
    SpatialIndex,
    /// It would be wrong for any new table.
    TableIndex,
}

const SIDECARS: [(&str, Role); 15] = [
    ("shx", Role::WrittenAnew),
    ("dbf", Role::WrittenAnew),
    ("prj", Role::Copied),
    ("cpg", Role::Copied),
    ("qpj", Role::Copied),
    ("dbt", Role::Copied),
    ("fpt", Role::Copied),
    ("qml", Role::Style),
    ("qmd", Role::Metadata),
    ("shp.xml", Role::Metadata),
    ("qix", Role::SpatialIndex),
    ("sbn", Role::SpatialIndex),
    ("sbx", Role::SpatialIndex),
    ("ain", Role::TableIndex),
    ("aih", Role::TableIndex),
];

/// The elements in which QGIS, FGDC, Esri and ISO 19139 keep a layer's extent, or a picture of all of it.
const OF_ALL_SHAPES: [&str; 7] = [
    "spatial",
    "bounding",
    "lboundng",
    "nativeExtBox",
    "GeoBndBox",
    "EX_GeographicBoundingBox",
    "Thumbnail",
];

pub fn purpose(entry: &Entry) -> Option<Purpose> {
    let name = lower_case_name(&entry.path);
    let is_sidecar =
        |(ending, _): &(&str, _)| name.strip_suffix(ending).is_some_and(|stem| stem.ends_with('.'));
    SIDECARS.iter().any(is_sidecar).then_some(Purpose::Sidecar)
}

/// Each in both letter cases, since either would be read.
pub fn all_of(path: &Path) -> Vec<Sidecar> {
    let mut all = Vec::new();
    for (ending, role) in SIDECARS {
        for ending in [ending.to_owned(), ending.to_uppercase()] {
            let is_users_own = matches!(role, Role::Style | Role::Metadata);
            all.push(Sidecar { path: path.with_extension(ending), is_users_own });
        }
    }
    all
}

/// Where a new sidecar goes. It follows the letter case of its `.shp`.
pub fn beside(path: &Path, ending: &str) -> PathBuf {
    let is_upper = path.extension().is_some_and(|own| own == "SHP");
    path.with_extension(if is_upper { ending.to_uppercase() } else { ending.to_owned() })
}

/// How much of the old file the new one has.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    SomeShapes,
    AllShapes,
    /// All shapes, each under the number that it had.
    SameNumbers,
}

pub fn copy(from: &Path, to: &Path, likeness: Likeness) -> Result<()> {
    for (ending, role) in SIDECARS {
        let is_wanted = match role {
            Role::Copied | Role::Style | Role::Metadata => true,
            Role::SpatialIndex => likeness == Likeness::SameNumbers,
            Role::WrittenAnew | Role::TableIndex => false,
        };
        let Some(old) = is_wanted.then(|| sidecar(from, ending)).flatten() else { continue };
        let mut bytes = fs::read(old)?;
        if role == Role::Metadata && likeness == Likeness::SomeShapes {
            bytes = without_extents(&bytes).unwrap_or(bytes);
        }
        fs::write(beside(to, ending), bytes)?;
    }
    Ok(())
}

/// `None` if it is not XML in UTF-8.
fn without_extents(metadata: &[u8]) -> Option<Vec<u8>> {
    str::from_utf8(metadata).ok()?;
    let document = Document::xml(metadata).ok()?;
    let mut edits = Vec::<Edit>::new();
    for element in document.elements().filter(|element| element.is_among(&OF_ALL_SHAPES)) {
        if edits.last().is_none_or(|(last, _)| last.end() <= element.span().start()) {
            edits.push((element.span(), String::new()));
        }
    }
    Some(edited(metadata, (0..metadata.len()).into(), &edits).into_bytes())
}
