//! The items of a list, with the bytes that go when one is dropped.

use crate::decode::json::cursor::Cursor;
use crate::model::Span;

/// One item of a list: its value, and the bytes that go with it, which take in the comma before it.
#[derive(Clone, Copy)]
pub struct ListItem {
    pub value: Span,
    pub whole: Span,
}

/// Adds the items of a list whose syntax has been checked. Any other value has none.
#[inline]
pub fn split(text: &[u8], list: Span, items: &mut Vec<ListItem>) {
    let mut json = Cursor::new(text, list.start());
    let mut start = list.start() + 1;
    let _as_far_as_it_goes = json.elements(|json| {
        let first = json.peek();
        let at = json.at;
        json.skip_unchecked()?;
        let value = Span::from(at..json.at);
        // In a cell of a table a string ends in two quotes, and the second shows here as a space.
        json.at += usize::from(first == b'"' && text.get(json.at) == Some(&b' '));
        items.push(ListItem { value, whole: (start..json.at).into() });
        start = json.at;
        Ok(())
    });
}
