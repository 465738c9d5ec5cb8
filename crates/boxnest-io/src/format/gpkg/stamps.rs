//! The layer's table with the columns of `--mark`.

use rusqlite::types::Null;
use rusqlite::{Connection, Statement};

use super::{quoted, strings};
use crate::format::parcel::{Unpacker, put_bytes};
use crate::model::{Parcel, Result, STAMP_FIELDS, Stamp, StampValue, stamp_field};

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

// What stands before each value of a stamp in a parcel.
const NULL: u8 = 0;
const TEXT: u8 = 1;
const NUMBER: u8 = 2;

pub fn put(parcel: &mut Parcel, stamp: &Stamp) {
    for value in stamp.values() {
        match value {
            StampValue::Text(Some(text)) => {
                parcel.push(TEXT);
                put_bytes(parcel, text.as_bytes());
            }
            StampValue::Number(Some(number)) => {
                parcel.push(NUMBER);
                parcel.extend(number.to_ne_bytes());
            }
            StampValue::Text(None) | StampValue::Number(None) => parcel.push(NULL),
        }
    }
}

/// The statement that copies one row with its stamp.
pub fn copying(table: &str, columns: &[String]) -> String {
    let others = columns.iter().filter(|name| stamp_field(name.as_bytes()).is_none());
    let others = others.map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    let own = STAMP_FIELDS.map(|field| field.name).join(", ");
    let table = quoted(table);
    format!(
        "INSERT INTO main.{table} ({others}, {own}) SELECT {others}, ?, ?, ?, ?, ? FROM old.{table} WHERE _rowid_ = ?"
    )
}

/// Runs that statement, with the stamp that comes next in the parcel.
pub fn copy_row(copy: &mut Statement, key: i64, parcel: &mut Unpacker) -> Result<()> {
    for place in 1..=STAMP_FIELDS.len() {
        match parcel.array()? {
            [TEXT] => copy.raw_bind_parameter(place, &*String::from_utf8_lossy(parcel.bytes()?)),
            [NUMBER] => copy.raw_bind_parameter(place, f64::from_ne_bytes(parcel.array()?)),
            _ => copy.raw_bind_parameter(place, Null),
        }?;
    }
    copy.raw_bind_parameter(STAMP_FIELDS.len() + 1, key)?;
    copy.raw_execute()?;
    Ok(())
}
