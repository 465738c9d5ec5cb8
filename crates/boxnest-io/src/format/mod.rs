//! The formats. Each is one file here, and one line in [`FORMATS`].

mod alto;
#[cfg(feature = "binary")]
mod binary;
#[cfg(feature = "fgb")]
mod fgb;
#[cfg(feature = "gpkg")]
mod gpkg;
#[cfg(feature = "binary")]
mod parcel;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "shp")]
mod shp;
#[cfg(feature = "xlsx")]
mod workbook;

mod choices;
mod coco;
mod csv;
mod cvat;
mod effects;
mod files;
mod foreign;
mod geojson;
mod gpx;
mod hocr;
mod interface;
mod json;
mod kml;
mod label_studio;
mod labelme;
mod offers;
mod opening;
mod page;
mod resemblance;
mod tesseract;
mod voc;
mod xml;
mod yolo;

pub use coco::plain_coco_id;
pub use effects::options_without_effect;
pub use files::*;
pub use foreign::is_report;
pub use interface::Sidecar;
pub use offers::can_be_sliced;
pub use opening::{may_have_boxes, open, starts_lines};
pub use yolo::{folder_for_images, portable_copy};

use crate::format::interface::Format;
use crate::model::{Error, Result};
use crate::source::{Entry, Purpose, extension, is_named_zip, is_picture, lower_case_name};
use crate::value::Options;

/// A file is read as the first of these that claims it.
const FORMATS: &[Format] = &[
    #[cfg(feature = "fgb")]
    fgb::FORMAT,
    #[cfg(feature = "shp")]
    shp::FORMAT,
    #[cfg(feature = "gpkg")]
    gpkg::FORMAT,
    #[cfg(feature = "parquet")]
    parquet::FORMAT,
    #[cfg(feature = "xlsx")]
    workbook::FORMAT,
    kml::PACKED,
    kml::FORMAT,
    gpx::FORMAT,
    alto::FORMAT,
    page::FORMAT,
    voc::FORMAT,
    cvat::FORMAT,
    hocr::FORMAT,
    geojson::FORMAT,
    labelme::FORMAT,
    label_studio::FORMAT,
    coco::FORMAT,
    json::FORMAT,
    tesseract::FORMAT,
    yolo::ORIENTED,
    yolo::POSES,
    yolo::POLYGONS,
    yolo::BOXES,
    csv::FORMAT,
];

/// The names that `--format` takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().rev().filter(|format| !format.is_packed_form).map(|format| format.name)
}

/// The names of some of the formats, for a message.
fn list_of(is_wanted: fn(&Format) -> bool) -> String {
    let formats = FORMATS.iter().rev().filter(|format| !format.is_packed_form && is_wanted(format));
    formats.map(|format| format.name).collect::<Vec<_>>().join(", ")
}

pub fn has_extension(extension: &str, name: Option<&str>) -> bool {
    let is_wanted =
        |format: &&Format| name.is_none_or(|name| format.name.eq_ignore_ascii_case(name));
    FORMATS.iter().filter(is_wanted).any(|format| format.extensions.contains(&extension))
}

/// What a file in a folder is for. Only the format called `name` is looked for, if one is given.
pub fn purpose(entry: &Entry, name: Option<&str>) -> Purpose {
    let file = lower_case_name(&entry.path);
    let ending = extension(&entry.path);
    let is_prose = ["readme", "license", "licence", "requirements", "changelog"]
        .iter()
        .any(|start| file.starts_with(start));
    let is_foreign = name.is_none() && foreign::has_extension(&ending);
    let is_known = is_foreign || has_extension(&ending, name) || is_named_zip(&entry.path);
    // A drawing has rectangles, and they are no labels.
    // A notebook has code and its printed output.
    let is_for_people = is_prose || is_picture(&ending) || ["svg", "ipynb"].contains(&&*ending);
    match FORMATS.iter().find_map(|format| (format.purpose)(entry)) {
        Some(beside @ (Purpose::Companion | Purpose::Sidecar)) => beside,
        _ if file.starts_with('.') => Purpose::Other,
        _ if !is_known && (is_for_people || name.is_some()) => Purpose::Other,
        _ if !is_known => Purpose::Unknown,
        Some(Purpose::Labels) | None if is_prose => Purpose::Prose,
        known => known.unwrap_or_default(),
    }
}

pub fn refuse_unknown_formats(options: &Options) -> Result<()> {
    let mut given =
        [&options.read, &options.many.read.options].into_iter().flat_map(|it| &it.format);
    if given.all(|name| names().any(|known| known.eq_ignore_ascii_case(name))) {
        return Ok(());
    }
    Err(Error::new(format!("format is none of {}", list_of(|_| true))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_pre_commit_hook_runs_for_every_format() {
        let hook = std::fs::read_to_string(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../.pre-commit-hooks.yaml"
        ))
        .unwrap();
        let listed: Vec<_> = hook.split(['(', '|', ')']).collect();
        for extension in super::FORMATS.iter().flat_map(|format| format.extensions) {
            assert!(listed.contains(extension), "{extension}");
        }
    }
}
