//! GeoParquet, and plain Parquet as a table. A chunk is a row group or a part of one, of which only the
//! columns that a run needs are read.

mod arrow;
mod categories;
mod cells;
mod column;
mod geo;
mod items;
mod layout;
mod lists;
mod nesting;
mod pages;
mod pandas;
mod picked;
mod rows;
mod shared;
mod stamps;
mod statistics;
mod stretches;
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
use pages::{Foreknown, RecentPages};
use stretches::Stretch;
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
    /// A chunk's tag is the place of its stretch here.
    stretches: Vec<Stretch>,
    /// This is set if each row has a list of boxes.
    lists: Option<Lists>,
    /// This is set if pages of those lists will be read more than once.
    recent_pages: Option<Arc<RecentPages>>,
}

impl ParquetFile {
    fn pages_of(&self, group: usize, column: usize) -> Foreknown<'_> {
        let is_list =
            self.metadata.row_group(group).column(column).column_descr().max_rep_level() > 0;
        Foreknown {
            places: stretches::page_places(&self.metadata, group, column),
            recent: self.recent_pages.as_ref().filter(|_| is_list),
        }
    }
}

/// A column's path, without the levels that only spell a list.
fn name(column: &ColumnDescPtr) -> String {
    let is_wrapper = |part: &str| column.max_rep_level() > 0 && nesting::WRAPPERS.contains(&part);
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
    let mut metadata = ParquetMetaDataReader::new().parse_and_finish(&opened)?;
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
    let mut stretches = stretches::whole_groups(picks);
    if let Some(lists) = &lists {
        metadata = stretches::with_page_places(metadata, &opened);
        let cut = |whole| stretches::cut_at_pages(whole, &metadata, lists.columns[0].number);
        stretches = stretches.into_iter().flat_map(cut).collect();
    }
    let Geo { name: geometry, native, crs, covering, .. } = geo.unwrap_or_default();

    let reads_pages_again = request.needs.rewrite || metadata.page_index().is_some();
    let recent_pages = (lists.is_some() && reads_pages_again).then(Arc::default);
    let source = Arc::new(ParquetFile { file, metadata, geometry, stretches, lists, recent_pages });
    let stored = covering.filter(|_| request.against == Against::StoredBbox);
    let mut table =
        ParquetTable { source: source.clone(), plan, sources, native, request: request.clone() };
    table.learn_from_first_rows()?;
    table.plan.frame = table.plan.frame.or(stored);
    let cutter = Box::new(Groups {
        source: source.clone(),
        next: 0,
        rows_before: skipped.map(|_| rows_before_each_group(&source.metadata)),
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

fn rows_before_each_group(metadata: &ParquetMetaData) -> Vec<usize> {
    let sizes = metadata.row_groups().iter().map(|group| group.num_rows() as usize);
    let add = |sum: &mut usize, rows| Some(std::mem::replace(sum, sum.saturating_add(rows)));
    sizes.scan(0, add).collect()
}

struct Groups {
    source: Arc<ParquetFile>,
    next: usize,
    /// This is set if some rows go unread, so that the others must be numbered.
    rows_before: Option<Vec<usize>>,
}

impl Cutter for Groups {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let Some(Stretch { group, runs }) = self.source.stretches.get(self.next) else {
            return Ok(false);
        };
        if let Some(rows_before) = &self.rows_before {
            let rows = runs.iter().cloned().flatten();
            chunk.numbers.extend(rows.map(|row| (rows_before[*group] + row + 1) as u64));
        }
        chunk.tag = self.next;
        self.next += 1;
        Ok(true)
    }
}
