//! A few images with their windows, by which people choose a size.

use std::cmp::Reverse;

use super::cutting::{Cut, Fate};
use super::scenes::Scene;
use crate::model::Bounds;
use crate::source::Pixels;

const IMAGES: usize = 6;
/// The longer side of a picture, in pixels.
const SIDE: u32 = 1200;

pub struct Preview {
    pub name: String,
    pub size: [u32; 2],
    /// A small copy, if the run has the image and it can be shown.
    pub jpeg: Option<Vec<u8>>,
    pub windows: Vec<[u32; 4]>,
    pub labels: Vec<(Bounds, Fate)>,
}

/// Takes those that lost the most labels, and then those where the most were cut.
pub fn previews(cuts: &[(&Scene, Cut)]) -> Vec<Preview> {
    let mut worst: Vec<_> = cuts.iter().filter(|(_, cut)| cut.fault.is_none()).collect();
    worst.sort_by_cached_key(|(_, cut)| {
        let count = |wanted| cut.labels.iter().filter(|(_, fate)| *fate == wanted).count();
        Reverse([Fate::Lost, Fate::Cut, Fate::Whole].map(count))
    });
    let preview = |(scene, cut): &(&Scene, Cut)| {
        let whole = [0.0, 0.0, scene.size[0].into(), scene.size[1].into()];
        let pixels = scene.photo.as_ref().and_then(|photo| Pixels::of(photo).ok());
        Preview {
            name: scene.name.clone(),
            size: scene.size,
            jpeg: pixels.and_then(|pixels| pixels.jpeg(whole, SIDE)),
            windows: cut.windows.iter().map(|window| window.pixels).collect(),
            labels: cut.labels.clone(),
        }
    };
    worst.into_iter().take(IMAGES).map(preview).collect()
}
