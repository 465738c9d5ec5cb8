//! Copies a categorical column under its own dictionary.
//!
//! Readers take the categories and their order from the dictionary page. The `parquet` crate's
//! writer would make a new one, of the values that are left, in the order that they come. Its
//! compressors are private, so these pages are packed only by their codes' bits.

use std::fs::File;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageReader, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::data_type::ByteArray;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::writer::{SerializedPageWriter, SerializedRowGroupWriter, TrackedWrite};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pages::{Foreknown, Pages};
use super::rows::Rows;
use crate::format::binary::damaged;
use crate::model::Result;

/// Which of its old categories a column keeps.
#[derive(Clone, Copy, PartialEq)]
pub enum Categories {
    /// Those of an ordered column are a scale, which would be another with some left out.
    All,
    /// The others could give away the values of rows that were dropped.
    Used,
}

/// The categories of a column. In its page, each text follows its length.
#[derive(Default)]
struct Dictionary {
    page: Vec<u8>,
    len: u32,
    codes: FxHashMap<Vec<u8>, u32>,
}

impl Dictionary {
    fn push(&mut self, text: &[u8]) -> u32 {
        self.page.extend((text.len() as u32).to_le_bytes().iter().chain(text));
        self.codes.insert(text.into(), self.len);
        self.len += 1;
        self.len - 1
    }

    /// Has those texts of an old page that `is_kept` chooses, in their order.
    fn of(page: Option<Page>, is_kept: impl Fn(&[u8]) -> bool) -> Option<Self> {
        let mut dictionary = Self::default();
        if let Some(Page::DictionaryPage { buf, .. }) = page {
            let mut rest = &buf[..];
            while let Some(len) = rest.split_off(..4) {
                let text = rest.split_off(..u32::from_le_bytes(*len.first_chunk()?) as usize)?;
                if is_kept(text) {
                    dictionary.push(text);
                }
            }
        }
        Some(dictionary)
    }
}

/// One bit-packed run, of the encoding that Parquet calls RLE.
fn pack(values: impl ExactSizeIterator<Item = u32>, width: u32) -> Vec<u8> {
    let groups = values.len().div_ceil(8);
    // A batch is short enough for a header of two bytes.
    let header = groups << 1 | 1;
    let mut bytes = vec![header as u8 | 0x80, (header >> 7) as u8];
    let mut bits = 0_u64;
    let mut held = 0;
    for value in values.chain(std::iter::repeat(0)).take(groups * 8) {
        bits |= u64::from(value) << held;
        held += width;
        while held >= 8 {
            bytes.push(bits as u8);
            bits >>= 8;
            held -= 8;
        }
    }
    bytes
}

/// Writes one column of some parcels, with the categories that it has in an old `group`. The column
/// is of texts, and not nested.
pub fn write(
    file: &Arc<File>,
    group: &RowGroupMetaData,
    number: usize,
    categories: Categories,
    parts: &[Bytes],
    to: &mut SerializedRowGroupWriter<File>,
) -> Result<()> {
    let about = group.column(number).column_descr_ptr();
    let mut used = FxHashSet::<Bytes>::default();
    Rows::<ByteArray>::each_batch(parts, &about, |rows| {
        for text in rows.values.iter().filter(|_| categories == Categories::Used) {
            if !used.contains(text.data()) {
                used.insert(Bytes::copy_from_slice(text.data()));
            }
        }
        Ok(())
    })?;
    let is_kept = |text: &[u8]| categories == Categories::All || used.contains(text);
    let dictionary = Dictionary::of(
        Pages::open(file, group, number, Foreknown::default())?.get_next_page()?,
        is_kept,
    );
    let mut dictionary = dictionary.ok_or_else(|| damaged("a dictionary cannot be read"))?;
    let mut batches = Vec::new();
    Rows::<ByteArray>::each_batch(parts, &about, |rows| {
        let mut texts = rows.values.iter().map(ByteArray::data);
        let code = |row: usize| {
            let is_null = rows.definitions.get(row) == Some(&0);
            let text = if is_null { None } else { texts.next() }?;
            Some(dictionary.codes.get(text).copied().unwrap_or_else(|| dictionary.push(text)))
        };
        batches.push((0..rows.len()).map(code).collect::<Vec<_>>());
        Ok(())
    })?;

    let width = (u32::BITS - dictionary.len.leading_zeros()).max(1);
    let mut written = TrackedWrite::new(Vec::new());
    let mut pages = SerializedPageWriter::new(&mut written);
    let mut write =
        |page: Page| pages.write_page(CompressedPage::new(page.clone(), page.buffer().len()));
    let buf = dictionary.page.into();
    let num_values = dictionary.len;
    let first = write(Page::DictionaryPage {
        buf,
        num_values,
        encoding: Encoding::PLAIN,
        is_sorted: false,
    })?;
    for batch in batches.iter().filter(|batch| !batch.is_empty()) {
        let mut page = Vec::new();
        if about.max_def_level() > 0 {
            let defined = pack(batch.iter().map(|code| code.is_some().into()), 1);
            page.extend((defined.len() as u32).to_le_bytes().iter().chain(&defined));
        }
        page.push(width as u8);
        page.extend(pack(batch.iter().flatten().copied().collect::<Vec<_>>().into_iter(), width));
        write(Page::DataPage {
            buf: page.into(),
            num_values: batch.len() as u32,
            encoding: Encoding::RLE_DICTIONARY,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        })?;
    }
    let bytes = Bytes::from(written.into_inner()?);
    let count = batches.iter().map(Vec::len).sum::<usize>();
    let metadata = ColumnChunkMetaData::builder(about)
        .set_compression(Compression::UNCOMPRESSED)
        .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
        .set_dictionary_page_offset(Some(0))
        .set_data_page_offset(first.bytes_written as i64)
        .set_total_compressed_size(bytes.len() as i64)
        .set_total_uncompressed_size(bytes.len() as i64)
        .set_num_values(count as i64)
        .build()?;
    let bytes_written = bytes.len() as u64;
    let rows_written = count as u64;
    let closed = ColumnCloseResult {
        bytes_written,
        rows_written,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    Ok(to.append_column(&bytes, closed)?)
}
