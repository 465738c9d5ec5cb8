//! A record in its outer, as SVG.

use std::array;

use boxnest_io::{Bounds, Finding, union};
use maud::{Markup, html};

use super::photos::Photos;

const SIZE: [f64; 2] = [240.0, 160.0];
const MARGIN: f64 = 12.0;
/// A point or a line is drawn this thick, to be seen at all.
const LEAST: f64 = 3.0;
/// A box that would be drawn smaller than this also gets a close-up.
const SMALL: f64 = 14.0;

#[derive(Default)]
pub struct Drawing {
    /// The whole, and perhaps a close-up.
    pub views: Vec<Markup>,
    pub why_no_photo: Option<&'static str>,
}

/// Maps a record's numbers to the screen, so that some part of the plane fills the picture.
struct View {
    /// What each axis is multiplied by first. A photo so keeps its shape, and differences stay finite.
    scale: [f64; 2],
    centre: [f64; 2],
    /// The scaled length of one unit on the screen.
    unit: f64,
    is_y_down: bool,
}

impl View {
    fn of(record: &Finding, shown: Bounds) -> Self {
        let pixels_in_unit = |axis: usize| match &record.photo {
            Some((photo, bounds)) => f64::from(photo.size[axis]) / bounds[axis + 2],
            None => 1.0,
        };
        let greatest = pixels_in_unit(0).max(pixels_in_unit(1));
        let scale = [0, 1].map(|axis| pixels_in_unit(axis) / greatest / 4.0);
        let shown: Bounds = array::from_fn(|bound| shown[bound] * scale[bound % 2]);
        let units =
            [0, 1].map(|axis| (shown[axis + 2] - shown[axis]) / (SIZE[axis] - 2.0 * MARGIN));
        Self {
            scale,
            centre: [0, 1].map(|axis| shown[axis].midpoint(shown[axis + 2])),
            unit: units[0].max(units[1]).max(f64::MIN_POSITIVE),
            is_y_down: record.y_down,
        }
    }

    fn on_screen(&self, bounds: Bounds) -> Bounds {
        // Browsers are slow to dash a line that runs far beyond the picture.
        let at = |bound: usize| {
            let offset = bounds[bound] * self.scale[bound % 2] - self.centre[bound % 2];
            (offset / self.unit).clamp(-2000.0, 2000.0)
        };
        let pad = |axis: usize| (LEAST - (at(axis + 2) - at(axis))).max(0.0) / 2.0;
        let up = if self.is_y_down { 1.0 } else { -1.0 };
        [at(0) - pad(0), up * (at(1) - pad(1)), at(2) + pad(0), up * (at(3) + pad(1))]
    }

    /// The part of the plane that the picture shows.
    fn in_sight(&self) -> Bounds {
        array::from_fn(|bound| {
            let axis = bound % 2;
            let half = SIZE[axis] / 2.0 * self.unit;
            (self.centre[axis] + if bound < 2 { -half } else { half }) / self.scale[axis]
        })
    }
}

pub fn draw(record: &Finding, photos: &mut Photos) -> Option<Drawing> {
    let inner = record.inner?;
    let image = record.photo.as_ref().map_or(inner, |(_, bounds)| *bounds);
    let whole = View::of(record, union(union(record.outer?, inner), image));
    let mut drawing = draw_view(record, &whole, "The record's box and its outer", photos)?;
    let [left, top, right, bottom] = whole.on_screen(inner);
    if (right - left).max((bottom - top).abs()) < SMALL {
        let close = View::of(record, surroundings(record, &whole)?);
        // A box that is far away is no nearer in a close-up that has the outer too.
        if close.unit < whole.unit / 2.0 {
            drawing.views.extend(draw_view(record, &close, "A close-up of the box", photos)?.views);
        }
    }
    Some(drawing)
}

/// The box, the nearest point of its outer, and as much again around those.
fn surroundings(record: &Finding, whole: &View) -> Option<Bounds> {
    let outer = record.outer?;
    let inner = record.inner?;
    let nearest =
        array::from_fn(|bound| inner[bound].max(outer[bound % 2]).min(outer[bound % 2 + 2]));
    let both = union(inner, nearest);
    Some(array::from_fn(|bound| {
        let axis = bound % 2;
        let room = (both[axis + 2] - both[axis]).max(whole.unit / whole.scale[axis] / 2.0);
        both[bound] + if bound < 2 { -room } else { room }
    }))
}

fn draw_view(record: &Finding, view: &View, title: &str, photos: &mut Photos) -> Option<Drawing> {
    let inner = view.on_screen(record.inner?);
    let outline = |[x0, y0, x1, y1]: Bounds| format!("M{x0:.1} {y0:.1}H{x1:.1}V{y1:.1}H{x0:.1}Z");
    let failed = record.overshoots().map(|(edge, _)| {
        let mut line = inner;
        line[edge.index() ^ 2] = line[edge.index()];
        outline(line)
    });
    let outers = match &record.touched[..] {
        [] => outline(view.on_screen(record.outer?)),
        touched => touched.iter().map(|&outer| outline(view.on_screen(outer))).collect(),
    };
    let uncovered = record.covered.and_then(|it| it.rest).filter(|_| !record.touched.is_empty());
    let backdrop = backdrop(record, view, photos);
    let [width, height] = SIZE;
    let svg = html! {
        svg viewBox=(format!("{} {} {width} {height}", -width / 2.0, -height / 2.0))
            role="img" aria-label=(title) {
            @if let Ok(backdrop) = &backdrop { (backdrop) }
            path.outer d=(outers) {}
            path.inner d=(outline(inner)) {}
            @if let Some(rest) = uncovered { path.uncovered d=(outline(view.on_screen(rest))) {} }
            path.failed d=(failed.collect::<String>()) {}
        }
    };
    Some(Drawing { views: vec![svg], why_no_photo: backdrop.err() })
}

/// As much of the record's photo as is in sight.
fn backdrop(record: &Finding, view: &View, photos: &mut Photos) -> Result<Markup, &'static str> {
    let Some((photo, image)) = &record.photo else { return Ok(html! {}) };
    let size = photo.size.map(f64::from);
    let pixels_in_unit = |bound: usize| size[bound % 2] / image[bound % 2 + 2];
    let in_sight = view.in_sight();
    let region: Bounds = array::from_fn(|bound| {
        let pixel = (in_sight[bound] * pixels_in_unit(bound)).clamp(0.0, size[bound % 2]);
        if bound < 2 { pixel.floor() } else { pixel.ceil() }
    });
    let number = photos.embed(photo, region)?;
    let [left, top, right, bottom] =
        view.on_screen(array::from_fn(|bound| region[bound] / pixels_in_unit(bound)));
    let width = right - left;
    let height = bottom - top;
    let matrix = format!("matrix({width:.1} 0 0 {height:.1} {left:.1} {top:.1})");
    Ok(html! { use href={ "#photo" (number) } transform=(matrix) {} })
}
