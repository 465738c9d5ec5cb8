//! How new numbers are spelt in a line of labels.

use super::{label_lines, words};
use crate::model::{Editor, NumberPlace};

/// How many lines are looked at for a record whose own numbers are all whole.
const NEIGHBOURS: usize = 100;

pub struct Spelling;

impl Editor for Spelling {
    fn spell(&self, digits: String, place: NumberPlace) -> String {
        let own = decimal_mark(place.record.of(place.text));
        let neighbours = || label_lines(place.text).take(NEIGHBOURS).find_map(decimal_mark);
        if own.or_else(neighbours) == Some(b',') { digits.replace('.', ",") } else { digits }
    }
}

fn decimal_mark(line: &[u8]) -> Option<u8> {
    words(line).skip(1).flatten().copied().find(|byte| b".,".contains(byte))
}
