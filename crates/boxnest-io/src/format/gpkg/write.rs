//! Copies the whole database, and deletes the layer's other rows from the copy.

use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, params};

use super::{Layer, bytes, connect, has_table, quoted, strings, trace};
use crate::model::{Error, Result, Rewriter, Selection};
use crate::source::Stored;

pub struct GeoPackage {
    pub file: Stored,
    pub layer: Layer,
}

impl Rewriter for GeoPackage {
    fn write(&self, selection: &Selection, target: &Path) -> Result<()> {
        if self.layer.is_view {
            return Err(Error::new(
                "the layer is a view, which has no rows of its own; filter its table",
            ));
        }
        // The copy is thrown away if anything fails, so it needs no journal.
        const SETTINGS: &str = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; \
                                PRAGMA trusted_schema = OFF; PRAGMA cache_size = -16000;";
        let (source, mut copy) = (connect(&self.file.path)?, Connection::open(target)?);
        copy.execute_batch(SETTINGS)?;
        if Backup::new(&source, &mut copy)?.step(-1)? != StepResult::Done {
            return Err(Error::new(
                "another program is writing to the input; try again when it has ended",
            ));
        }
        drop(copy);
        let copy = Connection::open(target)?;
        copy.execute_batch(&format!("{SETTINGS} BEGIN"))?;

        // Triggers could reach into other layers, and those of the index are slow.
        let triggers = "FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE";
        let [names, definitions] = ["name", "sql"].map(|column| {
            strings(&copy, &format!("SELECT {column} {triggers}"), [&self.layer.table])
        });
        names?.iter().try_for_each(|name| {
            copy.execute(&format!("DROP TRIGGER {}", quoted(name)), []).map(drop)
        })?;
        self.delete_rows(&source, &copy, selection)?;
        self.rebuild_index(&copy)?;
        self.update_catalogue(&copy, selection)?;
        definitions?.iter().try_for_each(|definition| copy.execute(definition, []).map(drop))?;
        // Without this, dropped rows could still be read in the file's free pages.
        copy.execute_batch("COMMIT; VACUUM")?;
        copy.close().map_err(|(_, error)| error.into())
    }

    fn sidecars(&self) -> &'static [&'static str] {
        &["gpkg-wal", "gpkg-shm", "gpkg-journal"]
    }
}

impl GeoPackage {
    fn delete_rows(
        &self,
        source: &Connection,
        copy: &Connection,
        selection: &Selection,
    ) -> Result<()> {
        let table = quoted(&self.layer.table);
        let mut keys = source.prepare(&format!("SELECT _rowid_ FROM {table} ORDER BY _rowid_"))?;
        let mut delete = copy.prepare(&format!("DELETE FROM {table} WHERE _rowid_ = ?"))?;
        for (key, is_selected) in
            keys.query_map([], |row| row.get::<_, i64>(0))?.zip(&selection.rows)
        {
            if !is_selected {
                delete.execute([key?])?;
            }
        }
        Ok(())
    }

    /// From the geometries, since the old index may have been stale.
    fn rebuild_index(&self, copy: &Connection) -> Result<()> {
        let Layer { table, geometry, .. } = &self.layer;
        let index = format!("rtree_{table}_{geometry}");
        let definition =
            strings(copy, "SELECT sql FROM sqlite_master WHERE name = ? COLLATE NOCASE", [&index])?;
        let Some(definition) = definition.first() else { return Ok(()) };
        copy.execute(&format!("DROP TABLE {}", quoted(&index)), [])?;
        copy.execute(definition, [])?;
        let mut insert =
            copy.prepare(&format!("INSERT INTO {} VALUES (?, ?, ?, ?, ?)", quoted(&index)))?;
        let mut select =
            copy.prepare(&format!("SELECT _rowid_, {} FROM {}", quoted(geometry), quoted(table)))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            if let Ok(Some([min_x, min_y, max_x, max_y])) =
                trace(bytes(row.get_ref(1)?), false)?.envelope()
            {
                insert.execute(params![row.get::<_, i64>(0)?, min_x, max_x, min_y, max_y])?;
            }
        }
        Ok(())
    }

    fn update_catalogue(&self, copy: &Connection, selection: &Selection) -> Result<()> {
        let (name, table) = (&self.layer.table, quoted(&self.layer.table));
        let [min_x, min_y, max_x, max_y] =
            selection.extent.map_or([None; 4], |extent| extent.map(Some));
        let extent = "UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ? WHERE table_name = ? COLLATE NOCASE";
        copy.execute(extent, params![min_x, min_y, max_x, max_y, name])?;
        if has_table(copy, "gpkg_ogr_contents")? {
            let count = format!(
                "UPDATE gpkg_ogr_contents SET feature_count = (SELECT count(*) FROM {table}) WHERE table_name = ? COLLATE NOCASE"
            );
            copy.execute(&count, [name])?;
        }
        if has_table(copy, "gpkg_metadata_reference")? {
            let orphans = format!(
                "DELETE FROM gpkg_metadata_reference WHERE table_name = ? AND row_id_value NOT NULL \
                 AND row_id_value NOT IN (SELECT _rowid_ FROM {table})"
            );
            copy.execute(&orphans, [name])?;
        }
        Ok(())
    }
}
