//! The layer's table with the columns of `--mark`.

use rusqlite::Connection;
use rusqlite::types::Value;

use super::{quoted, strings};
use crate::model::{Result, STAMP_FIELDS, Stamp, StampValue, stamp_field};

/// The statement that creates the table with those columns. SQLite works it out, on an empty table.
pub fn definition(old: &str, table: &str) -> Result<String> {
    let trial = Connection::open_in_memory()?;
    trial.execute(old, [])?;
    for field in STAMP_FIELDS {
        let kind = if field.is_number { "REAL" } else { "TEXT" };
        let query = "SELECT type || iif(\"notnull\", ' NOT NULL', '') FROM pragma_table_info(?) WHERE name = ? COLLATE NOCASE";
        let change =
            |change: String| trial.execute(&format!("ALTER TABLE {} {change}", quoted(table)), []);
        match strings(&trial, query, [table, field.name])?.first() {
            Some(known) if known.eq_ignore_ascii_case(kind) => continue,
            Some(_) => change(format!("DROP COLUMN {}", field.name))?,
            None => 0,
        };
        change(format!("ADD COLUMN {} {kind}", quoted(field.name)))?;
    }
    Ok(trial.query_row(
        "SELECT sql FROM sqlite_master WHERE name = ? COLLATE NOCASE",
        [table],
        |row| row.get(0),
    )?)
}

/// Copies the rows that have these keys, each with its stamp.
pub fn copy_rows<'a>(
    new: &Connection,
    table: &str,
    columns: &[String],
    rows: impl Iterator<Item = (i64, &'a Stamp)>,
) -> Result<()> {
    let others = columns.iter().filter(|name| stamp_field(name.as_bytes()).is_none());
    let others = others.map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    let own = STAMP_FIELDS.map(|field| field.name).join(", ");
    let table = quoted(table);
    let mut copy = new.prepare(&format!("INSERT INTO main.{table} ({others}, {own}) SELECT {others}, ?, ?, ?, ?, ? FROM old.{table} WHERE _rowid_ = ?"))?;
    for (key, stamp) in rows {
        let values = stamp.values().map(|value| match value {
            StampValue::Text(text) => Value::from(text.map(String::from)),
            StampValue::Number(number) => Value::from(number),
        });
        copy.execute(rusqlite::params_from_iter(values.into_iter().chain([key.into()])))?;
    }
    Ok(())
}
