//! A record in its outer, as SVG.

use boxnest_io::Finding;

const SIZE: [f64; 2] = [240.0, 160.0];
const MARGIN: f64 = 12.0;
/// A point or a line is drawn this thick, to be seen at all.
const LEAST: f64 = 3.0;

pub fn draw(record: &Finding) -> Option<String> {
    // Quartered, the difference of any two bounds is finite.
    let [outer, inner] =
        [record.outer?, record.inner?].map(|bounds| bounds.map(|bound| bound / 4.0));
    let low = [0, 1].map(|axis| outer[axis].min(inner[axis]));
    let span = [0, 1].map(|axis| outer[axis + 2].max(inner[axis + 2]) - low[axis]);
    let units = [0, 1].map(|axis| span[axis] / (SIZE[axis] - 2.0 * MARGIN));
    let unit = units[0].max(units[1]).max(f64::MIN_POSITIVE);
    let on_screen = |bounds: [f64; 4]| {
        let at = |i: usize| (bounds[i] - low[i % 2] - span[i % 2] / 2.0) / unit;
        let pad = |axis: usize| (LEAST - (at(axis + 2) - at(axis))).max(0.0) / 2.0;
        let up = if record.y_down { 1.0 } else { -1.0 };
        [at(0) - pad(0), up * (at(1) - pad(1)), at(2) + pad(0), up * (at(3) + pad(1))]
    };
    let [outer, inner] = [outer, inner].map(on_screen);
    let outline = |[x0, y0, x1, y1]: [f64; 4]| format!("M{x0:.1} {y0:.1}H{x1:.1}V{y1:.1}H{x0:.1}Z");
    let failed = record.overshoots().map(|(edge, _)| {
        let mut line = inner;
        line[edge.index() ^ 2] = line[edge.index()];
        outline(line)
    });
    Some(format!(
        "<svg viewBox=\"{} {} {} {}\" role=\"img\" aria-label=\"The record's box and its outer\">\
         <path class=\"outer\" d=\"{}\"/><path class=\"inner\" d=\"{}\"/><path class=\"failed\" d=\"{}\"/></svg>",
        -SIZE[0] / 2.0,
        -SIZE[1] / 2.0,
        SIZE[0],
        SIZE[1],
        outline(outer),
        outline(inner),
        failed.collect::<String>(),
    ))
}
