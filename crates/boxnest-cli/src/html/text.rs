//! Users' text and lists of it, as HTML.

use boxnest_io::{Bounds, Number, count_of, printable};
use maud::{Markup, Render, html};

/// With these limits, a report of any input stays small.
const LISTED: usize = 30;
const CHARACTERS: usize = 500;

/// Users' text without its control characters, and cut short if it is long.
pub fn shown(text: impl ToString) -> String {
    let mut text = printable(&text.to_string());
    if let Some((end, _)) = text.char_indices().nth(CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text
}

pub fn lines(lines: Vec<String>) -> Markup {
    html! {
        @for (nth, line) in lines.iter().enumerate() {
            @if nth > 0 { br; }
            (shown(line))
        }
    }
}

pub fn numbers(bounds: Option<Bounds>) -> String {
    bounds
        .map(|bounds| bounds.map(|bound| Number(bound).to_string()).join(", "))
        .unwrap_or_default()
}

pub fn left_out(listed: usize, count: u64) -> Markup {
    let more = count.saturating_sub(listed as u64);
    html! {
        @if more > 0 {
            p.muted {
                (count_of(more, "")) " more are left out. " code { "boxnest scan --json" } " names them all."
            }
        }
    }
}

/// The first of `count` items.
pub fn list(title: &str, items: impl Iterator<Item: Render>, count: u64) -> Markup {
    let items: Vec<_> = items.take(LISTED).collect();
    html! {
        @if !items.is_empty() {
            section {
                h2 { (title) }
                ul { @for item in &items { li { (item) } } }
                (left_out(items.len(), count))
            }
        }
    }
}

/// All the items. A long list is folded, so that it does not push the rest of the page away.
pub fn full_list(title: &str, items: impl ExactSizeIterator<Item: ToString>) -> Markup {
    let count = items.len();
    html! {
        @if count > 0 {
            section {
                details open[count <= LISTED] {
                    summary { h2 { (title) " (" (count_of(count as u64, "")) ")" } }
                    ul { @for item in items { li { (shown(item)) } } }
                }
            }
        }
    }
}
