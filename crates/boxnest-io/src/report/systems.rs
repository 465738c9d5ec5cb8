//! The coordinate systems of a run's files, and whether they go together.

use serde::{Deserialize, Serialize};

use crate::check::{Batch, Checker, SourceFile};
use crate::model::{
    Bounds, Crs, Doubt, Message, Remark, is_box, looks_like_degrees, message, shell_word,
};
use crate::value::Request;

/// Two systems that differ are enough for a doubt, so no more are kept.
const MOST: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InSystem {
    pub crs: Crs,
    /// The first file that is in it, as GDAL would name it.
    pub file: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Systems {
    seen: Vec<InSystem>,
    /// The file that is being read, while its system is only assumed.
    #[serde(skip)]
    assumed: Option<InSystem>,
    /// Whether that file has had a box yet.
    #[serde(skip)]
    has_boxes: bool,
}

/// Whether a batch's boxes could all be degrees. `None` if it has none, or its system is not in question.
pub fn could_be_degrees(batch: &Batch) -> Option<bool> {
    batch.source.info.crs.as_ref().filter(|crs| crs.is_assumed)?;
    // Some data runs from 0 to 360.
    let could_be = |bounds: &Bounds| {
        looks_like_degrees([bounds[0] / 2.0, bounds[1], bounds[2] / 2.0, bounds[3]])
    };
    let mut boxes = batch.records.inners.iter().filter(|&&inner| is_box(inner)).peekable();
    boxes.peek()?;
    Some(boxes.all(could_be))
}

impl Systems {
    pub fn begin_file(&mut self, source: &SourceFile) {
        let Some(crs) = source.info.crs.clone() else { return };
        let file = InSystem { crs, file: source.path_for_gdal() };
        if file.crs.is_assumed {
            self.assumed = Some(file);
            self.has_boxes = false;
        } else {
            self.add(file);
        }
    }

    /// Takes what [`could_be_degrees`] says of a batch.
    pub fn see(&mut self, could_be_degrees: Option<bool>) {
        match could_be_degrees {
            Some(true) => self.has_boxes = true,
            Some(false) => self.assumed = None,
            None => {}
        }
    }

    pub fn end_file(&mut self) {
        if let Some(file) = self.assumed.take().filter(|_| self.has_boxes) {
            self.add(file);
        }
    }

    fn add(&mut self, file: InSystem) {
        if self.seen.len() < MOST && self.seen.iter().all(|seen| !seen.crs.is_like(&file.crs)) {
            self.seen.push(file);
        }
    }

    pub fn merge(&mut self, later: Self) {
        later.seen.into_iter().for_each(|file| self.add(file));
    }

    fn so_far(&self) -> impl Iterator<Item = &InSystem> {
        self.seen.iter().chain(self.assumed.iter().filter(|_| self.has_boxes))
    }

    pub fn first(&self) -> Option<&InSystem> {
        self.so_far().next()
    }

    /// The doubt that the systems raise by themselves, whatever the verdicts are.
    pub fn doubt(&self, checker: &Checker, request: &Request) -> Option<Remark> {
        let first = self.first()?;
        let unlike = |crs: &Crs| self.so_far().find(|file| !file.crs.is_like(crs));
        // The records are converted, since outers would not stay rectangles.
        if let Some(outers) = checker.outers().and_then(|outers| outers.list.crs.as_ref())
            && let Some(InSystem { crs, file }) = unlike(outers)
        {
            let mut why = message!("The records are in {} and the outers in {}. ", crs, outers);
            why.append(how_to_convert(file, outers.code()));
            return Some(Doubt::TwoSystems.because(why));
        }
        if let Some(tiles) = &request.tiles
            && let Some(InSystem { crs, file }) = unlike(tiles)
        {
            return unlike_tiles(crs, file, tiles);
        }
        let other = unlike(&first.crs)?;
        let mut why = message!(
            "{} is in {}, and {} is in {}. ",
            first.file,
            first.crs,
            other.file,
            other.crs
        );
        why.append(how_to_convert(&other.file, first.crs.code()));
        Some(Doubt::TwoSystems.because(why))
    }
}

/// The doubt about a file whose system is not that of the tiles.
pub fn unlike_tiles(crs: &Crs, file: &str, tiles: &Crs) -> Option<Remark> {
    if crs.is_like(tiles) {
        return None;
    }
    let mut why = message!("{} is in {}, and the tiles are taken in {}. ", file, crs, tiles);
    if crs.is_like(&Crs::web_mercator()) {
        why.append(message!("Give `--mercator`."));
        return Some(Doubt::TwoSystems.because(why).with_choice("mercator", ""));
    }
    why.append(match crs.is_like(&Crs::wgs84()) {
        true => message!("Leave `--mercator` out."),
        false => how_to_convert(file, tiles.code()),
    });
    Some(Doubt::TwoSystems.because(why))
}

/// `code` is that of the system to bring the file into, if it is known.
pub fn how_to_convert(file: &str, code: Option<&str>) -> Message {
    message!(
        "boxnest does not reproject; convert the records{}: ogr2ogr -t_srs {} converted.gpkg {}",
        if code.is_none() { ", with the outers' own code" } else { "" },
        shell_word(code.unwrap_or("EPSG:CODE")),
        shell_word(file)
    )
}
