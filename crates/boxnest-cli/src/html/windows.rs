//! The page of `slice`: a few images with their windows, and what became of their labels.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use boxnest_io::{Bounds, Fate, Preview, Slices, count_of};

use super::text::{escape, list};

/// More rectangles than this would only make one picture slow.
const MOST_DRAWN: usize = 5000;

const STYLE: &str = "<style>.scene{margin:16px 0}.scene svg{width:100%;max-height:85vh;background:#777}\
    .scene rect{fill:none;vector-effect:non-scaling-stroke;stroke-width:2}\
    .scene .window{stroke:#fff;stroke-width:1;fill:#fff;fill-opacity:.07}\
    .scene .whole{stroke:#2fd36f}.scene .cut{stroke:#ffb300}.scene .lost{stroke:#ff2d55}</style>";

const WORDS: &str = "White lines are the windows. A <b>green</b> label is whole in at least one window, an \
    <b>orange</b> one is cut in each that has it, and a <b>red</b> one is in none. A greater size or overlap \
    leaves more of them whole. These are the images that fare worst.";

pub fn page(path: &Path, counts: &str, slices: &Slices) -> String {
    let figures: String = slices.previews.iter().map(figure).collect();
    let left_out = slices.left_out.iter().map(escape);
    let left_out = list("Left out", left_out, slices.left_out.len() as u64);
    let body =
        format!("<h1>{}</h1></header>{STYLE}<p>{WORDS}</p>{left_out}{figures}", escape(counts));
    super::document(&[path.into()], "", &body)
}

fn rectangle(class: &str, [min_x, min_y, max_x, max_y]: Bounds) -> String {
    let width = max_x - min_x;
    let height = max_y - min_y;
    format!(
        "<rect class=\"{class}\" x=\"{min_x:.1}\" y=\"{min_y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\"/>"
    )
}

fn figure(preview: &Preview) -> String {
    let [width, height] = preview.size;
    let mut shapes = String::new();
    if let Some(jpeg) = &preview.jpeg {
        shapes += &format!(
            "<image width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" href=\"data:image/jpeg;base64,{}\"/>",
            BASE64_STANDARD.encode(jpeg)
        );
    }
    let windows = preview.windows.iter().take(MOST_DRAWN);
    shapes.extend(windows.map(|window| rectangle("window", window.map(f64::from))));
    let mut counts = vec![count_of(preview.windows.len() as u64, "window")];
    for (fate, class) in [(Fate::Whole, "whole"), (Fate::Cut, "cut"), (Fate::Lost, "lost")] {
        let labels = preview.labels.iter().filter(|(_, own)| *own == fate);
        counts.push(format!("{} {class}", count_of(labels.clone().count() as u64, "")));
        shapes.extend(labels.take(MOST_DRAWN).map(|(bounds, _)| rectangle(class, *bounds)));
    }
    format!(
        "<figure class=\"scene\"><figcaption><b>{}</b>, {width}×{height}: {}</figcaption>\
         <svg viewBox=\"0 0 {width} {height}\" role=\"img\">{shapes}</svg></figure>\n",
        escape(&preview.name),
        counts.join(", ")
    )
}
