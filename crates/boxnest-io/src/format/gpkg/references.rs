//! What the other tables of a new database say about the rows that it does not have.

use rusqlite::Connection;

use super::{has_table, quoted, strings};
use crate::model::{Error, Result};

/// Deletes the metadata of the dropped rows, their links in the Related Tables extension, and the
/// photos and other media that only they had.
pub fn drop_references(new: &Connection, layer: &str) -> Result<()> {
    if has_table(new, "gpkg_metadata_reference")? {
        drop_metadata(new, layer)?;
    }
    if has_table(new, "gpkgext_relations")? {
        drop_links(new, layer, "base")?;
        drop_links(new, layer, "related")?;
        drop_media(new, layer)?;
    }
    Ok(())
}

fn drop_metadata(new: &Connection, layer: &str) -> Result<()> {
    let references = format!(
        "DELETE FROM main.gpkg_metadata_reference WHERE table_name = ? AND row_id_value NOT NULL \
         AND row_id_value NOT IN (SELECT _rowid_ FROM main.{})",
        quoted(layer)
    );
    if new.execute(&references, [layer])? > 0 && has_table(new, "gpkg_metadata")? {
        let texts = "DELETE FROM main.gpkg_metadata \
                     WHERE id IN (SELECT md_file_id FROM old.gpkg_metadata_reference) \
                     AND id NOT IN (SELECT md_file_id FROM main.gpkg_metadata_reference)";
        new.execute(texts, [])?;
    }
    Ok(())
}

/// Three columns of the relations that have the layer on this side.
fn relations(new: &Connection, layer: &str, columns: &str, side: &str) -> Result<Vec<[String; 3]>> {
    let query = format!(
        "SELECT {columns} FROM main.gpkgext_relations WHERE {side}_table_name = ? COLLATE NOCASE"
    );
    let mut statement = new.prepare(&query)?;
    let rows = statement.query_map([layer], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn drop_links(new: &Connection, layer: &str, side: &str) -> Result<()> {
    let columns = format!("mapping_table_name, {side}_primary_column, {side}_table_name");
    for [mapping, key, table] in relations(new, layer, &columns, side)? {
        let orphans = format!(
            "DELETE FROM main.{} WHERE {side}_id NOT IN (SELECT {} FROM main.{})",
            quoted(&mapping),
            quoted(&key),
            quoted(&table)
        );
        new.execute(&orphans, [])?;
        note_change(new, &mapping)?;
    }
    Ok(())
}

fn drop_media(new: &Connection, layer: &str) -> Result<()> {
    let columns = "related_table_name, related_primary_column, relation_name";
    for [table, key, kind] in relations(new, layer, columns, "base")? {
        if kind != "media" {
            continue;
        }
        // Other layers may show the same photos.
        let query =
            "SELECT mapping_table_name FROM main.gpkgext_relations WHERE related_table_name = ?";
        let mappings = strings(new, query, [&table])?;
        let linked = |schema: &str| {
            let ids =
                |mapping: &String| format!("SELECT related_id FROM {schema}.{}", quoted(mapping));
            mappings.iter().map(ids).collect::<Vec<_>>().join(" UNION ")
        };
        let key = quoted(&key);
        let orphans = format!(
            "DELETE FROM main.{} WHERE {key} IN ({}) AND {key} NOT IN ({})",
            quoted(&table),
            linked("old"),
            linked("main")
        );
        new.execute(&orphans, [])?;
        note_change(new, &table)?;
    }
    Ok(())
}

/// Rows of other tables are the user's data, so they are neither dropped nor left dangling.
pub fn refuse_orphans(new: &Connection, layer: &str) -> Result<()> {
    let children = "SELECT DISTINCT t.name FROM main.sqlite_master t, pragma_foreign_key_list(t.name, 'main') k \
                        WHERE t.type = 'table' AND k.\"table\" = ? COLLATE NOCASE";
    for child in strings(new, children, [layer])? {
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

/// Sets a table's time of change, and GDAL's count of its rows.
pub fn note_change(new: &Connection, table: &str) -> Result<()> {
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
