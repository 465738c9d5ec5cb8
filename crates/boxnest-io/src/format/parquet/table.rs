//! Decodes the rows of a row group.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parquet::basic::{ConvertedType, Type};
use rustc_hash::FxBuildHasher;

use super::ParquetFile;
use super::cells::Cells;
use super::column::{BATCH, Column};
use super::geo::Native;
use super::items::{Source, items_of};
use super::lists::ListColumn;
use super::stretches::Stretch;
use crate::decode::table::place::BoxColumns;
use crate::decode::table::plan::Plan;
use crate::decode::table::row::Row;
use crate::decode::table::rows::Wanted;
use crate::format::binary::guarded;
use crate::model::{Chunk, Decoder, ListedRow, Records, Result, Span, Storage};
use crate::value::Request;

pub(super) struct ParquetTable {
    pub source: Arc<ParquetFile>,
    pub plan: Plan,
    /// Where each column of the plan is found.
    pub sources: Vec<Source>,
    pub native: Option<Native>,
    pub request: Request,
}

impl ParquetTable {
    /// The numbers of the file's columns that the run needs. The first rows are asked for more.
    fn needed_columns(&self, is_learning: bool) -> BTreeSet<usize> {
        let plan = &self.plan;
        let mut needed: Vec<_> = plan.box_columns().collect();
        needed.extend(plan.loose_size.into_iter().chain(plan.heights).flatten());
        needed.extend(plan.fields.iter().map(|&(_, column)| column));
        needed.extend(plan.rivals.named.iter().flat_map(BoxColumns::columns));
        needed.extend(&plan.rivals.watched);
        needed.extend(plan.parts.iter().map(|(column, _)| column));
        needed.extend([plan.id, plan.image, plan.label, plan.area].into_iter().flatten());
        needed.extend(plan.area_column().filter(|_| is_learning));
        let in_file = needed.into_iter().map(|column| self.sources[column].column());
        let first_listed = self.source.lists.iter().map(|lists| lists.columns[0].number);
        let compared = self.compared_lists().map(|listed| listed.number);
        in_file
            .chain(self.native.map(|native| native.y))
            .chain(first_listed)
            .chain(compared)
            .collect()
    }

    /// The columns that lose items with boxes in lists within lists. The writer compares only how many
    /// items a whole row has, so each inner list is compared here.
    fn compared_lists(&self) -> impl Iterator<Item = &ListColumn> {
        let schema = self.source.metadata.file_metadata().schema_descr();
        let listed = self.source.lists.iter().flat_map(|lists| &lists.columns);
        listed.filter(move |it| {
            self.request.needs.rewrite
                && it.item_levels.len() > 1
                && schema.column(it.number).physical_type() != Type::INT96
        })
    }

    /// The name of a list that has items in this row, and somewhere not one for each box.
    fn uneven_list(&self, columns: &[Option<Column>], row: usize) -> Option<Arc<str>> {
        let boxes = columns[self.sources[0].column()].as_ref()?;
        let is_uneven = |column: &Column| {
            let len = |list| column.items_of(list).len();
            boxes.lists_of(row).any(|list| len(list) > 0)
                && boxes.lists_of(row).any(|list| len(list) != boxes.items_of(list).len())
        };
        let mut compared = self.compared_lists();
        let uneven = compared.find(|it| columns[it.number].as_ref().is_some_and(is_uneven))?;
        Some(uneven.name.as_str().into())
    }

    /// Each column of a row group, if it is read.
    fn columns(&self, number: usize, is_learning: bool) -> Result<Vec<Option<Column>>> {
        // Threads cannot share a file's position.
        let file = Arc::new(File::open(&self.source.file.path)?);
        let group = self.source.metadata.row_group(number);
        let needed = self.needed_columns(is_learning);
        let open = |column| {
            let pages = self.source.pages_of(number, column);
            needed.contains(&column).then(|| Column::open(&file, group, column, pages)).transpose()
        };
        (0..group.num_columns()).map(open).collect()
    }

    fn read_batch(&self, columns: &mut [Option<Column>], len: usize) -> Result<()> {
        columns.iter_mut().flatten().try_for_each(|column| column.read(len))?;
        for listed in
            self.source.lists.iter().flat_map(|lists| lists.columns.iter().chain(&lists.around))
        {
            if let Some(column) = &mut columns[listed.number] {
                column.split_into_items(&listed.item_levels);
            }
        }
        Ok(())
    }

    pub fn learn_from_first_rows(&mut self) -> Result<()> {
        let groups = self.source.metadata.row_groups();
        let first = groups.iter().position(|group| group.num_rows() > 0);
        let mut columns = Vec::new();
        let mut len = 0;
        if let Some(first) = first.filter(|_| self.plan.depends_on_rows()) {
            columns = self.columns(first, true)?;
            len = (groups[first].num_rows() as usize).min(if self.source.lists.is_some() {
                200
            } else {
                BATCH
            });
            self.read_batch(&mut columns, len)?;
        }
        let native = self.native;
        let rows = (0..len).map(|row| Cells {
            columns: &columns,
            batch_start: 0,
            row,
            index: row,
            native,
        });
        let Self { plan, sources, request, .. } = self;
        if self.source.lists.is_none() {
            return learn(plan, &Vec::from_iter(rows), request);
        }
        let items = rows.flat_map(|row| items_of(row, sources, !request.read.no_exif));
        learn(plan, &Vec::from_iter(items), request)
    }

    /// How the numbers of the box are stored. `None` unless they are plain ones, which can be rewritten.
    pub fn storage(&self) -> Option<Storage> {
        let schema = self.source.metadata.file_metadata().schema_descr();
        let of_column = |&column: &usize| {
            let about = schema.column(self.sources[column].column());
            match about.physical_type() {
                _ if about.converted_type() == ConvertedType::DECIMAL => None,
                Type::DOUBLE => Some(Storage::Any),
                Type::FLOAT => Some(Storage::Floats32),
                Type::INT32 | Type::INT64 => Some(Storage::Integers),
                _ => None,
            }
        };
        let each: Option<Vec<_>> = self.plan.inner.columns().iter().map(of_column).collect();
        each?.into_iter().max().filter(|_| self.plan.inner.is_box())
    }

    /// `storage` is set if the run may cut the box.
    #[inline(always)]
    fn push(
        &self,
        row: &impl Row,
        wanted: Wanted,
        storage: Option<Storage>,
        records: &mut Records,
    ) -> Result<()> {
        self.plan.push(row, Span::default(), None, wanted, records)?;
        if let Some(storage) = storage {
            records.set_storage(storage);
            let area = self.plan.area.and_then(|column| row.plain_number(column));
            let index = records.len() - 1;
            records.common.areas.extend(area.map(|area| (index, area)));
        }
        Ok(())
    }
}

fn learn(plan: &mut Plan, rows: &[impl Row], request: &Request) -> Result<()> {
    plan.rivals.stop_watching_plain_columns(rows);
    plan.learn_from(rows, "", request).map(drop)
}

impl Decoder for ParquetTable {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        guarded(|| self.decode_stretch(&self.source.stretches[chunk.tag], records))
    }
}

impl ParquetTable {
    fn decode_stretch(&self, stretch: &Stretch, records: &mut Records) -> Result<()> {
        let group = stretch.group;
        let wanted = Wanted::of(&self.request);
        let storage = self.storage().filter(|_| self.request.needs.clip);
        let mut columns = self.columns(group, false)?;
        let own_columns = self.source.lists.as_ref().map_or(0, |lists| lists.columns.len());
        let has_fellows = storage.is_none() && self.plan.has_fellows(own_columns);
        let size_column = self.plan.frame.and_then(|frame| frame.columns().first().copied());
        let batches = stretch.runs.iter().flat_map(|run| {
            run.clone().step_by(BATCH).map(|start| (start, BATCH.min(run.end - start)))
        });
        let mut at = 0;
        for (batch_start, len) in batches {
            self.request.watch.fail_if_cancelled()?;
            columns.iter_mut().flatten().try_for_each(|column| column.skip(batch_start - at))?;
            at = batch_start + len;
            self.read_batch(&mut columns, len)?;
            for row in 0..len {
                let cells =
                    Cells { columns: &columns, batch_start, row, index: row, native: self.native };
                let Some(lists) = &self.source.lists else {
                    self.push(&cells, wanted, storage, records)?;
                    continue;
                };
                let first = records.len();
                for item in items_of(cells, &self.sources, !self.request.read.no_exif) {
                    if has_fellows
                        && item.nth > 0
                        && let Some(four) = item.four_numbers(0)
                        && self
                            .plan
                            .push_fellow(&item, &four, Span::default(), wanted, records)
                            .is_some()
                    {
                        continue;
                    }
                    self.push(&item, wanted, storage, records)?;
                    // Whatever has the size is an image of its own, whatever it is called.
                    let image = (group, batch_start, item.place_of_owner(size_column));
                    records.set_image_key(FxBuildHasher.hash_one(image));
                }
                let unsure_list = lists.unsure.clone().or_else(|| self.uneven_list(&columns, row));
                records.common.rows.push(ListedRow {
                    span: Span::default(),
                    records: first..records.len(),
                    unsure_list,
                });
            }
        }
        let about = self.source.metadata.row_group(group);
        let rows: usize = stretch.runs.iter().map(ExactSizeIterator::len).sum();
        let bytes = about.compressed_size() as f64 * rows as f64 / about.num_rows() as f64;
        self.request.watch.bytes.fetch_add(bytes as u64, Ordering::Relaxed);
        Ok(())
    }
}
