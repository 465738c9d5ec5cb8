//! Writes rows under the same schema and compression as their file.
//!
//! A parcel has the number of its row group, its count of rows, and then each column of the new file
//! after its length in bytes.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Type as Physical;
use parquet::file::writer::SerializedFileWriter;

use super::layout::{Layout, NewColumn};
use super::rows::{self, Stored};
use super::stretches::Stretch;
use super::tailor::{Delivery, Tailor};
use super::{ParquetFile, categories, column, stamps, statistics};
use crate::format::binary::guarded;
use crate::format::parcel::{Unpacker, put_number};
use crate::model::{Appender, Changes, Chunk, Parcel, Records, Result, Rewriter, Share, Stamp};

/// Small parcels are put together in one row group, up to about this many bytes.
const GROUP_BYTES: usize = 16 << 20;

pub struct Parquet {
    pub(super) source: Arc<ParquetFile>,
    pub layout: Layout,
}

impl Rewriter for Arc<Parquet> {
    fn parcels(
        &self,
        chunk: &Chunk,
        records: &Records,
        lists: &[Vec<u32>],
        changes: &[Changes],
        stamps: &[Stamp],
    ) -> Result<Vec<Parcel>> {
        let ParquetFile { lists: listed, metadata, stretches, .. } = &*self.source;
        let Stretch { group, runs } = &stretches[chunk.tag];
        let width = metadata.file_metadata().schema_descr().num_columns();
        let rows = &records.common.rows;
        let tailor = Tailor::new(listed.as_ref(), rows, runs[0].start, lists, changes, width);
        let deliveries = match listed {
            Some(_) => tailor.deliveries(changes),
            None => deliveries(lists, runs),
        };
        guarded(|| self.parcels_of_group(*group, lists, &deliveries, &tailor, stamps))
    }

    fn schema(&self) -> Option<String> {
        Some(format!("{:?} {:?}", self.layout.schema.get_fields(), self.source.geometry))
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Appender>> {
        statistics::turn_on();
        let schema = self.layout.schema.clone();
        let properties = self.layout.properties.clone();
        let writer = SerializedFileWriter::new(File::create(path)?, schema, properties)?;
        Ok(Box::new(NewParquet { parquet: self.clone(), writer, group: Group::default() }))
    }
}

impl Parquet {
    fn parcels_of_group(
        &self,
        number: usize,
        lists: &[Vec<u32>],
        deliveries: &[Delivery],
        tailor: &Tailor,
        stamps: &[Stamp],
    ) -> Result<Vec<Parcel>> {
        let mut parcels = vec![Parcel::new(); lists.len()];
        if deliveries.is_empty() {
            return Ok(parcels);
        }
        let file = Arc::new(File::open(&self.source.file.path)?);
        let group = self.source.metadata.row_group(number);
        let mut counts = vec![0; lists.len()];
        deliveries.iter().for_each(|delivery| counts[delivery.parcel as usize] += 1);
        for (parcel, &count) in parcels.iter_mut().zip(&counts) {
            put_number(parcel, number);
            put_number(parcel, count);
        }
        for new in &self.layout.columns {
            let starts = leave_room_for_lengths(&mut parcels);
            match *new {
                NewColumn::Copied { old, .. } => {
                    let about = group.column(old).column_descr_ptr();
                    let pages = self.source.pages_of(number, old);
                    let reader = column::reader(&file, group, old, pages)?;
                    rows::deal_out(
                        reader,
                        &about,
                        deliveries,
                        tailor.of_column(old),
                        &mut parcels,
                    )?;
                }
                NewColumn::Index => {
                    for Delivery { row, parcel } in deliveries {
                        let label = self.layout.index_label(number, *row as usize);
                        label.put(&mut parcels[*parcel as usize]);
                    }
                }
                NewColumn::Stamp(field) => {
                    for (parcel, list) in parcels.iter_mut().zip(lists) {
                        list.iter()
                            .for_each(|&it| stamps::put(&stamps[it as usize], field, parcel));
                    }
                }
            }
            fill_in_lengths(&mut parcels, &starts);
        }
        for (parcel, _) in parcels.iter_mut().zip(counts).filter(|(_, count)| *count == 0) {
            parcel.clear();
        }
        Ok(parcels)
    }
}

/// With an index, only these `runs` of a group's rows have been read as records.
fn deliveries(lists: &[Vec<u32>], runs: &[std::ops::Range<usize>]) -> Vec<Delivery> {
    let row_of: Vec<u32> = runs.iter().cloned().flatten().map(|row| row as u32).collect();
    let mut all = Vec::new();
    for (parcel, list) in (0..).zip(lists) {
        all.extend(list.iter().map(|&record| Delivery { row: row_of[record as usize], parcel }));
    }
    all.sort();
    all
}

/// Returns where the next column starts in each parcel.
fn leave_room_for_lengths(parcels: &mut [Parcel]) -> Vec<usize> {
    let leave_room = |parcel: &mut Parcel| {
        put_number(parcel, 0);
        parcel.len()
    };
    parcels.iter_mut().map(leave_room).collect()
}

fn fill_in_lengths(parcels: &mut [Parcel], starts: &[usize]) {
    for (parcel, &start) in parcels.iter_mut().zip(starts) {
        let len = ((parcel.len() - start) as u64).to_ne_bytes();
        parcel[start - len.len()..start].copy_from_slice(&len);
    }
}

struct NewParquet {
    parquet: Arc<Parquet>,
    writer: SerializedFileWriter<File>,
    group: Group,
}

/// The parcels that are to be the next row group.
#[derive(Default)]
struct Group {
    /// The old group that the first of them is from.
    first: Option<usize>,
    rows: usize,
    bytes: usize,
    /// For each column, its part of each parcel.
    columns: Vec<Vec<Bytes>>,
}

impl Appender for NewParquet {
    fn append(&mut self, parcel: Parcel) -> Result<()> {
        let layout = &self.parquet.layout;
        let whole = Bytes::from(parcel);
        let mut rest = Unpacker(&whole);
        let group = &mut self.group;
        group.first.get_or_insert(rest.number()?);
        group.rows += rest.number()?;
        group.bytes += whole.len();
        group.columns.resize(layout.columns.len(), Vec::new());
        for parts in &mut group.columns {
            let len = rest.number()?;
            parts.push(whole.slice_ref(rest.take(len)?));
        }
        let is_full = group.bytes >= GROUP_BYTES || group.rows >= layout.least_group_rows;
        if is_full { guarded(|| self.write_group()) } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>, share: &Share) -> Result<()> {
        guarded(|| {
            self.write_group()?;
            for entry in self.parquet.layout.metadata(&self.parquet.source, share.extent) {
                self.writer.append_key_value_metadata(entry);
            }
            Ok(self.writer.close().map(drop)?)
        })
    }
}

impl NewParquet {
    fn write_group(&mut self) -> Result<()> {
        let Group { first: Some(first), columns, .. } = std::mem::take(&mut self.group) else {
            return Ok(());
        };
        let Parquet { source, layout } = &*self.parquet;
        // The rows may come from another part of a folder, which has more groups.
        let old_group = source.metadata.row_group(first.min(source.metadata.num_row_groups() - 1));
        let mut new_group = self.writer.next_row_group()?;
        for (new, parts) in layout.columns.iter().zip(columns) {
            if let NewColumn::Copied { old, categories: Some(which) } = *new
                && old_group.column(old).column_type() == Physical::BYTE_ARRAY
            {
                let file = Arc::new(File::open(&source.file.path)?);
                categories::write(&file, old_group, old, which, &parts, &mut new_group)?;
            } else if let Some(mut to) = new_group.next_column()? {
                rows::write(&parts, to.untyped())?;
                to.close()?;
            }
        }
        new_group.close()?;
        Ok(())
    }
}
