//! The copy of the schema that Arrow's writers store, whose metadata pyarrow prefers to the file's.
//!
//! The `parquet` crate rewrites it only with all of Arrow compiled in, and only the types that this
//! version of Arrow knows. It is a FlatBuffers message, so a new one can point at the old one's
//! fields without reading them. The slots are those of Arrow's `Message.fbs` and `Schema.fbs`.

use base64::prelude::{BASE64_STANDARD, Engine};
use flatbuffers::{FlatBufferBuilder, TableFinishedWIPOffset, WIPOffset};

const CONTINUATION: [u8; 4] = [0xff; 4];
const SCHEMA_HEADER: u8 = 1;
/// The precision of a 64-bit float.
const DOUBLE: i16 = 2;

/// The types of the fields that can be added, by their numbers in Arrow's schema.
#[derive(Clone, Copy)]
pub enum ArrowType {
    Integer = 2,
    Number = 3,
    Text = 5,
}

type FlatTable = WIPOffset<TableFinishedWIPOffset>;

/// Where a table's `nth` field is noted in its list of fields.
const fn slot(nth: u16) -> u16 {
    4 + 2 * nth
}

/// The crate's own accessors are `unsafe`.
struct Old<'a>(&'a [u8]);

impl Old<'_> {
    fn bytes<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.0.get(at..)?.first_chunk().copied()
    }

    fn follow(&self, at: usize) -> Option<usize> {
        Some(at + u32::from_le_bytes(self.bytes(at)?) as usize).filter(|&to| to < self.0.len())
    }

    fn field(&self, table: usize, nth: u16) -> Option<usize> {
        let slots = table.checked_add_signed(-(i32::from_le_bytes(self.bytes(table)?) as isize))?;
        let number = |at: u16| self.bytes(slots + usize::from(at)).map(u16::from_le_bytes);
        let offset =
            number(slot(nth)).filter(|&offset| offset > 0 && Some(slot(nth)) < number(0))?;
        Some(table + usize::from(offset))
    }

    fn short(&self, table: usize, nth: u16) -> i16 {
        self.field(table, nth).and_then(|at| self.bytes(at)).map_or(0, i16::from_le_bytes)
    }

    /// Where the items of a list or a string start, and how many there are.
    fn list(&self, table: usize, nth: u16) -> Option<(usize, usize)> {
        let at = self.follow(self.field(table, nth)?)?;
        Some((at + 4, u32::from_le_bytes(self.bytes(at)?) as usize))
    }

    fn tables(&self, table: usize, nth: u16) -> Option<Vec<usize>> {
        let (start, len) = self.list(table, nth).unwrap_or_default();
        (0..len).map(|item| self.follow(start + 4 * item)).collect()
    }

    fn text(&self, table: usize, nth: u16) -> Option<&str> {
        let (start, len) = self.list(table, nth)?;
        str::from_utf8(self.0.get(start..)?.get(..len)?).ok()
    }
}

/// The message, with where its own table and its schema's are.
fn open(framed: &[u8]) -> Option<(Old<'_>, usize, usize)> {
    let old = Old(framed.strip_prefix(&CONTINUATION).unwrap_or(framed).get(4..)?);
    let message = old.follow(0)?;
    let schema = old.follow(old.field(message, 2)?)?;
    Some((old, message, schema))
}

/// A field that is a dictionary, as pandas' categoricals are.
pub struct Dictionary {
    pub name: String,
    pub is_ordered: bool,
}

pub fn dictionaries(encoded: &str) -> Option<Vec<Dictionary>> {
    let framed = BASE64_STANDARD.decode(encoded).ok()?;
    let (old, _, schema) = open(&framed)?;
    let dictionary = |field: usize| {
        let encoding = old.follow(old.field(field, 4)?)?;
        let is_ordered = old.field(encoding, 2).and_then(|at| old.bytes(at)) == Some([1]);
        Some(Dictionary { name: old.text(field, 0)?.into(), is_ordered })
    };
    Some(old.tables(schema, 1)?.into_iter().filter_map(dictionary).collect())
}

/// `encoded`, with the metadata that `change` gives a new value for, and the `added` fields at the end,
/// in place of any of their names. `None` if it is to stay as it is.
pub fn rewrite(
    encoded: &str,
    change: impl Fn(&str) -> Option<String>,
    added: &[(&str, ArrowType)],
) -> Option<String> {
    let framed = BASE64_STANDARD.decode(encoded).ok()?;
    let (old, message, schema) = open(&framed)?;

    let mut old_fields = old.tables(schema, 1)?;
    let is_as_added = |(&field, &(name, kind)): (&usize, &(&str, ArrowType))| {
        let has_kind = old.field(field, 2).and_then(|at| old.bytes(at)) == Some([kind as u8]);
        let is_double = || {
            old.field(field, 3)
                .and_then(|at| old.follow(at))
                .is_some_and(|about| old.short(about, 0) == DOUBLE)
        };
        old.text(field, 0) == Some(name)
            && has_kind
            && old.field(field, 4).is_none()
            && (!matches!(kind, ArrowType::Number) || is_double())
    };
    let has_all = old_fields.len() >= added.len()
        && old_fields.iter().rev().zip(added.iter().rev()).all(is_as_added);
    let is_unchanged = |&entry: &usize| {
        old.text(entry, 0).and_then(&change).is_none_or(|new| old.text(entry, 1) == Some(&new))
    };
    if has_all && old.tables(schema, 2)?.iter().all(is_unchanged) {
        return None;
    }
    old_fields.retain(|&field| {
        !added
            .iter()
            .any(|(name, _)| old.text(field, 0).is_some_and(|old| old.eq_ignore_ascii_case(name)))
    });

    let mut new = FlatBufferBuilder::new();
    // As words, the old message keeps its alignment. The builder counts from its buffer's end.
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let start = new.create_vector_from_iter(old.0.chunks(8).map(word)).value() - 4;
    let kept = |at: usize| FlatTable::new(start - at as u32);
    let mut fields: Vec<_> = old_fields.into_iter().map(kept).collect();
    fields.extend(added.iter().map(|&(name, kind)| new_field(&mut new, name, kind)));
    let mut entries = Vec::new();
    for entry in old.tables(schema, 2)? {
        let changed = old.text(entry, 0).and_then(|key| Some((key, change(key)?)));
        entries.push(changed.map_or(kept(entry), |(key, value)| {
            let texts = [key, &value].map(|text| new.create_string(text));
            table(&mut new, |new| {
                (0..2).for_each(|n| new.push_slot_always(slot(n), texts[n as usize]))
            })
        }));
    }
    let fields = new.create_vector(&fields);
    let entries = new.create_vector(&entries);
    let header = table(&mut new, |new| {
        new.push_slot(slot(0), old.short(schema, 0), 0);
        new.push_slot_always(slot(1), fields);
        new.push_slot_always(slot(2), entries);
    });
    let root = table(&mut new, |new| {
        new.push_slot(slot(0), old.short(message, 0), 0);
        new.push_slot_always(slot(1), SCHEMA_HEADER);
        new.push_slot_always(slot(2), header);
    });
    new.finish(root, None);
    let bytes = new.finished_data();
    Some(
        BASE64_STANDARD
            .encode([&CONTINUATION, &(bytes.len() as u32).to_le_bytes(), bytes].concat()),
    )
}

/// Integers and numbers have 64 bits. Only integers cannot be null.
fn new_field(new: &mut FlatBufferBuilder, name: &str, kind: ArrowType) -> FlatTable {
    let name = new.create_string(name);
    let children = new.create_vector::<FlatTable>(&[]);
    let about = table(new, |new| match kind {
        ArrowType::Integer => {
            new.push_slot_always(slot(0), 64_i32);
            new.push_slot_always(slot(1), true);
        }
        ArrowType::Number => new.push_slot_always(slot(0), DOUBLE),
        ArrowType::Text => {}
    });
    table(new, |new| {
        new.push_slot_always(slot(0), name);
        new.push_slot_always(slot(1), !matches!(kind, ArrowType::Integer));
        new.push_slot_always(slot(2), kind as u8);
        new.push_slot_always(slot(3), about);
        new.push_slot_always(slot(5), children);
    })
}

fn table(new: &mut FlatBufferBuilder, fill: impl FnOnce(&mut FlatBufferBuilder)) -> FlatTable {
    let start = new.start_table();
    fill(new);
    new.end_table(start)
}
