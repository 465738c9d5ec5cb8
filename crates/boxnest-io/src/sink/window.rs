//! Moves a label into a window of its image, and cuts it there as `--clip` would.

use std::sync::Arc;

use boxnest::Aabb;
use boxnest::internal::{add, failed_bits};

use super::clip::{cut_record, is_drawn_around};
use super::mask::WrittenMask;
use super::subject::Subject;
use crate::model::{Bounds, Edit, Editor, Figure, FigureKind, Parts, Span, WrittenBox};
use crate::value::Size;

/// Labels from 0 to 1 are mostly written with six decimals, so an edge may be off by this much.
const ROUNDING: f64 = 1e-6;

/// A valid label, which outlives its batch.
pub struct Label {
    /// The text that its spans point into.
    pub text: Arc<[u8]>,
    pub span: Span,
    /// The id of its image, where a file has several.
    pub image: Span,
    pub inner: Bounds,
    pub written: WrittenBox,
    pub parts: Option<Parts>,
    pub mask: Option<Box<WrittenMask>>,
}

#[derive(Clone, Copy)]
pub struct Window {
    /// Where it lies in its image, in pixels.
    pub pixels: [u32; 4],
    /// The size of the image, if labels are given in shares of that.
    pub normalised_by: Option<[u32; 2]>,
}

/// Which labels a window keeps.
#[derive(Clone, Copy)]
pub struct Keeping {
    pub min_inside: f64,
    pub min_size: Option<Size>,
    /// If this is not set, polygons and keypoints beside a box are moved, and not cut.
    pub cuts_parts: bool,
}

/// What a label becomes in one window.
pub struct Moved {
    pub edits: Vec<Edit>,
    pub is_cut: bool,
}

impl Window {
    pub fn size(&self) -> [u32; 2] {
        [self.pixels[2] - self.pixels[0], self.pixels[3] - self.pixels[1]]
    }

    /// What the names of its files end with.
    pub fn suffix(&self) -> String {
        let [min_x, min_y, max_x, max_y] = self.pixels;
        format!("_{min_x}_{min_y}_{max_x}_{max_y}")
    }

    /// The window, as its own labels measure it.
    fn frame(&self) -> Bounds {
        let [width, height] = self.size().map(f64::from);
        if self.normalised_by.is_some() { [0.0, 0.0, 1.0, 1.0] } else { [0.0, 0.0, width, height] }
    }

    /// What a coordinate of the image is in the window. The axis is 0 for x and 1 for y.
    fn place(&self, axis: usize, value: f64) -> f64 {
        let origin = f64::from(self.pixels[axis]);
        let Some(image) = self.normalised_by else { return add(value, -origin) };
        let scale = f64::from(image[axis]) / f64::from(self.size()[axis]);
        let share = (value - origin / f64::from(image[axis])) * scale;
        // A label that ends on the window's edge must leave no sliver in the next window.
        let edge = [0.0, 1.0].into_iter().find(|edge| (share - edge).abs() < ROUNDING * scale);
        edge.unwrap_or((share * 1e9).round() / 1e9)
    }

    fn place_box(&self, bounds: Bounds) -> Bounds {
        [0, 1, 2, 3].map(|nth| self.place(nth % 2, bounds[nth]))
    }

    fn place_figure(&self, figure: &Figure) -> Figure {
        let mut moved = figure.clone();
        let keypoints = match figure.kind {
            FigureKind::Keypoints(style) => Some(style),
            _ => None,
        };
        for point in moved.numbers.chunks_exact_mut(keypoints.map_or(2, |style| style.stride())) {
            if keypoints.is_none_or(|style| (style.is_labelled)(point)) {
                point[0] = self.place(0, point[0]);
                point[1] = self.place(1, point[1]);
            }
        }
        moved
    }

    /// `None` if the window does not keep the label.
    pub fn take(
        &self,
        label: &Label,
        keeping: Keeping,
        editor: Option<&dyn Editor>,
    ) -> Option<Moved> {
        let own = label.parts.as_ref().map_or(Some(label.inner), |parts| parts.own);
        let box_alone = own.filter(|_| !keeping.cuts_parts);
        let inner = self.place_box(box_alone.unwrap_or(label.inner));
        let mut frame = self.frame();
        if !Aabb::try_from(frame).ok()?.keeps(&inner.try_into().ok()?, keeping.min_inside) {
            return None;
        }
        let is_cut = failed_bits(frame, inner) != 0;

        let mut edits = Vec::new();
        let mut written = label.written;
        if let Some(mask) = &label.mask {
            let left = mask.mask.crop(self.pixels);
            edits.extend(mask.edits_for(&left));
            if keeping.cuts_parts && left.area() < mask.mask.area() {
                let extent = left.extent()?;
                // The stored area is that of the mask, so the box must leave it alone.
                let area = std::mem::take(&mut written.area);
                edits.extend((!area.is_empty()).then(|| (area, left.area().to_string())));
                if is_drawn_around(own?, mask.mask.extent()?) {
                    frame = extent;
                }
            }
        }

        let parts = label.parts.as_ref().map(|parts| Parts {
            own: parts.own.map(|own| self.place_box(own)),
            figures: parts.figures.iter().map(|figure| self.place_figure(figure)).collect(),
            count: parts.count,
        });
        let subject = Subject {
            text: &label.text,
            span: label.span,
            inner,
            written: &written,
            parts: parts.as_ref().filter(|_| box_alone.is_none()),
            stored_area: None,
            editor,
            is_moved: true,
        };
        let left = cut_record(&subject, frame, &mut edits)?;
        if keeping.min_size.is_some_and(|size| self.is_too_small(left, size)) {
            return None;
        }
        if let Some((old, new)) = label.parts.as_ref().zip(parts.as_ref()) {
            respell_uncut_points(&subject, old, new, &mut edits);
        }
        Some(Moved { edits, is_cut })
    }

    fn is_too_small(&self, bounds: Bounds, size: Size) -> bool {
        let is_scaled = size.is_in_pixels && self.normalised_by.is_some();
        let scale = if is_scaled { self.size().map(f64::from) } else { [1.0; 2] };
        (0..2).any(|axis| add(bounds[axis + 2], -bounds[axis]) * scale[axis] <= size.amount)
    }
}

/// Adds an edit for each number that has moved, and that no edit covers yet.
fn respell_uncut_points(subject: &Subject, old: &Parts, new: &Parts, edits: &mut Vec<Edit>) {
    let mut covered: Vec<Span> = edits.iter().map(|(span, _)| *span).collect();
    covered.sort_unstable();
    let is_covered = |span: Span| {
        let after = covered.partition_point(|edit| edit.start() <= span.start());
        covered[..after].last().is_some_and(|edit| edit.end() >= span.end())
    };
    for (old, new) in old.figures.iter().zip(&new.figures) {
        for ((&span, before), &after) in old.spans.iter().zip(&old.numbers).zip(&new.numbers) {
            if *before != after && !is_covered(span) {
                edits.push((span, subject.spell(span, after)));
            }
        }
    }
}
