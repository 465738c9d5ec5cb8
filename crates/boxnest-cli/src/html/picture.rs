//! A record in its outer, as SVG.

use std::collections::HashMap;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use boxnest_io::{Finding, Photo, thumbnail};

const SIZE: [f64; 2] = [240.0, 160.0];
const MARGIN: f64 = 12.0;
/// A point or a line is drawn this thick, to be seen at all.
const LEAST: f64 = 3.0;

/// Thumbnails have at most this many pixels each way, and together this many bytes.
const THUMBNAIL_SIDE: u32 = 360;
const THUMBNAIL_BYTES: usize = 2_800_000;

/// The images of a page, each embedded once.
#[derive(Default)]
pub struct Thumbnails {
    /// The number of each, or `None` where it is left out.
    numbers: HashMap<PathBuf, Option<usize>>,
    definitions: String,
}

impl Thumbnails {
    fn number(&mut self, photo: &Photo) -> Option<usize> {
        let next = self.numbers.len();
        *self.numbers.entry(photo.path.clone()).or_insert_with(|| {
            let jpeg = (self.definitions.len() < THUMBNAIL_BYTES).then(|| thumbnail(photo, THUMBNAIL_SIDE))??;
            self.definitions += &format!("<image id=\"photo{next}\" width=\"1\" height=\"1\" preserveAspectRatio=\"none\" href=\"data:image/jpeg;base64,{}\"/>", BASE64_STANDARD.encode(jpeg));
            Some(next)
        })
    }

    pub fn into_html(self) -> String {
        if self.definitions.is_empty() {
            String::new()
        } else {
            format!(
                "<svg height=\"0\" aria-hidden=\"true\"><defs>{}</defs></svg>",
                self.definitions
            )
        }
    }
}

pub fn draw(record: &Finding, thumbnails: &mut Thumbnails) -> Option<String> {
    // Quartered, the difference of any two bounds is finite. A photo keeps its shape.
    let photo = record.photo.as_ref();
    let scale = |axis: usize| {
        photo.map_or(1.0, |(photo, bounds)| f64::from(photo.size[axis]) / bounds[axis + 2])
    };
    let scale = [0, 1].map(|axis| scale(axis) / scale(0).max(scale(1)) / 4.0);
    let [outer, inner, image] =
        [record.outer?, record.inner?, photo.map_or(record.outer?, |photo| photo.1)]
            .map(|bounds| std::array::from_fn(|i| bounds[i] * scale[i % 2]));
    let all: [f64; 4] = std::array::from_fn(|i| {
        [outer[i], inner[i], image[i]]
            .into_iter()
            .reduce(if i < 2 { f64::min } else { f64::max })
            .unwrap_or(0.0)
    });
    let low = [all[0], all[1]];
    let span = [all[2] - all[0], all[3] - all[1]];
    let units = [0, 1].map(|axis| span[axis] / (SIZE[axis] - 2.0 * MARGIN));
    let unit = units[0].max(units[1]).max(f64::MIN_POSITIVE);
    let on_screen = |bounds: [f64; 4]| {
        let at = |i: usize| (bounds[i] - low[i % 2] - span[i % 2] / 2.0) / unit;
        let pad = |axis: usize| (LEAST - (at(axis + 2) - at(axis))).max(0.0) / 2.0;
        let up = if record.y_down { 1.0 } else { -1.0 };
        [at(0) - pad(0), up * (at(1) - pad(1)), at(2) + pad(0), up * (at(3) + pad(1))]
    };
    let [outer, inner, [left, top, right, bottom]] = [outer, inner, image].map(on_screen);
    let photo = photo.and_then(|(photo, _)| thumbnails.number(photo)).map(|number| {
        format!("<use href=\"#photo{number}\" transform=\"matrix({:.1} 0 0 {:.1} {left:.1} {top:.1})\"/>", right - left, bottom - top)
    });
    let outline = |[x0, y0, x1, y1]: [f64; 4]| format!("M{x0:.1} {y0:.1}H{x1:.1}V{y1:.1}H{x0:.1}Z");
    let failed = record.overshoots().map(|(edge, _)| {
        let mut line = inner;
        line[edge.index() ^ 2] = line[edge.index()];
        outline(line)
    });
    Some(format!(
        "<svg viewBox=\"{} {} {} {}\" role=\"img\" aria-label=\"The record's box and its outer\">{}\
         <path class=\"outer\" d=\"{}\"/><path class=\"inner\" d=\"{}\"/><path class=\"failed\" d=\"{}\"/></svg>",
        -SIZE[0] / 2.0,
        -SIZE[1] / 2.0,
        SIZE[0],
        SIZE[1],
        photo.unwrap_or_default(),
        outline(outer),
        outline(inner),
        failed.collect::<String>(),
    ))
}
