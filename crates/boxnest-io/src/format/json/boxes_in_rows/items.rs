//! The items of a row's lists, with the bytes that go when one is dropped.

use std::ops::Range;

use crate::decode::json::cursor::{Cursor, Step};
use crate::model::{Bounds, Span};

/// One item of a list: its value, and the bytes that go with it, which take in the comma before it.
#[derive(Clone, Copy)]
pub struct ListItem {
    pub value: Span,
    pub whole: Span,
    /// If it was read as a list of four numbers, their place in [`Itemised::fours`].
    four: Option<u32>,
}

/// What was found in a row's lists while their syntax was checked, so that they are read only once.
#[derive(Default)]
pub struct Itemised {
    /// Each list, in the order of the text, and the places of its items.
    lists: Vec<(Span, Range<usize>)>,
    items: Vec<ListItem>,
    fours: Vec<(Bounds, [Span; 4])>,
}

/// A row with more items than this is rare, and has its further lists read again.
const MOST_ITEMS: usize = 10_000;

impl Itemised {
    pub fn clear(&mut self) {
        self.lists.clear();
        self.items.clear();
        self.fours.clear();
    }

    /// Moves past a value and checks its syntax. If it is a list, its items are kept.
    #[inline]
    pub fn pass(&mut self, json: &mut Cursor) -> Step<()> {
        if json.peek() != b'[' {
            return json.skip().map(drop);
        }
        let list_start = json.at;
        let first = self.items.len();
        let mut start = list_start + 1;
        json.elements(|json| {
            if self.items.len() >= MOST_ITEMS {
                return json.skip().map(drop);
            }
            json.peek();
            let at = json.at;
            let four = self.pass_item(json)?;
            let whole = Span::from(start..json.at);
            self.items.push(ListItem { value: (at..json.at).into(), whole, four });
            start = json.at;
            Ok(())
        })?;
        if self.items.len() < MOST_ITEMS {
            self.lists.push(((list_start..json.at).into(), first..self.items.len()));
        }
        Ok(())
    }

    #[inline(always)]
    fn pass_item(&mut self, json: &mut Cursor) -> Step<Option<u32>> {
        let mut ahead = json.clone();
        if ahead.peek() == b'['
            && let Some(four) = ahead.four_numbers()
        {
            *json = ahead;
            self.fours.push(four);
            return Ok(Some(self.fours.len() as u32 - 1));
        }
        json.skip().map(|_| None)
    }

    /// The item's numbers and where they are, if it was read as a list of four.
    #[inline]
    pub fn four_numbers(&self, item: ListItem) -> Option<&(Bounds, [Span; 4])> {
        self.fours.get(item.four? as usize)
    }

    /// Adds the items of a list whose syntax has been checked. Any other value has none.
    #[inline]
    pub fn split(&self, text: &[u8], list: Span, items: &mut Vec<ListItem>) {
        match self.lists.binary_search_by_key(&list, |(span, _)| *span) {
            Ok(known) => items.extend_from_slice(&self.items[self.lists[known].1.clone()]),
            Err(_) => split_anew(text, list, items),
        }
    }
}

fn split_anew(text: &[u8], list: Span, items: &mut Vec<ListItem>) {
    let mut json = Cursor::new(text, list.start());
    let mut start = list.start() + 1;
    let _as_far_as_it_goes = json.elements(|json| {
        let first = json.peek();
        let at = json.at;
        json.skip_unchecked()?;
        let value = Span::from(at..json.at);
        // In a cell of a table a string ends in two quotes, and the second shows here as a space.
        json.at += usize::from(first == b'"' && text.get(json.at) == Some(&b' '));
        items.push(ListItem { value, whole: (start..json.at).into(), four: None });
        start = json.at;
        Ok(())
    });
}
