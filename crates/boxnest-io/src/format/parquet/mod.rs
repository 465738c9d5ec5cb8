//! GeoParquet, and plain Parquet as a table. A chunk is a row group, of which only the columns that
//! a run needs are read.

mod arrow;
mod categories;
mod column;
mod geo;
mod layout;
mod pandas;
mod picked;
mod rows;
mod shared;
mod stamps;
mod statistics;
mod write;

use std::collections::BTreeSet;
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::schema::types::ColumnDescPtr;

use super::binary::{damaged, guarded};
use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::{points, wkb, wkt};
use crate::decode::table::place::BoxColumns;
use crate::decode::table::plan::{Plan, Rivals};
use crate::decode::table::row::Row;
use crate::decode::table::rows::{Wanted, key_of};
use crate::format::interface::Format;
use crate::model::{
    BoxFormat, Chunk, Code, Cutter, Decoder, Error, FileInfo, Offer, Reader, Records, Result,
    Rewriting, Span, Text, Unchecked, Watch,
};
use crate::source::{Input, Stored};
use crate::value::{Against, Request, Value, split_numbers};
use column::{BATCH, Column};
use geo::{Geo, Native};

pub const FORMAT: Format = Format {
    name: "parquet",
    extensions: &["parquet", "geoparquet", "parq", "pq"],
    claims: |probe| probe.extension.ends_with("parquet") || probe.head.starts_with(b"PAR1\x15"),
    open: |input, request| guarded(|| open(input, request)),
    is_binary: true,
    options: &["--columns", "--geometry", "--box-format", "--id"],
    ..Format::DEFAULT
};

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        match error {
            ParquetError::External(error) => {
                error.downcast::<std::io::Error>().map_or_else(damaged, |error| (*error).into())
            }
            ParquetError::NYI(what) => {
                Self::new(format!("uses a part of Parquet that is not supported: {what}"))
            }
            other => damaged(other),
        }
    }
}

struct ParquetFile {
    file: Stored,
    metadata: ParquetMetaData,
    /// The column that `filter`'s extent is that of.
    geometry: Option<String>,
    picks: picked::Picks,
}

/// A column's path, without the levels that only spell a list.
fn name(column: &ColumnDescPtr) -> String {
    let is_wrapper = |part: &str| {
        column.max_rep_level() > 0 && ["list", "element", "item", "array", "bag"].contains(&part)
    };
    let parts = column
        .path()
        .parts()
        .iter()
        .enumerate()
        .filter(|(depth, part)| *depth == 0 || !is_wrapper(part));
    parts.map(|(_, part)| &part[..]).collect::<Vec<_>>().join(".")
}

fn is_list_of_numbers(column: &ColumnDescPtr) -> bool {
    let numbers = [Type::INT32, Type::INT64, Type::FLOAT, Type::DOUBLE];
    column.max_rep_level() > 0 && numbers.contains(&column.physical_type())
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let file = input.store()?;
    let opened = shared::SharedFile(Arc::new(File::open(&file.path)?));
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&opened)?;
    let names: Vec<_> =
        metadata.file_metadata().schema_descr().columns().iter().map(name).collect();
    let geo =
        if request.read.columns.is_none() { Geo::find(&metadata, &names, request)? } else { None };
    let geometry =
        geo.as_ref().map(|geo| names[geo.column].clone()).or(request.read.geometry.clone());
    let mut plan = Plan::new(names, &request.with(|read| read.geometry = geometry))?;
    match &geo {
        // The file says itself which column is its geometry.
        Some(geo) => {
            plan.rivals = Rivals::default();
            if geo.has_others {
                plan.unchecked.insert(Unchecked::OtherBoxes);
            }
        }
        None => {
            let columns = metadata.file_metadata().schema_descr().columns();
            plan.rivals.watched.retain(|&column| is_list_of_numbers(&columns[column]));
        }
    }
    let picks = geo
        .as_ref()
        .zip(request.window)
        .map(|(geo, window)| picked::pick(&file.path, &metadata, geo, window))
        .transpose()?
        .flatten();
    let read = |picks: &picked::Picks| picks.iter().flatten().map(|run| run.len() as u64).sum();
    let skipped = picks
        .as_ref()
        .map(|picks| (metadata.file_metadata().num_rows() as u64).saturating_sub(read(picks)));
    let picks = picks.map_or_else(|| picked::all(&metadata), Ok)?;
    let Geo { name: geometry, native, crs, covering, .. } = geo.unwrap_or_default();

    let source = Arc::new(ParquetFile { file, metadata, geometry, picks });
    let stored = covering.filter(|_| request.against == Against::StoredBbox);
    let mut table = Table {
        source: source.clone(),
        plan,
        native,
        wanted: Wanted::of(request),
        watch: request.watch.clone(),
    };
    table.learn_from_first_rows(request)?;
    table.plan.frame = table.plan.frame.or(stored);
    let cutter = Box::new(Groups {
        source: source.clone(),
        next: 0,
        rows_before: 0,
        has_gaps: skipped.is_some(),
    });
    let layout = request.needs.rewrite.then(|| layout::Layout::of(&source.metadata, request.needs));
    let rewriter = layout.transpose()?.map(|layout| Arc::new(write::Parquet { source, layout }));
    let mut info = FileInfo {
        crs,
        skipped,
        rewriting: Rewriting::Binary(rewriter.map(|it| Box::new(it) as _)),
        ..table.plan.info(request)
    };
    info.offers.push(Offer::Marking);
    Ok(Reader { cutter, decoder: Box::new(table), info })
}

struct Groups {
    source: Arc<ParquetFile>,
    next: usize,
    rows_before: u64,
    has_gaps: bool,
}

impl Cutter for Groups {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        while let Some(runs) = self.source.picks.get(self.next) {
            if self.has_gaps {
                chunk.numbers.extend(
                    runs.iter().cloned().flatten().map(|row| self.rows_before + row as u64 + 1),
                );
            }
            self.rows_before += self.source.metadata.row_group(self.next).num_rows() as u64;
            chunk.tag = self.next;
            self.next += 1;
            if !runs.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

struct Table {
    source: Arc<ParquetFile>,
    plan: Plan,
    native: Option<Native>,
    wanted: Wanted,
    watch: Arc<Watch>,
}

impl Table {
    /// The numbers of the columns that the run needs.
    fn needed_columns(&self) -> BTreeSet<usize> {
        let plan = &self.plan;
        let mut needed: BTreeSet<_> = plan.box_columns().collect();
        needed.extend(plan.loose_size.into_iter().chain(plan.heights).flatten());
        needed.extend(plan.fields.iter().map(|&(_, column)| column));
        needed.extend(plan.rivals.named.iter().flat_map(BoxColumns::columns));
        needed.extend(&plan.rivals.watched);
        needed.extend([plan.id, plan.image, plan.label].into_iter().flatten());
        needed.extend(self.native.map(|native| native.y));
        needed
    }

    /// Each column of a row group that is read, by its number.
    fn columns(&self, group: usize) -> Result<Vec<Option<Column>>> {
        // Threads cannot share a file's position.
        let file = Arc::new(File::open(&self.source.file.path)?);
        let group = self.source.metadata.row_group(group);
        let needed = self.needed_columns();
        let open = |column| {
            needed.contains(&column).then(|| Column::open(&file, group, column)).transpose()
        };
        (0..needed.last().map_or(0, |last| last + 1)).map(open).collect()
    }

    fn learn_from_first_rows(&mut self, request: &Request) -> Result<()> {
        let groups = self.source.metadata.row_groups();
        let first = groups.iter().position(|group| group.num_rows() > 0);
        let mut columns = Vec::new();
        let mut len = 0;
        if let Some(first) = first.filter(|_| self.plan.depends_on_rows()) {
            columns = self.columns(first)?;
            len = BATCH.min(groups[first].num_rows() as usize);
            columns.iter_mut().flatten().try_for_each(|column| column.read(len))?;
        }
        let rows: Vec<_> =
            (0..len).map(|row| Cells { columns: &columns, row, native: self.native }).collect();
        self.plan.follow_conventions(self.plan.habits(&rows), "", request);
        self.plan.rivals.stop_watching_plain_columns(&rows);
        self.plan.weigh_rivals(&rows)
    }
}

impl Decoder for Table {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        guarded(|| {
            let group = self.source.metadata.row_group(chunk.tag);
            let mut columns = self.columns(chunk.tag)?;
            let runs = self.source.picks[chunk.tag].iter();
            let mut at = 0;
            for (start, len) in runs.flat_map(|run| {
                run.clone().step_by(BATCH).map(|start| (start, BATCH.min(run.end - start)))
            }) {
                self.watch.fail_if_cancelled()?;
                columns.iter_mut().flatten().try_for_each(|column| column.skip(start - at))?;
                at = start + len;
                columns.iter_mut().flatten().try_for_each(|column| column.read(len))?;
                for row in 0..len {
                    let cells = Cells { columns: &columns, row, native: self.native };
                    self.plan.push(&cells, Span::default(), None, self.wanted, records)?;
                }
            }
            self.watch.bytes.fetch_add(group.compressed_size() as u64, Ordering::Relaxed);
            Ok(())
        })
    }
}

struct Cells<'a> {
    columns: &'a [Option<Column>],
    row: usize,
    native: Option<Native>,
}

impl Cells<'_> {
    /// The column, and the places of this row's values in it.
    #[inline]
    fn cell(&self, column: usize) -> Option<(&Column, std::ops::Range<usize>)> {
        let column = self.columns.get(column)?.as_ref()?;
        Some((column, column.values_of(self.row))).filter(|(_, values)| !values.is_empty())
    }
}

impl Row for Cells<'_> {
    #[inline]
    fn plain_number(&self, column: usize) -> Option<f64> {
        self.value(column).0.number()
    }

    #[inline]
    fn value(&self, column: usize) -> (Value, Span) {
        let value = match self.cell(column) {
            Some((column, values)) if values.len() == 1 => column.value(values.start),
            Some(_) => Value::Bad("is a list; give a column with one number in each row".into()),
            None => Value::Missing,
        };
        (value, Span::default())
    }

    fn values(&self, column: usize) -> Vec<(Value, Span)> {
        let Some((column, values)) = self.cell(column) else { return Vec::new() };
        let is_several =
            values.len() > 4 && column.list_starts(self.row).skip(1).any(|starts| starts);
        if is_several {
            let why = "is a list of several boxes, where one is wanted";
            return vec![(Value::Bad(why.into()), Span::default())];
        }
        let values: Vec<_> = match column.bytes(values.start).filter(|_| values.len() == 1) {
            Some(text) => {
                split_numbers(text).into_iter().map(|part| Value::of_text(&text[part])).collect()
            }
            None => column
                .with_nulls(self.row)
                .take(9)
                .map(|at| at.map_or(Value::Missing, |at| column.value(at)))
                .collect(),
        };
        values.into_iter().map(|value| (value, Span::default())).collect()
    }

    fn has_points(&self, column: usize) -> bool {
        self.cell(column).is_some_and(|(cells, values)| match cells.bytes(values.start) {
            Some(text) => points::is_list(text, 3),
            None => {
                values.len() >= 6
                    && cells
                        .list_starts(self.row)
                        .eq(values.enumerate().map(|(nth, _)| nth % 2 == 0))
            }
        })
    }

    fn place_shown(&self, column: usize) -> Option<BoxColumns> {
        let (_, values) = self.cell(column)?;
        let is_shape = [4, 8].contains(&values.len()) || self.has_points(column);
        is_shape.then_some(BoxColumns::Packed(column, BoxFormat::Xyxy))
    }

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()> {
        let Some((cells, values)) = self.cell(column) else { return Ok(()) };
        match (self.native, cells.bytes(values.start)) {
            (Some(native), _) => native.trace(cells, self.cell(native.y), self.row, shape),
            (None, Some(binary @ [0 | 1, ..])) => wkb::read(binary, shape)?,
            (None, Some(list @ [b'[', ..])) => points::read(list, shape),
            (None, None) if self.has_points(column) => {
                shape.cover();
                shape.coordinates(values.map(|at| cells.value(at)));
            }
            (None, Some(text)) => wkt::read(text, shape)?,
            (None, None) => shape.reject(
                Code::NotANumber,
                "is neither WKB nor WKT; name another column as the geometry",
            ),
        }
        Ok(())
    }

    #[inline(always)]
    fn text(&self, column: usize, records: &mut Records) -> Text {
        self.cell(column).map_or(Text::default(), |(column, values)| {
            column.with_text(values.start, |text| records.store(text))
        })
    }

    fn key(&self, column: usize) -> u64 {
        self.cell(column).map_or(0, |(column, values)| column.with_text(values.start, key_of))
    }
}
