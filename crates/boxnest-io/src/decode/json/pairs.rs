//! Reads a run of positions, `[x, y], [x, y]`, finding many numbers before it converts any.

use fearless_simd::{dispatch, prelude::*, u8x32};

use super::cursor::Cursor;
use crate::model::Span;
use crate::value::Digits;

/// The pairs that are found at a time.
const BATCH: usize = 16;

/// Moves from an opening bracket to the end of the last plain pair in a row. Returns whether there is one.
#[inline]
pub fn read(json: &mut Cursor, mut each: impl FnMut(&[[f64; 2]])) -> bool {
    let start = json.at;
    let mut inside = json.clone();
    if inside.eat(b'[') && inside.peek() <= b'9' {
        dispatch!(boxnest::internal::instructions(), simd => read_with::<_, true>(simd, json, inside.at, &mut each));
    }
    json.at > start
}

/// The same for `[x, y, x, y]`. It stops after the last number of the last plain pair.
#[inline]
pub fn read_flat(json: &mut Cursor, mut each: impl FnMut(&[[f64; 2]])) {
    if json.eat(b'[') && json.peek() <= b'9' {
        let first = json.at;
        dispatch!(boxnest::internal::instructions(), simd => read_with::<_, false>(simd, json, first, &mut each));
    }
}

#[inline(always)]
fn read_with<S: Simd, const HAS_BRACKETS: bool>(
    simd: S,
    json: &mut Cursor,
    first: usize,
    each: &mut impl FnMut(&[[f64; 2]]),
) {
    let text = json.text;
    let mut digits = Digits::<{ 2 * BATCH }>::default();
    let mut spans = [[Span::default(); 2]; BATCH];
    let mut values = [[0.0; 4]; BATCH / 2];
    let mut within = Gap::UNKNOWN;
    let mut between = Gap::UNKNOWN;
    let mut next = Some(first);
    while next.is_some() {
        let mut len = 0;
        while len < BATCH
            && let Some(start) = next.take()
            && let Some((x, after)) = number_at(simd, text, start)
            && let Some(start) = within.pass(text, x.end(), after, b",")
            && let Some((y, after)) = number_at(simd, text, start)
        {
            next = between.pass(text, y.end(), after, if HAS_BRACKETS { b"],[" } else { b"," });
            spans[len] = [x, y];
            len += usize::from(next.is_some() || Cursor::new(text, y.end()).eat(b']'));
        }
        if len % 2 == 1 {
            spans[len] = spans[len - 1];
        }
        let fours = &spans.as_flattened().as_chunks().0[..len.div_ceil(2)];
        let read = len.min(2 * digits.read(simd, (text, b'.'), fours, &mut values));
        let Some([_, last]) = spans[..read].last() else { return };
        each(&values.as_flattened().as_chunks().0[..read]);
        json.at = last.end();
        if HAS_BRACKETS {
            json.eat(b']');
        }
        next = next.filter(|_| read == len);
    }
}

/// The digits, points and signs at `start`, and the eight bytes after them.
#[inline(always)]
fn number_at<S: Simd>(simd: S, text: &[u8], start: usize) -> Option<(Span, u64)> {
    let window: &[u8; 40] = text.get(start..start + 40)?.first_chunk()?;
    let others = (u8x32::from_slice(simd, &window[..32]) - b'-').simd_gt(b'9' - b'-');
    let len = (others.to_bitmask() as u32).trailing_zeros() as usize;
    Some(((start..start + len).into(), u64::from_le_bytes(*window[len..].first_chunk()?)))
}

/// The marks and spaces between two numbers. A writer spells them alike each time.
#[derive(Clone, Copy)]
struct Gap {
    bytes: u64,
    mask: u64,
    len: usize,
}

impl Gap {
    const UNKNOWN: Self = Self { bytes: 1, mask: 0, len: 0 };

    /// Where the next number starts, if `marks` follow. `bytes` are those at `at`.
    #[inline(always)]
    fn pass(&mut self, text: &[u8], at: usize, bytes: u64, marks: &[u8]) -> Option<usize> {
        if bytes & self.mask == self.bytes {
            return Some(at + self.len);
        }
        let mut json = Cursor::new(text, at);
        marks.iter().all(|&mark| json.eat(mark)).then(|| json.peek())?;
        if let len @ 1..=8 = json.at - at {
            let mask = u64::MAX >> (64 - 8 * len);
            *self = Self { bytes: bytes & mask, mask, len };
        }
        Some(json.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_serde_json_does_as_far_as_it_goes() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut total = 0;
        for _ in 0..3000 {
            let mut number = || match rng.usize(..200) {
                odd @ ..7 => ["", "1e2", "1-2", "1,2", "null", "1 2", "1/2"][odd].to_owned(),
                pick => format!("{:.*}", pick % 24, (rng.f64() - 0.5) * 1e3),
            };
            let space = ["", " ", "\n  "][total % 3];
            let len = total % 40;
            let positions =
                (0..len).map(|_| format!("[{space}{},{space}{}{space}]", number(), number()));
            let text =
                format!("[{}]{:40}", Vec::from_iter(positions).join(&format!(",{space}")), "");
            let mut json = Cursor::new(text.as_bytes(), 1);
            let mut got = Vec::new();
            let has_read = read(&mut json, |some| got.extend_from_slice(some));
            let want: Vec<[f64; 2]> =
                serde_json::from_str(&format!("{}]", &text[..json.at])).unwrap();
            assert_eq!((has_read, &got), (!want.is_empty(), &want), "{text}");
            total += got.len() + 1;
        }
        assert!(total > 20_000, "{total}");
    }
}
