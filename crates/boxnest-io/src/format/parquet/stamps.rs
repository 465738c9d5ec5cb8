//! The columns of `--mark`.

use std::fs::File;

use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType};
use parquet::file::writer::SerializedRowGroupWriter;
use parquet::schema::types::{Type, TypePtr};
use serde_json::Value as Json;

use crate::model::{Result, STAMP_FIELDS, Stamp, StampValue, stamp_field};

pub fn fields() -> Result<Vec<TypePtr>> {
    let mut fields = Vec::new();
    for field in STAMP_FIELDS {
        let kind = match field.is_number {
            true => Type::primitive_type_builder(field.name, Physical::DOUBLE),
            false => Type::primitive_type_builder(field.name, Physical::BYTE_ARRAY)
                .with_logical_type(Some(LogicalType::String)),
        };
        fields.push(kind.with_repetition(Repetition::OPTIONAL).build()?.into());
    }
    Ok(fields)
}

pub fn write(stamps: &[Stamp], group: &mut SerializedRowGroupWriter<File>) -> Result<()> {
    let mut columns: [Column; 5] = Default::default();
    for stamp in stamps {
        columns.iter_mut().zip(stamp.values()).for_each(|(column, value)| column.push(value));
    }
    for (field, column) in STAMP_FIELDS.iter().zip(columns) {
        let Some(mut to) = group.next_column()? else { break };
        match field.is_number {
            true => {
                to.typed::<DoubleType>().write_batch(&column.numbers, Some(&column.levels), None)?
            }
            false => to.typed::<ByteArrayType>().write_batch(
                &column.texts,
                Some(&column.levels),
                None,
            )?,
        };
        to.close()?;
    }
    Ok(())
}

#[derive(Default)]
struct Column {
    /// For each row, 0 if it is null and else 1. A null has no value.
    levels: Vec<i16>,
    texts: Vec<ByteArray>,
    numbers: Vec<f64>,
}

impl Column {
    fn push(&mut self, value: StampValue) {
        self.levels
            .push(i16::from(!matches!(value, StampValue::Text(None) | StampValue::Number(None))));
        match value {
            StampValue::Text(text) => self.texts.extend(text.map(|text| ByteArray::from(&*text))),
            StampValue::Number(number) => self.numbers.extend(number),
        }
    }
}

/// pandas' metadata without what it says of columns that are replaced, since their types may change.
pub fn without_old_stamps(metadata: &str) -> Option<String> {
    let mut pandas: Json = serde_json::from_str(metadata).ok()?;
    let columns = pandas.get_mut("columns")?.as_array_mut()?;
    let count = columns.len();
    columns.retain(|column| {
        column["field_name"].as_str().is_none_or(|name| stamp_field(name.as_bytes()).is_none())
    });
    (columns.len() < count).then(|| pandas.to_string())
}
