//! GeoParquet, and plain Parquet as a table. A chunk is a row group, of which only the columns that
//! a run needs are read.

mod arrow;
mod categories;
mod cells;
mod column;
mod geo;
mod items;
mod layout;
mod lists;
mod pandas;
mod picked;
mod rows;
mod shared;
mod stamps;
mod statistics;
mod table;
mod tailor;
mod write;

use std::fs::File;
use std::sync::Arc;

use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::schema::types::ColumnDescPtr;

use super::binary::{damaged, guarded};
use crate::decode::table::plan::{Plan, Rivals};
use crate::format::interface::Format;
use crate::model::{Chunk, Cutter, Error, FileInfo, Offer, Reader, Result, Rewriting, Unchecked};
use crate::source::{Input, Stored};
use crate::value::{Against, Request};
use geo::Geo;
use items::Source;
use lists::Lists;
use table::ParquetTable;

pub const FORMAT: Format = Format {
    name: "parquet",
    can_be_marked: true,
    extensions: &["parquet", "geoparquet", "parq", "pq"],
    claims: |probe| probe.extension.ends_with("parquet") || probe.head.starts_with(b"PAR1\x15"),
    open: |input, request| guarded(|| open(input, request)),
    is_binary: true,
    options: &["--columns", "--geometry", "--box-format", "--id", "--parts"],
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
    /// This is set if each row has a list of boxes.
    lists: Option<Lists>,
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
    let lists =
        if geo.is_none() { Lists::find(&opened.0, &metadata, &names, request)? } else { None };
    let (mut plan, sources) = match &lists {
        Some(lists) => items::plan(lists, &names, request)?,
        None => {
            let sources = (0..names.len()).map(Source::Row).collect();
            (Plan::new(names, &request.with(|read| read.geometry = geometry))?, sources)
        }
    };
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
            plan.rivals
                .watched
                .retain(|&column| is_list_of_numbers(&columns[sources[column].column()]));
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

    let source = Arc::new(ParquetFile { file, metadata, geometry, picks, lists });
    let stored = covering.filter(|_| request.against == Against::StoredBbox);
    let mut table =
        ParquetTable { source: source.clone(), plan, sources, native, request: request.clone() };
    table.learn_from_first_rows()?;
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
    info.offers.retain(|&offer| offer != Offer::Clipping || table.storage().is_some());
    match &table.source.lists {
        Some(lists) => info.beside = Some(lists.beside.clone()),
        None => info.offers.push(Offer::Marking),
    }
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
