//! Finds bytes 64 at a time.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// The 64 bytes at `start`, padded with zeros past the end.
#[inline(always)]
fn block<S: Simd>(simd: S, text: &[u8], start: usize) -> u8x64<S> {
    if let Some(bytes) = text[start..].first_chunk::<64>() {
        return u8x64::from_slice(simd, bytes);
    }
    let mut bytes = [0; 64];
    bytes[..text.len() - start].copy_from_slice(&text[start..]);
    u8x64::from_slice(simd, &bytes)
}

/// One bit for each byte of `text`, set where it is `delimiter` or a line break, from `start` on.
pub fn separators(text: &[u8], start: usize, delimiter: u8) -> Vec<u64> {
    let mut bits = vec![0; text.len().div_ceil(64)];
    dispatch!(Level::new(), simd => mark_separators(simd, &text[start / 64 * 64..], delimiter, &mut bits[start / 64..]));
    bits
}

#[inline(always)]
fn mark_separators<S: Simd>(simd: S, text: &[u8], delimiter: u8, bits: &mut [u64]) {
    for (index, bits) in bits.iter_mut().enumerate() {
        let bytes = block(simd, text, index * 64);
        *bits =
            (bytes.simd_eq(delimiter) | bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
    }
}

/// The place after the bracket that closes the JSON object or array at `start`.
///
/// Only brackets of the same kind are counted, outside strings, and nothing else is checked.
pub fn closing_bracket(text: &[u8], start: usize) -> Option<usize> {
    dispatch!(Level::new(), simd => find_closing_bracket(simd, text, start))
}

#[inline(always)]
fn find_closing_bracket<S: Simd>(simd: S, text: &[u8], start: usize) -> Option<usize> {
    let open = text[start];
    let close = open + 2;
    let (mut depth, mut in_string, mut escape_carried) = (0_u32, 0_u64, 0_u64);
    let mut at = start;
    while at < text.len() {
        let bytes = block(simd, text, at);
        let mut backslashes = bytes.simd_eq(b'\\').to_bitmask() & !escape_carried;
        let mut escaped = std::mem::take(&mut escape_carried);
        while backslashes != 0 {
            let first = backslashes & backslashes.wrapping_neg();
            escaped |= first << 1;
            escape_carried = first >> 63;
            backslashes &= !(first | first << 1);
        }
        // Each bit becomes the parity of the quotes up to it.
        let mut strings = bytes.simd_eq(b'"').to_bitmask() & !escaped;
        for shift in [1, 2, 4, 8, 16, 32] {
            strings ^= strings << shift;
        }
        strings ^= in_string;
        in_string = (strings as i64 >> 63) as u64;

        let opens = bytes.simd_eq(open).to_bitmask() & !strings;
        let closes = bytes.simd_eq(close).to_bitmask() & !strings;
        let mut left = if closes.count_ones() < depth { 0 } else { closes };
        let mut closed = 0;
        while left != 0 {
            closed += 1;
            if depth + (opens & (left ^ (left - 1))).count_ones() == closed {
                return Some(at + left.trailing_zeros() as usize + 1);
            }
            left &= left - 1;
        }
        depth = depth + opens.count_ones() - closes.count_ones();
        at += 64;
    }
    None
}
