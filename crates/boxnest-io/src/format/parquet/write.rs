//! Writes the selected rows under the same schema, compression and metadata, with a new extent.
//!
//! Values are copied with their levels, so no type needs to be understood.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Repetition, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{DataType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use serde_json::Value as Json;

use super::column::{self, BATCH, Levels};
use super::geo::value_of;
use super::pandas::RangeIndex;
use super::{ParquetFile, arrow, categories, stamps, statistics};
use crate::format::binary::{damaged, guarded};
use crate::model::{Bounds, Result, Rewriter, STAMP_FIELDS, Selection, stamp_field};

const ARROW: &str = "ARROW:schema";

impl Rewriter for Arc<ParquetFile> {
    fn write(&self, selection: &Selection, target: &Path) -> Result<()> {
        guarded(|| self.write_groups(selection, target))
    }
}

impl ParquetFile {
    fn write_groups(&self, selection: &Selection, target: &Path) -> Result<()> {
        let file = Arc::new(File::open(&self.file.path)?);
        let about = self.metadata.file_metadata();
        let is_taken =
            |name: &str| about.schema().get_fields().iter().any(|field| field.name() == name);
        let index = value_of(&self.metadata, "pandas")
            .filter(|_| !selection.only_marks())
            .and_then(|pandas| RangeIndex::find(pandas, about.num_rows(), is_taken));
        let dictionaries =
            value_of(&self.metadata, ARROW).and_then(arrow::dictionaries).unwrap_or_default();
        let mut writer = self.writer(target, selection, index.as_ref())?;
        let mut stamps = selection.stamps.as_deref();
        let mut start = 0;
        let mut selected = &selection.rows[..];
        for (group, runs) in self.metadata.row_groups().iter().zip(&self.picks) {
            let numbers = start..start + group.num_rows() as usize;
            start = numbers.end;
            let mut rows = vec![false; runs.last().map_or(0, |run| run.end)];
            for run in runs {
                let read = selected
                    .split_off(..run.len())
                    .ok_or_else(|| damaged("it changed while it was read"))?;
                rows[run.clone()].copy_from_slice(read);
            }
            let Some(last) = rows.iter().rposition(|&is_selected| is_selected) else { continue };
            let rows = &rows[..=last];
            let mut new_group = writer.next_row_group()?;
            for (number, chunk) in group.columns().iter().enumerate() {
                if chunk
                    .column_path()
                    .parts()
                    .first()
                    .is_some_and(|name| is_replaced(name, selection))
                {
                    continue;
                }
                let is_categorical =
                    matches!(chunk.column_path().parts(), [name] if dictionaries.contains(name));
                if is_categorical
                    && chunk.column_type() == Physical::BYTE_ARRAY
                    && chunk.column_descr().max_rep_level() == 0
                {
                    categories::copy(&file, group, number, rows, &mut new_group)?;
                } else if let Some(to) = new_group.next_column()? {
                    copy_any(column::reader(&file, group, number)?, to, rows)?;
                }
            }
            if let Some(index) = &index
                && let Some(mut to) = new_group.next_column()?
            {
                let labels = numbers
                    .zip(rows)
                    .filter(|(_, is_kept)| **is_kept)
                    .map(|(row, _)| index.label(row));
                to.typed::<Int64Type>().write_batch(&labels.collect::<Vec<_>>(), None, None)?;
                to.close()?;
            }
            if let Some(stamps) = &mut stamps {
                let own = stamps.split_off(..rows.iter().filter(|&&is_kept| is_kept).count());
                stamps::write(own.unwrap_or_default(), &mut new_group)?;
            }
            new_group.close()?;
        }
        Ok(writer.close().map(drop)?)
    }

    fn writer(
        &self,
        target: &Path,
        selection: &Selection,
        index: Option<&RangeIndex>,
    ) -> Result<SerializedFileWriter<File>> {
        statistics::turn_on();
        let groups = self.metadata.row_groups();
        // Rows that were in order still are.
        let order = groups
            .first()
            .and_then(|group| group.sorting_columns())
            .filter(|&order| groups.iter().all(|group| group.sorting_columns() == Some(order)));
        // The order names columns by their places, which change from the first that is replaced.
        let columns = self.metadata.file_metadata().schema_descr().columns();
        let unmoved =
            columns.iter().take_while(|column| !is_replaced(column.name(), selection)).count();
        let order = order.filter(|order| order.iter().all(|by| (by.column_idx as usize) < unmoved));
        let mut properties = WriterProperties::builder()
            .set_key_value_metadata(self.new_metadata(selection, index))
            .set_sorting_columns(order.cloned());
        for column in groups.iter().take(1).flat_map(|group| group.columns()) {
            // This sets it for the index, which the input has no column for.
            properties = properties.set_compression(column.compression());
            properties = properties
                .set_column_compression(column.column_path().clone(), column.compression());
        }
        let schema = self.metadata.file_metadata().schema();
        let mut fields = schema.get_fields().to_vec();
        fields.retain(|field| !is_replaced(field.name(), selection));
        if let Some(index) = index {
            let field = Type::primitive_type_builder(&index.column, Physical::INT64);
            fields.push(field.with_repetition(Repetition::REQUIRED).build()?.into());
        }
        if selection.stamps.is_some() {
            fields.extend(stamps::fields()?);
        }
        let schema = Type::group_type_builder(schema.name()).with_fields(fields).build()?;
        Ok(SerializedFileWriter::new(
            File::create(target)?,
            schema.into(),
            properties.build().into(),
        )?)
    }

    fn new_metadata(
        &self,
        selection: &Selection,
        index: Option<&RangeIndex>,
    ) -> Option<Vec<KeyValue>> {
        let changed = |key: &str| match key {
            "geo" if !selection.only_marks() => {
                self.with_extent(value_of(&self.metadata, key)?, selection.extent)
            }
            "pandas" => {
                let with_index = index.map(|index| index.metadata.clone());
                let so_far = with_index.as_deref().or(value_of(&self.metadata, key))?;
                selection
                    .stamps
                    .as_ref()
                    .and_then(|_| stamps::without_old_stamps(so_far))
                    .or(with_index)
            }
            _ => None,
        };
        let mut added: Vec<_> =
            index.map(|index| (&index.column[..], arrow::Kind::Integer)).into_iter().collect();
        if selection.stamps.is_some() {
            added.extend(STAMP_FIELDS.map(|field| {
                (field.name, if field.is_number { arrow::Kind::Number } else { arrow::Kind::Text })
            }));
        }
        let mut entries = self.metadata.file_metadata().key_value_metadata()?.clone();
        for entry in &mut entries {
            let new = match (&entry.key[..], &entry.value) {
                (ARROW, Some(schema)) => arrow::rewrite(schema, changed, &added),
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

fn is_replaced(column: &str, selection: &Selection) -> bool {
    selection.stamps.is_some() && stamp_field(column.as_bytes()).is_some()
}

fn copy_any(from: ColumnReader, mut to: SerializedColumnWriter, rows: &[bool]) -> Result<()> {
    match from {
        ColumnReader::BoolColumnReader(from) => copy(from, &mut to, rows),
        ColumnReader::Int32ColumnReader(from) => copy(from, &mut to, rows),
        ColumnReader::Int64ColumnReader(from) => copy(from, &mut to, rows),
        ColumnReader::Int96ColumnReader(from) => copy(from, &mut to, rows),
        ColumnReader::FloatColumnReader(from) => copy(from, &mut to, rows),
        ColumnReader::DoubleColumnReader(from) => copy(from, &mut to, rows),
        ColumnReader::ByteArrayColumnReader(from) => copy(from, &mut to, rows),
        ColumnReader::FixedLenByteArrayColumnReader(from) => copy(from, &mut to, rows),
    }?;
    Ok(to.close()?)
}

fn copy<T: DataType>(
    mut from: ColumnReaderImpl<T>,
    to: &mut SerializedColumnWriter,
    rows: &[bool],
) -> Result<()> {
    let to = to.typed::<T>();
    let about = to.get_descriptor().clone();
    let mut levels = Levels::default();
    let mut values = Vec::new();
    let mut passed = 0;
    for rows in rows.chunks(BATCH) {
        if !rows.contains(&true) {
            passed += rows.len();
            continue;
        }
        from.skip_records(std::mem::take(&mut passed))?;
        levels.read(&mut from, &about, rows.len(), &mut values)?;
        let mut definitions = Vec::new();
        let mut repetitions = Vec::new();
        let mut kept = Vec::new();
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
