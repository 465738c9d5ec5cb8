//! The copy of the schema that Arrow's writers store, whose metadata pyarrow prefers to the file's.
//!
//! The `parquet` crate rewrites it only with all of Arrow compiled in, and only the types that this
//! version of Arrow knows. It is a FlatBuffers message, so a new one can point at the old one's
//! fields without reading them. The slots are those of Arrow's `Message.fbs` and `Schema.fbs`.

use base64::prelude::{BASE64_STANDARD, Engine};
use flatbuffers::{FlatBufferBuilder, TableFinishedWIPOffset, WIPOffset};

const CONTINUATION: [u8; 4] = [0xff; 4];
const SCHEMA_HEADER: u8 = 1;
const INTEGER_TYPE: u8 = 2;

type Table = WIPOffset<TableFinishedWIPOffset>;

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

/// The names of the fields that are dictionaries, as pandas' categoricals are.
pub fn dictionaries(encoded: &str) -> Option<Vec<String>> {
    let framed = BASE64_STANDARD.decode(encoded).ok()?;
    let (old, _, schema) = open(&framed)?;
    let fields = old.tables(schema, 1)?.into_iter().filter(|&field| old.field(field, 4).is_some());
    fields.map(|field| old.text(field, 0).map(String::from)).collect()
}

/// `encoded`, with the metadata that `change` gives a new value for, and perhaps one more field, of
/// 64-bit integers.
pub fn rewrite(
    encoded: &str,
    change: impl Fn(&str) -> Option<String>,
    added: Option<&str>,
) -> Option<String> {
    let framed = BASE64_STANDARD.decode(encoded).ok()?;
    let (old, message, schema) = open(&framed)?;

    let mut new = FlatBufferBuilder::new();
    // As words, the old message keeps its alignment. The builder counts from its buffer's end.
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let start = new.create_vector_from_iter(old.0.chunks(8).map(word)).value() - 4;
    let kept = |at: usize| Table::new(start - at as u32);
    let mut fields: Vec<_> = old.tables(schema, 1)?.into_iter().map(kept).collect();
    fields.extend(added.map(|name| integer_field(&mut new, name)));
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

fn integer_field(new: &mut FlatBufferBuilder, name: &str) -> Table {
    let name = new.create_string(name);
    let children = new.create_vector::<Table>(&[]);
    let signed_64_bits = table(new, |new| {
        new.push_slot_always(slot(0), 64_i32);
        new.push_slot_always(slot(1), true);
    });
    table(new, |new| {
        new.push_slot_always(slot(0), name);
        new.push_slot_always(slot(2), INTEGER_TYPE);
        new.push_slot_always(slot(3), signed_64_bits);
        new.push_slot_always(slot(5), children);
    })
}

fn table(new: &mut FlatBufferBuilder, fill: impl FnOnce(&mut FlatBufferBuilder)) -> Table {
    let start = new.start_table();
    fill(new);
    new.end_table(start)
}
