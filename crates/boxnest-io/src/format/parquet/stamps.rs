//! The columns of `--mark`.

use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::data_type::ByteArray;
use parquet::schema::types::{Type, TypePtr};
use serde_json::{Value as Json, json};

use super::rows::put_optional;
use crate::model::{Parcel, Result, STAMP_FIELDS, Stamp, StampValue, stamp_field};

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

/// Puts one field of a stamp into a parcel.
pub fn put(stamp: &Stamp, field: usize, parcel: &mut Parcel) {
    match &stamp.values()[field] {
        StampValue::Text(text) => put_optional(text.as_deref().map(ByteArray::from), parcel),
        StampValue::Number(number) => put_optional(*number, parcel),
    }
}

/// Takes out what a list of fields says of earlier stamps, since their types may change.
fn drop_old_stamps(fields: &mut Vec<Json>, key: &str) {
    let is_stamp = |name: &str| stamp_field(name.as_bytes()).is_some();
    fields.retain(|field| !field[key].as_str().is_some_and(is_stamp));
}

/// pandas' metadata, so that the frame loads with the new columns.
pub fn for_pandas(metadata: &str) -> Option<String> {
    let mut pandas: Json = serde_json::from_str(metadata).ok()?;
    // The labels of the columns may have several levels. Each must now be able to hold text.
    let mut depth = 0;
    for level in pandas.get_mut("column_indexes").and_then(Json::as_array_mut).into_iter().flatten()
    {
        depth += 1;
        let level = level.as_object_mut()?;
        if level.get("pandas_type").is_some_and(|kind| kind != "unicode") {
            level.insert("pandas_type".into(), "unicode".into());
            level.insert("numpy_type".into(), "object".into());
            level.insert("metadata".into(), Json::Null);
        }
    }
    let columns = pandas.get_mut("columns")?.as_array_mut()?;
    drop_old_stamps(columns, "field_name");
    for field in STAMP_FIELDS.iter().filter(|_| depth > 1) {
        let [pandas_type, numpy_type] =
            if field.is_number { ["float64", "float64"] } else { ["unicode", "object"] };
        // pandas reads such a name as a tuple in Python's own spelling.
        let name = format!("('{}'{})", field.name, ", ''".repeat(depth - 1));
        columns.push(json!({
            "name": name,
            "field_name": field.name,
            "pandas_type": pandas_type,
            "numpy_type": numpy_type,
            "metadata": null,
        }));
    }
    Some(pandas.to_string())
}

/// Spark's own copy of the schema, which it prefers to the file's.
pub fn for_spark(schema: &str) -> Option<String> {
    let mut spark: Json = serde_json::from_str(schema).ok()?;
    let fields = spark.get_mut("fields")?.as_array_mut()?;
    drop_old_stamps(fields, "name");
    for field in STAMP_FIELDS {
        let kind = if field.is_number { "double" } else { "string" };
        fields.push(json!({"name": field.name, "type": kind, "nullable": true, "metadata": {}}));
    }
    Some(spark.to_string())
}
