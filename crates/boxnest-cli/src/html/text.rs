//! Users' text and lists of it, as HTML.

use boxnest_io::{Bounds, Number, count_of, printable};

/// With these limits, a report of any input stays small.
const LISTED: usize = 30;
const CHARACTERS: usize = 500;

/// Users' text, as text.
pub fn escape(text: impl ToString) -> String {
    let mut text = printable(&text.to_string());
    if let Some((end, _)) = text.char_indices().nth(CHARACTERS) {
        text.replace_range(end.., "…");
    }
    html_escape::encode_quoted_attribute(&text).into()
}

pub fn numbers(bounds: Option<Bounds>) -> String {
    bounds
        .map(|bounds| bounds.map(|bound| Number(bound).to_string()).join(", "))
        .unwrap_or_default()
}

pub fn left_out(shown: usize, count: u64) -> String {
    match count.saturating_sub(shown as u64) {
        0 => String::new(),
        more => format!(
            "<p class=\"muted\">{} more are left out. <code>boxnest scan --json</code> names them all.</p>",
            count_of(more, "")
        ),
    }
}

/// The first of `count` items, which are HTML already.
pub fn list(title: &str, items: impl Iterator<Item = String>, count: u64) -> String {
    let items: Vec<_> = items.take(LISTED).map(|item| format!("<li>{item}</li>")).collect();
    if items.is_empty() {
        return String::new();
    }
    format!(
        "<section><h2>{title}</h2><ul>{}</ul>{}</section>\n",
        items.concat(),
        left_out(items.len(), count)
    )
}

/// All the items. A long list is folded, so that it does not push the rest of the page away.
pub fn full_list(title: &str, items: impl ExactSizeIterator<Item: ToString>) -> String {
    let count = items.len();
    if count == 0 {
        return String::new();
    }
    let open = if count <= LISTED { " open" } else { "" };
    let items: String = items.map(|item| format!("<li>{}</li>", escape(item))).collect();
    let count = count_of(count as u64, "");
    format!(
        "<section><details{open}><summary><h2>{title} ({count})</h2></summary><ul>{items}</ul></details></section>\n"
    )
}
