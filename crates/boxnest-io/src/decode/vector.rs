//! Finds bytes 64 at a time.

use fearless_simd::{Level, dispatch, prelude::*, u8x16, u8x64};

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
    dispatch!(boxnest::internal::instructions(), simd => mark_separators(simd, &text[start / 64 * 64..], delimiter, &mut bits[start / 64..]));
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

/// For the short strings of JSON, where a call or a choice of instructions would cost more than the search.
#[inline(always)]
pub fn before_quote_or_backslash(bytes: &[u8; 16]) -> usize {
    dispatch!(Level::baseline(), simd => {
        let bytes = u8x16::from_slice(simd, bytes);
        ((bytes.simd_eq(b'"') | bytes.simd_eq(b'\\')).to_bitmask() as u16).trailing_zeros() as usize
    })
}

/// One bit for each comma. As above, a choice of instructions would cost more than it saves.
#[inline(always)]
pub fn commas(bytes: &[u8; 64]) -> u64 {
    dispatch!(Level::baseline(), simd => u8x64::from_slice(simd, bytes).simd_eq(b',').to_bitmask())
}

/// Each bit becomes the parity of the bits up to it.
#[inline(always)]
fn parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// Follows the quoted cells of a table from block to block, from the start of a row.
pub struct QuotedCells {
    /// All ones while a cell is open.
    open: u64,
    /// One if a quote may open at the start of the next block.
    may_open: u64,
}

impl QuotedCells {
    pub const AT_ROW_START: Self = Self { open: 0, may_open: 1 };

    /// The delimiters and line breaks of the next block that end a cell, and the breaks alone. `None` if
    /// a quote opens in the middle of a cell, or does not close in its line.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, bytes: u8x64<S>, delimiter: u8) -> Option<(u64, u64)> {
        // Masks are added, since the compiler turns an OR of these into slow vector code.
        let breaks = (bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
        let separators = bytes.simd_eq(delimiter).to_bitmask().wrapping_add(breaks);
        let quotes = bytes.simd_eq(b'"').to_bitmask();
        // A doubled quote closes and opens again.

        let marks = quotes.wrapping_add(separators);
        let may_open = marks << 1 | std::mem::replace(&mut self.may_open, marks >> 63);
        if quotes | self.open == 0 {
            return Some((separators, breaks));
        }
        let quoted = parity(quotes) ^ self.open;
        self.open = (quoted as i64 >> 63) as u64;
        (quoted & (breaks | quotes & !may_open) == 0).then_some((separators & !quoted, breaks))
    }
}

/// Whether all quotes of a table are in order, and each closes in the line where it opens.
pub fn quotes_stay_in_their_lines(text: &[u8], delimiter: u8) -> bool {
    dispatch!(boxnest::internal::instructions(), simd => follow_quotes(simd, text, delimiter))
}

#[inline(always)]
fn follow_quotes<S: Simd>(simd: S, text: &[u8], delimiter: u8) -> bool {
    let mut cells = QuotedCells::AT_ROW_START;
    for at in (0..text.len()).step_by(64) {
        if cells.step(block(simd, text, at), delimiter).is_none() {
            return false;
        }
    }
    true
}

/// The place after the bracket that closes the JSON object or array at `start`.
///
/// Only brackets of the same kind are counted, outside strings, and nothing else is checked.
pub fn closing_bracket(text: &[u8], start: usize) -> Option<usize> {
    dispatch!(boxnest::internal::instructions(), simd => find_closing_bracket(simd, text, start))
}

#[inline(always)]
fn find_closing_bracket<S: Simd>(simd: S, text: &[u8], start: usize) -> Option<usize> {
    let open = text[start];
    let close = open + 2;
    let mut depth = 0_u32;
    let mut in_string = 0_u64;
    let mut escape_carried = 0_u64;
    let mut at = start;
    while at < text.len() {
        let bytes = block(simd, text, at);
        let marks =
            bytes.simd_eq(b'"') | bytes.simd_eq(b'\\') | bytes.simd_eq(open) | bytes.simd_eq(close);
        // Most blocks of a geometry have nothing but numbers.
        if !marks.any_true() {
            at += 64;
            if in_string != 0 {
                // A string this long may be a whole image.
                at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
            }
            escape_carried = 0;
            continue;
        }
        let mut backslashes = bytes.simd_eq(b'\\').to_bitmask() & !escape_carried;
        let mut escaped = std::mem::take(&mut escape_carried);
        while backslashes != 0 {
            let first = backslashes & backslashes.wrapping_neg();
            escaped |= first << 1;
            escape_carried = first >> 63;
            backslashes &= !(first | first << 1);
        }
        let strings = parity(bytes.simd_eq(b'"').to_bitmask() & !escaped) ^ in_string;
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
