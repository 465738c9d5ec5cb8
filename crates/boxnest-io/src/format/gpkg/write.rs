//! Builds a new database with all that the old one has, less the layer's other rows.

use std::path::Path;
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, OptionalExtension, params};

use super::rtree::{self, RtreeCell};
use super::stamps;
use super::{Layer, bytes, execute_for_all, has_table, quoted, strings, trace, uri};
use crate::model::{Bounds, Error, Result, Rewriter, Selection, lock};
use crate::source::Stored;

/// The output is thrown away if anything fails, so it needs no journal.
const SETTINGS: &str = "PRAGMA main.journal_mode = OFF; PRAGMA main.synchronous = OFF; PRAGMA foreign_keys = OFF; \
    PRAGMA trusted_schema = OFF; PRAGMA ignore_check_constraints = ON; PRAGMA main.cache_size = -8000; BEGIN";

pub struct GeoPackage {
    pub file: Stored,
    pub layer: Layer,
    /// The key of each record.
    pub keys: Arc<Mutex<Vec<i64>>>,
}

impl Rewriter for GeoPackage {
    fn write(&self, selection: &Selection, target: &Path) -> Result<()> {
        if self.layer.is_view {
            return Err(Error::new(
                "the layer is a view, which has no rows of its own; filter its table",
            ));
        }
        let new = Connection::open(target)?;
        new.execute("ATTACH ? AS old", [uri(&self.file.path)?])?;
        for setting in ["page_size", "application_id", "user_version"] {
            let value: i64 = new.pragma_query_value(Some("old"), setting, |row| row.get(0))?;
            new.pragma_update(Some("main"), setting, value)?;
        }
        new.execute_batch(SETTINGS)?;
        self.copy_tables(&new, selection)?;
        if !selection.only_marks() {
            self.build_index(&new)?;
            self.drop_references(&new)?;
            self.update_catalogue(&new, selection)?;
        }
        for index in strings(
            &new,
            "SELECT sql FROM old.sqlite_master WHERE type = 'index' AND sql NOT NULL",
            [],
        )? {
            new.execute(&index, [])?;
        }
        self.refuse_orphans(&new)?;
        // Triggers, views and virtual tables have no pages, and may need functions that only a GIS has.
        new.execute_batch(
            "PRAGMA writable_schema = ON; \
             INSERT INTO main.sqlite_master SELECT * FROM old.sqlite_master WHERE coalesce(rootpage, 0) = 0; COMMIT",
        )?;
        new.close().map_err(|(_, error)| error.into())
    }

    fn sidecars(&self) -> &'static [&'static str] {
        &["gpkg-wal", "gpkg-shm", "gpkg-journal"]
    }
}

impl GeoPackage {
    fn copy_tables(&self, new: &Connection, selection: &Selection) -> Result<()> {
        let tables = "FROM old.sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'";
        let [names, definitions] =
            ["name", "sql"].map(|column| strings(new, &format!("SELECT {column} {tables}"), []));
        let rebuilt =
            ["node", "rowid", "parent"].map(|part| format!("{}_{part}", self.layer.index_name()));
        for (name, definition) in names?.iter().zip(definitions?) {
            if name.eq_ignore_ascii_case(&self.layer.table) {
                self.copy_layer(new, &definition, selection)?;
                continue;
            }
            new.execute(&definition, [])?;
            if selection.only_marks() || !rebuilt.iter().any(|part| part.eq_ignore_ascii_case(name))
            {
                new.execute(&copying(name, &columns_of(new, name)?), [])?;
            }
        }
        if has_table(new, "sqlite_sequence")? {
            new.execute_batch("DELETE FROM main.sqlite_sequence; INSERT INTO main.sqlite_sequence SELECT * FROM old.sqlite_sequence")?;
        }
        Ok(())
    }

    fn copy_layer(&self, new: &Connection, definition: &str, selection: &Selection) -> Result<()> {
        let table = &self.layer.table;
        let keys = lock(&self.keys);
        let kept = keys.iter().zip(&selection.rows).filter(|row| *row.1).map(|(&key, _)| key);
        if let Some(stamps) = &selection.stamps {
            new.execute(&stamps::definition(definition, table)?, [])?;
            return stamps::copy_rows(new, table, &columns_of(new, table)?, kept.zip(stamps));
        }
        new.execute(definition, [])?;
        let copy = copying(table, &columns_of(new, table)?);
        execute_for_all(
            new,
            |rows| format!("{copy} WHERE _rowid_ IN (VALUES {rows})"),
            kept.map(|key| [key]),
        )
    }

    /// From the geometries, since the old index may have been stale.
    fn build_index(&self, new: &Connection) -> Result<()> {
        let Layer { table, geometry, .. } = &self.layer;
        let index = self.layer.index_name();
        let nodes = format!("{index}_node");
        if !has_table(new, &nodes)? {
            return Ok(());
        }
        let node_bytes: u32 = new.query_row(
            &format!("SELECT length(data) FROM old.{} LIMIT 1", quoted(&nodes)),
            [],
            |row| row.get(0),
        )?;
        let mut indexed = new.prepare(&format!(
            "SELECT minx, miny, maxx, maxy FROM old.{} WHERE id = ?",
            quoted(&index)
        ))?;
        let mut select = new.prepare(&format!(
            "SELECT _rowid_, {} FROM main.{}",
            quoted(geometry),
            quoted(table)
        ))?;
        let mut rows = select.query([])?;
        let mut cells = Vec::new();
        while let Some(row) = rows.next()? {
            let key = row.get(0)?;
            let envelope = match trace(bytes(row.get_ref(1)?), false)?.envelope() {
                Ok(envelope) => envelope,
                // A curve has no envelope here, but the program that wrote it knew one.
                Err(_) => indexed
                    .query_row([key], |row| <(_, _, _, _)>::try_from(row))
                    .optional()?
                    .map(Bounds::from),
            };
            cells.extend(envelope.map(|bounds| RtreeCell::new(key, bounds)));
        }
        rtree::fill(new, &index, node_bytes as usize, cells)
    }

    /// The metadata of dropped rows, and their links in the Related Tables extension.
    fn drop_references(&self, new: &Connection) -> Result<()> {
        let name = &self.layer.table;
        let table = quoted(&self.layer.table);
        if has_table(new, "gpkg_metadata_reference")? {
            let orphans = format!(
                "DELETE FROM main.gpkg_metadata_reference WHERE table_name = ? AND row_id_value NOT NULL \
                 AND row_id_value NOT IN (SELECT _rowid_ FROM main.{table})"
            );
            new.execute(&orphans, [name])?;
        }
        for side in ["base", "related"]
            .iter()
            .filter(|_| has_table(new, "gpkgext_relations").unwrap_or(false))
        {
            let relations =
                format!("FROM main.gpkgext_relations WHERE {side}_table_name = ? COLLATE NOCASE");
            let [mappings, keys] = ["mapping_table_name".into(), format!("{side}_primary_column")]
                .map(|column: String| {
                    strings(new, &format!("SELECT {column} {relations}"), [name])
                });
            for (mapping, key) in mappings?.iter().zip(keys?) {
                let orphans = format!(
                    "DELETE FROM main.{} WHERE {side}_id NOT IN (SELECT {} FROM main.{table})",
                    quoted(mapping),
                    quoted(&key)
                );
                new.execute(&orphans, [])?;
                note_change(new, mapping)?;
            }
        }
        Ok(())
    }

    /// Rows of other tables are the user's data, so they are neither dropped nor left dangling.
    fn refuse_orphans(&self, new: &Connection) -> Result<()> {
        let children = "SELECT DISTINCT t.name FROM main.sqlite_master t, pragma_foreign_key_list(t.name, 'main') k \
                        WHERE t.type = 'table' AND k.\"table\" = ? COLLATE NOCASE";
        for child in strings(new, children, [&self.layer.table])? {
            let orphans = |schema: &str| {
                let mut check =
                    new.prepare(&format!("PRAGMA {schema}.foreign_key_check({})", quoted(&child)))?;
                Ok::<_, Error>(check.query_map([], |_| Ok(()))?.count())
            };
            if orphans("main")? > orphans("old")? {
                return Err(Error::new(format!(
                    "rows of the table {} refer to features that would be dropped; export the layer on its own, and filter that",
                    quoted(&child)
                )));
            }
        }
        Ok(())
    }

    fn update_catalogue(&self, new: &Connection, selection: &Selection) -> Result<()> {
        let [min_x, min_y, max_x, max_y] =
            selection.extent.map_or([None; 4], |extent| extent.map(Some));
        let extent = "UPDATE main.gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ? WHERE table_name = ? COLLATE NOCASE";
        new.execute(extent, params![min_x, min_y, max_x, max_y, self.layer.table])?;
        note_change(new, &self.layer.table)
    }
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

/// Sets a table's time of change, and GDAL's count of its rows.
fn note_change(new: &Connection, table: &str) -> Result<()> {
    let its_row = "WHERE table_name = ? COLLATE NOCASE";
    new.execute(&format!("UPDATE main.gpkg_contents SET last_change = strftime('%Y-%m-%dT%H:%M:%fZ', 'now') {its_row}"), [table])?;
    if has_table(new, "gpkg_ogr_contents")? {
        let count = format!("(SELECT count(*) FROM main.{})", quoted(table));
        new.execute(
            &format!("UPDATE main.gpkg_ogr_contents SET feature_count = {count} {its_row}"),
            [table],
        )?;
    }
    Ok(())
}
