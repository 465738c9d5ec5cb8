//! Cuts one image and its labels into windows, and writes them.

use std::sync::atomic::Ordering;

use super::layout::{Filled, Sliced, place_of_window};
use super::scenes::Scene;
use crate::model::{Bounds, Domain, Error, Result, Watch};
use crate::sink::{Label, Raster, Window, editor_of};
use crate::value::SliceOptions;

/// The best that any window did for a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Lost,
    /// Each window that has it has only a part.
    Cut,
    Whole,
}

/// What became of one image.
#[derive(Default)]
pub struct Cut {
    pub windows: Vec<Window>,
    /// Each label, in pixels.
    pub labels: Vec<(Bounds, Fate)>,
    pub written: u64,
    pub clipped: u64,
    /// Why it was not sliced after all.
    pub fault: Option<String>,
}

pub fn cut_scene(scene: &Scene, how: &SliceOptions, output: &Sliced, watch: &Watch) -> Result<Cut> {
    let mut cut = Cut::default();
    let mut filled = fill_windows(scene, how, output, &mut cut.labels)?;
    filled.retain(|it| !(how.drop_empty && it.labels.is_empty()));

    // The pixels come first, since an image that turns out damaged must leave no labels.
    if let Some(photo) = scene.photo.as_ref().filter(|_| !how.labels_only && !filled.is_empty()) {
        let raster = match Raster::of(photo) {
            Ok(raster) => raster,
            Err(why) => {
                cut.labels.iter_mut().for_each(|(_, fate)| *fate = Fate::Lost);
                cut.fault = Some(format!("{} cannot be sliced: {why}", scene.name));
                return Ok(cut);
            }
        };
        // Which windows have labels may differ between two files of labels for one image.
        for Filled { window, .. } in filled.iter().filter(|_| !scene.is_repeat || how.drop_empty) {
            watch.fail_if_cancelled()?;
            let file = raster.encode(window.pixels);
            let file = file.map_err(|why| Error::new(why.to_string()).within(&scene.name))?;
            output.tree.write(&place_of_window(&scene.place, window), &file)?;
            watch.files_written.fetch_add(1, Ordering::Relaxed);
        }
    }
    if let Some(labelling) = &scene.labelling {
        labelling.layout.write(labelling.nth, &scene.place, &filled, output)?;
    }
    for Filled { window, labels } in filled {
        cut.windows.push(window);
        cut.written += labels.len() as u64;
        cut.clipped += labels.iter().filter(|(_, moved)| moved.is_cut).count() as u64;
    }
    Ok(cut)
}

/// Also notes in `fates` what becomes of each label.
fn fill_windows<'a>(
    scene: &Scene<'a>,
    how: &SliceOptions,
    output: &Sliced,
    fates: &mut Vec<(Bounds, Fate)>,
) -> Result<Vec<Filled<'a>>> {
    let info = scene.labelling.as_ref().map(|labelling| &labelling.file.source.info);
    let editor = info.and_then(|info| editor_of(&info.rewriting));
    let normalised_by = info.filter(|info| info.domain == Domain::Normalised).map(|_| scene.size);
    let scale = normalised_by.map_or([1.0; 2], |size| size.map(f64::from));
    let labels: &[&Label] = scene.labelling.as_ref().map_or(&[], |labelling| &labelling.labels);
    let in_pixels = |label: &Label| [0, 1, 2, 3].map(|nth| label.inner[nth] * scale[nth % 2]);
    fates.extend(labels.iter().map(|label| (in_pixels(label), Fate::Lost)));

    // This only spares work, so it leaves a pixel for rounding.
    let is_near = |bounds: &Bounds, window: [u32; 4], axis: usize| {
        bounds[axis] - 1.0 <= window[axis + 2].into()
            && bounds[axis + 2] + 1.0 >= window[axis].into()
    };
    let mut filled = Vec::new();
    let mut in_row = Vec::new();
    for pixels in how.size.windows(scene.size, how.overlap).map_err(Error::new)?.iter() {
        if pixels[0] == 0 {
            in_row = (0..labels.len()).filter(|&nth| is_near(&fates[nth].0, pixels, 1)).collect();
        }
        let window = Window { pixels, normalised_by };
        let mut kept = Vec::new();
        for &nth in &in_row {
            let (bounds, fate) = &mut fates[nth];
            if is_near(bounds, pixels, 0)
                && let Some(moved) = window.take(labels[nth], output.keeping, editor)
            {
                *fate = (*fate).max(if moved.is_cut { Fate::Cut } else { Fate::Whole });
                kept.push((labels[nth], moved));
            }
        }
        filled.push(Filled { window, labels: kept });
    }
    Ok(filled)
}
