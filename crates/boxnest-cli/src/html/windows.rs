//! The page of `slice`: a few images with their windows, and what became of their labels.

use std::path::Path;

use boxnest_io::{Bounds, Fate, Preview, Slices, count_of};
use maud::{Markup, PreEscaped, html};

use super::page::{Content, document};
use super::photos::address_of;
use super::text::{list, shown};

/// More rectangles than this would only make one picture slow.
const MOST_DRAWN: usize = 5000;

const FATES: [(Fate, &str); 3] = [(Fate::Whole, "whole"), (Fate::Cut, "cut"), (Fate::Lost, "lost")];

pub fn page(path: &Path, counts: &str, slices: &Slices) -> Markup {
    let head = html! { style { (PreEscaped(include_str!("windows.css"))) } };
    let header = html! { h1 { (shown(counts)) } };
    let main = html! {
        p {
            "White lines are the windows. A " b { "green" } " label is whole in at least one window, an "
            b { "orange" } " one is cut in each that has it, and a " b { "red" } " one is in none. "
            "A greater size or overlap leaves more of them whole. These are the images that fare worst."
        }
        (list("Left out", slices.left_out.iter().map(shown), slices.left_out.len() as u64))
        @for preview in &slices.previews { (figure(preview)) }
    };
    document(&[path.into()], Content { head, header, main })
}

fn rectangle(class: &str, [min_x, min_y, max_x, max_y]: Bounds) -> Markup {
    let short = |number: f64| format!("{number:.1}");
    html! {
        rect class=(class) x=(short(min_x)) y=(short(min_y))
            width=(short(max_x - min_x)) height=(short(max_y - min_y)) {}
    }
}

fn figure(preview: &Preview) -> Markup {
    let [width, height] = preview.size;
    let labels_of = |fate: Fate| preview.labels.iter().filter(move |(_, own)| *own == fate);
    html! {
        figure.scene {
            figcaption {
                b { (shown(&preview.name)) } ", " (width) "×" (height) ": "
                (count_of(preview.windows.len() as u64, "window"))
                @for (fate, name) in FATES { ", " (count_of(labels_of(fate).count() as u64, "")) " " (name) }
            }
            svg viewBox={ "0 0 " (width) " " (height) } role="img" {
                @if let Some(jpeg) = &preview.jpeg {
                    image width=(width) height=(height) preserveAspectRatio="none" href=(address_of(jpeg)) {}
                }
                @for window in preview.windows.iter().take(MOST_DRAWN) {
                    (rectangle("window", window.map(f64::from)))
                }
                @for (fate, name) in FATES {
                    @for (bounds, _) in labels_of(fate).take(MOST_DRAWN) { (rectangle(name, *bounds)) }
                }
            }
        }
    }
}
