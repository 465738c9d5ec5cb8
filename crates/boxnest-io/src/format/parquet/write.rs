//! Writes the selected rows under the same schema, compression and metadata, with a new extent.
//!
//! Values are copied with their levels, so no type needs to be understood.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use serde_json::Value as Json;

use super::column::{self, BATCH, Levels};
use super::{ParquetFile, arrow};
use crate::format::binary::{damaged, guarded};
use crate::model::{Bounds, Result, Rewriter, Selection};

impl Rewriter for Arc<ParquetFile> {
    fn write(&self, selection: &Selection, target: &Path) -> Result<()> {
        guarded(|| self.write_groups(selection, target))
    }
}

impl ParquetFile {
    fn write_groups(&self, selection: &Selection, target: &Path) -> Result<()> {
        let (file, groups) = (Arc::new(File::open(&self.file.path)?), self.metadata.row_groups());
        let mut properties =
            WriterProperties::builder().set_key_value_metadata(self.new_metadata(selection.extent));
        for column in groups.iter().take(1).flat_map(|group| group.columns()) {
            properties = properties
                .set_column_compression(column.column_path().clone(), column.compression());
        }
        let schema = self.metadata.file_metadata().schema_descr().root_schema_ptr();
        let mut writer =
            SerializedFileWriter::new(File::create(target)?, schema, Arc::new(properties.build()))?;
        let mut rest = &selection.rows[..];
        for group in groups {
            let rows = rest
                .split_off(..group.num_rows() as usize)
                .ok_or_else(|| damaged("it changed while it was read"))?;
            if !rows.contains(&true) {
                continue;
            }
            let (mut new_group, mut number) = (writer.next_row_group()?, 0);
            while let Some(mut to) = new_group.next_column()? {
                match column::reader(&file, group, number)? {
                    ColumnReader::BoolColumnReader(from) => copy(from, &mut to, rows),
                    ColumnReader::Int32ColumnReader(from) => copy(from, &mut to, rows),
                    ColumnReader::Int64ColumnReader(from) => copy(from, &mut to, rows),
                    ColumnReader::Int96ColumnReader(from) => copy(from, &mut to, rows),
                    ColumnReader::FloatColumnReader(from) => copy(from, &mut to, rows),
                    ColumnReader::DoubleColumnReader(from) => copy(from, &mut to, rows),
                    ColumnReader::ByteArrayColumnReader(from) => copy(from, &mut to, rows),
                    ColumnReader::FixedLenByteArrayColumnReader(from) => copy(from, &mut to, rows),
                }?;
                to.close()?;
                number += 1;
            }
            new_group.close()?;
        }
        Ok(writer.close().map(drop)?)
    }

    fn new_metadata(&self, extent: Option<Bounds>) -> Option<Vec<KeyValue>> {
        let mut entries = self.metadata.file_metadata().key_value_metadata()?.clone();
        let Some(old) =
            entries.iter().find(|entry| entry.key == "geo").and_then(|entry| entry.value.clone())
        else {
            return Some(entries);
        };
        let changed = |key: &str| self.with_extent(&old, extent).filter(|_| key == "geo");
        for entry in &mut entries {
            let new = match (&entry.key[..], &entry.value) {
                ("ARROW:schema", Some(schema)) => arrow::rewrite(schema, changed),
                (key, _) => changed(key),
            };
            entry.value = new.or(entry.value.take());
        }
        Some(entries)
    }

    /// The extents of other geometry columns are not known, and are left out.
    fn with_extent(&self, geo: &str, extent: Option<Bounds>) -> Option<String> {
        let mut geo: Json = serde_json::from_str(geo).ok()?;
        for (name, about) in geo.get_mut("columns")?.as_object_mut()? {
            let about = about.as_object_mut()?;
            if let (Some(_), Some(extent), true) =
                (about.remove("bbox"), extent, Some(name) == self.geometry.as_ref())
            {
                about.insert("bbox".into(), extent.to_vec().into());
            }
        }
        Some(geo.to_string())
    }
}

fn copy<T: DataType>(
    mut from: ColumnReaderImpl<T>,
    to: &mut SerializedColumnWriter,
    rows: &[bool],
) -> Result<()> {
    let to = to.typed::<T>();
    let (about, mut levels, mut values) =
        (to.get_descriptor().clone(), Levels::default(), Vec::new());
    for rows in rows.chunks(BATCH) {
        levels.read(&mut from, &about, rows.len(), &mut values)?;
        let (mut definitions, mut repetitions, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for (row, _) in levels.starts.windows(2).zip(rows).filter(|(_, is_selected)| **is_selected)
        {
            definitions.extend_from_slice(
                levels.definitions.get(row[0][0]..row[1][0]).unwrap_or_default(),
            );
            repetitions.extend_from_slice(
                levels.repetitions.get(row[0][0]..row[1][0]).unwrap_or_default(),
            );
            kept.extend_from_slice(&values[row[0][1]..row[1][1]]);
        }
        let definitions = (about.max_def_level() > 0).then_some(&definitions[..]);
        to.write_batch(
            &kept,
            definitions,
            (about.max_rep_level() > 0).then_some(&repetitions[..]),
        )?;
    }
    Ok(())
}
