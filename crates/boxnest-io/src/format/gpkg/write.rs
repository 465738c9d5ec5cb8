//! Builds a new database with all that the old one has, less the layer's other rows.

use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, params};

use super::references::{drop_references, note_change, refuse_orphans};
use super::rtree::{self, RtreeCell};
use super::{Layer, execute_for_all, has_table, key_of, quoted, stamps, strings, uri};
use crate::format::parcel::{Unpacker, parcels_of, put_bounds};
use crate::model::{
    Appender, Bounds, Changes, Chunk, Error, Parcel, Records, Result, Rewriter, Rewriting, Share,
    Stamp, is_box,
};
use crate::source::Stored;
use crate::value::{Needs, Request};

/// The output is thrown away if anything fails, so it needs no journal. What is deleted from it is
/// overwritten, so that it cannot be recovered.
const SETTINGS: &str = "PRAGMA main.journal_mode = OFF; PRAGMA main.synchronous = OFF; PRAGMA foreign_keys = OFF; \
    PRAGMA main.secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA ignore_check_constraints = ON; \
    PRAGMA main.cache_size = -8000; BEGIN";

/// Rows are copied once this many wait, since a statement takes a while to prepare.
const WAITING_ROWS: usize = 20_000;

struct GeoPackage {
    file: Stored,
    layer: Layer,
    needs: Needs,
}

pub fn rewriting(file: Stored, layer: Layer, request: &Request) -> Rewriting {
    Rewriting::Binary(Some(Box::new(Arc::new(GeoPackage { file, layer, needs: request.needs }))))
}

/// A parcel has the key of each row, its envelope, and any stamp. The rest is fetched by the key.
impl Rewriter for Arc<GeoPackage> {
    fn parcels(
        &self,
        chunk: &Chunk,
        records: &Records,
        lists: &[Vec<u32>],
        _: &[Changes],
        stamps: &[Stamp],
    ) -> Result<Vec<Parcel>> {
        parcels_of(lists, |index, parcel| {
            parcel.extend(key_of(records.spans[index], chunk));
            put_bounds(parcel, records.inners[index]);
            if let Some(stamp) = stamps.get(index) {
                stamps::put(parcel, stamp);
            }
            Ok(())
        })
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Appender>> {
        if self.layer.is_view {
            return Err(Error::new(
                "the layer is a view, which has no rows of its own; filter its table",
            ));
        }
        let new = Connection::open(path)?;
        new.execute("ATTACH ? AS old", [uri(&self.file.path)?])?;
        for setting in ["page_size", "application_id", "user_version"] {
            let value: i64 = new.pragma_query_value(Some("old"), setting, |row| row.get(0))?;
            new.pragma_update(Some("main"), setting, value)?;
        }
        new.execute_batch(SETTINGS)?;
        self.copy_tables(&new)?;
        let has_index = has_table(&new, &format!("{}_node", self.layer.index_name()))?;
        Ok(Box::new(NewGeoPackage {
            source: self.clone(),
            columns: columns_of(&new, &self.layer.table)?,
            new,
            waiting: Vec::new(),
            cells: (has_index && !self.needs.only_marks).then(Vec::new),
            without_box: Vec::new(),
        }))
    }
}

impl GeoPackage {
    /// Creates all tables, and fills all but the layer and its index.
    fn copy_tables(&self, new: &Connection) -> Result<()> {
        let tables = "FROM old.sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'";
        let [names, definitions] =
            ["name", "sql"].map(|column| strings(new, &format!("SELECT {column} {tables}"), []));
        let index =
            ["node", "rowid", "parent"].map(|part| format!("{}_{part}", self.layer.index_name()));
        for (name, mut definition) in names?.iter().zip(definitions?) {
            let is_layer = name.eq_ignore_ascii_case(&self.layer.table);
            if is_layer && self.needs.mark {
                definition = stamps::definition(&definition, name)?;
            }
            new.execute(&definition, [])?;
            let is_index = index.iter().any(|part| part.eq_ignore_ascii_case(name));
            if !is_layer && (!is_index || self.needs.only_marks) {
                new.execute(&copying(name, &columns_of(new, name)?), [])?;
            }
        }
        Ok(())
    }
}

struct NewGeoPackage {
    source: Arc<GeoPackage>,
    new: Connection,
    columns: Vec<String>,
    /// The keys of the rows that have yet to be copied.
    waiting: Vec<[i64; 1]>,
    /// The entries of the index, if one is to be built. The old one may have been stale.
    cells: Option<Vec<RtreeCell>>,
    without_box: Vec<i64>,
}

impl Appender for NewGeoPackage {
    fn append(&mut self, parcel: Parcel) -> Result<()> {
        let prepare =
            || self.new.prepare(&stamps::copying(&self.source.layer.table, &self.columns));
        let mut copy_marked = self.source.needs.mark.then(prepare).transpose()?;
        let mut parcel = Unpacker(&parcel);
        while !parcel.is_empty() {
            let key = i64::from_ne_bytes(parcel.array()?);
            let bounds = parcel.bounds()?;
            match &mut copy_marked {
                Some(copy) => stamps::copy_row(copy, key, &mut parcel)?,
                None => self.waiting.push([key]),
            }
            match &mut self.cells {
                Some(cells) if is_box(bounds) => cells.push(RtreeCell::new(key, bounds)),
                Some(_) => self.without_box.push(key),
                None => {}
            }
        }
        drop(copy_marked);
        if self.waiting.len() >= WAITING_ROWS { self.copy_waiting() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>, share: &Share) -> Result<()> {
        self.copy_waiting()?;
        if let Some(cells) = self.cells.take() {
            self.build_index(cells)?;
        }
        let new = self.new;
        let table = &self.source.layer.table;
        if has_table(&new, "sqlite_sequence")? {
            new.execute_batch("DELETE FROM main.sqlite_sequence; INSERT INTO main.sqlite_sequence SELECT * FROM old.sqlite_sequence")?;
        }
        if !self.source.needs.only_marks {
            drop_references(&new, table)?;
            set_extent(&new, table, share.extent)?;
        }
        note_change(&new, table)?;
        let indexes = "SELECT sql FROM old.sqlite_master WHERE type = 'index' AND sql NOT NULL";
        for index in strings(&new, indexes, [])? {
            new.execute(&index, [])?;
        }
        refuse_orphans(&new, table)?;
        // Triggers, views and virtual tables have no pages, and may need functions that only a GIS has.
        new.execute_batch(
            "PRAGMA writable_schema = ON; \
             INSERT INTO main.sqlite_master SELECT * FROM old.sqlite_master WHERE coalesce(rootpage, 0) = 0; COMMIT",
        )?;
        new.close().map_err(|(_, error)| error.into())
    }
}

impl NewGeoPackage {
    fn copy_waiting(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let copy = copying(&self.source.layer.table, &self.columns);
        let sql = |rows: &str| format!("{copy} WHERE _rowid_ IN (VALUES {rows})");
        execute_for_all(&self.new, sql, self.waiting.drain(..))
    }

    fn build_index(&self, mut cells: Vec<RtreeCell>) -> Result<()> {
        let index = self.source.layer.index_name();
        let nodes = quoted(&format!("{index}_node"));
        let size = format!("SELECT length(data) FROM old.{nodes} LIMIT 1");
        let node_bytes: u32 = self.new.query_row(&size, [], |row| row.get(0))?;
        // A curve has no envelope here, but the program that wrote it knew one.
        let old_entry =
            format!("SELECT minx, miny, maxx, maxy FROM old.{} WHERE id = ?", quoted(&index));
        if !self.without_box.is_empty() {
            let mut old_entry = self.new.prepare(&old_entry)?;
            for &key in &self.without_box {
                let found = old_entry.query_row([key], |row| <(_, _, _, _)>::try_from(row));
                cells.extend(found.optional()?.map(|bounds| RtreeCell::new(key, bounds.into())));
            }
        }
        rtree::fill(&self.new, &index, node_bytes as usize, cells)
    }
}

fn set_extent(new: &Connection, table: &str, extent: Option<Bounds>) -> Result<()> {
    let [min_x, min_y, max_x, max_y] = extent.map_or([None; 4], |extent| extent.map(Some));
    let update = "UPDATE main.gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ? WHERE table_name = ? COLLATE NOCASE";
    new.execute(update, params![min_x, min_y, max_x, max_y, table])?;
    Ok(())
}

fn columns_of(new: &Connection, table: &str) -> Result<Vec<String>> {
    strings(new, "SELECT name FROM pragma_table_info(?, 'main')", [table])
}

/// The statement that copies all rows of a table.
fn copying(table: &str, columns: &[String]) -> String {
    let table = quoted(table);
    let columns = columns.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    format!("INSERT INTO main.{table} ({columns}) SELECT {columns} FROM old.{table}")
}
