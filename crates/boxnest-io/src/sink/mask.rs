//! COCO's run-length masks. The pixels are counted down each column in turn, and the runs alternate
//! between background and object, starting with background.

use std::ops::Range;

use crate::decode::json::cursor::Cursor;
use crate::model::{Bounds, Edit, Span, union};

pub struct Mask {
    width: u64,
    height: u64,
    /// The numbers of the pixels that belong to the object.
    runs: Vec<Range<u64>>,
}

/// A mask, and where its annotation has it.
pub struct WrittenMask {
    pub mask: Mask,
    size: Span,
    counts: Span,
    is_packed: bool,
}

impl WrittenMask {
    /// Reads an annotation's `segmentation`. It is `None` if that is no sound mask.
    pub fn read(mut json: Cursor) -> Option<Self> {
        let text = json.text;
        let [size, counts] = json.fields(["size", "counts"]).ok()?;
        let size = size?.skip().ok()?;
        let counts = counts?.skip().ok()?;
        let [height, width]: [f64; 2] = serde_json::from_slice(size).ok()?;
        let is_packed = counts.starts_with(b"\"");
        let lengths = match is_packed {
            true => unpack(&serde_json::from_slice::<String>(counts).ok()?)?,
            false => serde_json::from_slice(counts).ok()?,
        };
        Some(Self {
            mask: Mask::of(width as u64, height as u64, &lengths)?,
            size: Span::within(text, size),
            counts: Span::within(text, counts),
            is_packed,
        })
    }

    /// The edits that put another mask in its place, spelt in the same way.
    pub fn edits_for(&self, new: &Mask) -> [Edit; 2] {
        let counts = match self.is_packed {
            true => serde_json::Value::from(pack(&new.lengths())),
            false => serde_json::Value::from(new.lengths()),
        };
        [(self.size, format!("[{},{}]", new.height, new.width)), (self.counts, counts.to_string())]
    }
}

impl Mask {
    fn of(width: u64, height: u64, lengths: &[u64]) -> Option<Self> {
        let mut runs = Vec::new();
        let mut end = 0_u64;
        for (nth, &length) in lengths.iter().enumerate() {
            let start = end;
            end = end.checked_add(length)?;
            if nth % 2 == 1 && length > 0 {
                runs.push(start..end);
            }
        }
        (end > 0 && end == width.checked_mul(height)?).then_some(Self { width, height, runs })
    }

    fn lengths(&self) -> Vec<u64> {
        let mut lengths = Vec::new();
        let mut end = 0;
        for run in &self.runs {
            lengths.extend([run.start - end, run.end - run.start]);
            end = run.end;
        }
        let rest = self.width * self.height - end;
        lengths.extend((rest > 0).then_some(rest));
        lengths
    }

    pub fn area(&self) -> u64 {
        self.runs.iter().map(|run| run.end - run.start).sum()
    }

    /// The box around the object's pixels, if it has any.
    pub fn extent(&self) -> Option<Bounds> {
        let around = |run: &Range<u64>| {
            let first_column = run.start / self.height;
            let last_column = (run.end - 1) / self.height;
            let rows = match first_column == last_column {
                true => run.start % self.height..(run.end - 1) % self.height + 1,
                false => 0..self.height,
            };
            [first_column, rows.start, last_column + 1, rows.end].map(|bound| bound as f64)
        };
        self.runs.iter().map(around).reduce(union)
    }

    pub fn crop(&self, window: [u32; 4]) -> Self {
        let [left, top, right, bottom] = window.map(u64::from);
        let height = bottom - top;
        let mut runs = Vec::<Range<u64>>::new();
        for run in &self.runs {
            let columns = run.start / self.height..(run.end - 1) / self.height + 1;
            for column in columns.start.max(left)..columns.end.min(right) {
                let column_start = column * self.height;
                let first_row = run.start.saturating_sub(column_start).max(top);
                let end_row = (run.end - column_start).min(self.height).min(bottom);
                if first_row >= end_row {
                    continue;
                }
                let start = (column - left) * height + (first_row - top);
                let end = start + (end_row - first_row);
                match runs.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ => runs.push(start..end),
                }
            }
        }
        Self { width: right - left, height, runs }
    }
}

// A packed length has five bits in each character, the lowest first. From the fourth on, it is the
// difference to the length two places before.
const FIRST_CHARACTER: u8 = b'0';
const DIGIT: i64 = 0x1f;
const NEGATIVE: i64 = 0x10;
const MORE_FOLLOW: i64 = 0x20;

fn base_of(before: &[u64]) -> i64 {
    if before.len() > 2 { before[before.len() - 2] as i64 } else { 0 }
}

fn unpack(text: &str) -> Option<Vec<u64>> {
    let mut lengths = Vec::new();
    let mut value = 0_i64;
    let mut shift = 0;
    for byte in text.bytes() {
        let code =
            i64::from(byte.checked_sub(FIRST_CHARACTER).filter(|&it| it < 64 && shift < 55)?);
        value |= (code & DIGIT) << shift;
        shift += 5;
        if code & MORE_FOLLOW == 0 {
            if code & NEGATIVE != 0 {
                value |= -1 << shift;
            }
            lengths.push(value.checked_add(base_of(&lengths))?.try_into().ok()?);
            value = 0;
            shift = 0;
        }
    }
    (shift == 0).then_some(lengths)
}

fn pack(lengths: &[u64]) -> String {
    let mut text = String::new();
    for (nth, &length) in lengths.iter().enumerate() {
        let mut rest = (length as i64).wrapping_sub(base_of(&lengths[..nth]));
        loop {
            let digit = rest & DIGIT;
            rest >>= 5;
            let is_last = rest == if digit & NEGATIVE == 0 { 0 } else { -1 };
            let code = if is_last { digit } else { digit | MORE_FOLLOW };
            text.push(char::from(FIRST_CHARACTER + code as u8));
            if is_last {
                break;
            }
        }
    }
    text
}
