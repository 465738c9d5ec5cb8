//! The columns and the metadata of a new file. They are the same for all outputs, but for the extent.

use parquet::basic::{Repetition, Type as Physical};
use parquet::file::metadata::{KeyValue, ParquetMetaData};
use parquet::file::properties::{WriterProperties, WriterPropertiesPtr};
use parquet::schema::types::{ColumnDescPtr, Type, TypePtr};
use serde_json::Value as Json;

use super::categories::Categories;
use super::geo::value_of;
use super::pandas::RangeIndex;
use super::{ParquetFile, arrow, stamps};
use crate::model::{Bounds, Result, STAMP_FIELDS, stamp_field};
use crate::value::Needs;

const ARROW: &str = "ARROW:schema";
const SPARK: &str = "org.apache.spark.sql.parquet.row.metadata";

pub struct Layout {
    pub columns: Vec<NewColumn>,
    pub schema: TypePtr,
    pub properties: WriterPropertiesPtr,
    /// A row group with fewer rows takes in those that follow.
    pub least_group_rows: usize,
    index: Option<RangeIndex>,
    /// How many rows the file has before each of its groups.
    rows_before: Vec<usize>,
    needs: Needs,
}

pub enum NewColumn {
    /// The old column of this number. `categories` is set if it is a categorical.
    Copied {
        old: usize,
        categories: Option<Categories>,
    },
    Index,
    /// This one of [`STAMP_FIELDS`].
    Stamp(usize),
}

impl Layout {
    pub fn of(metadata: &ParquetMetaData, needs: Needs) -> Result<Self> {
        let about = metadata.file_metadata();
        let is_taken =
            |name: &str| about.schema().get_fields().iter().any(|field| field.name() == name);
        let index = value_of(metadata, "pandas")
            .filter(|_| !needs.only_marks)
            .and_then(|pandas| RangeIndex::find(pandas, about.num_rows(), is_taken));
        let mut fields = about.schema().get_fields().to_vec();
        fields.retain(|field| !is_replaced(field.name(), needs));
        let mut columns = copied_columns(metadata, needs);
        if let Some(index) = &index {
            let field = Type::primitive_type_builder(&index.column, Physical::INT64);
            fields.push(field.with_repetition(Repetition::REQUIRED).build()?.into());
            columns.push(NewColumn::Index);
        }
        if needs.mark {
            fields.extend(stamps::fields()?);
            columns.extend((0..STAMP_FIELDS.len()).map(NewColumn::Stamp));
        }
        let schema = Type::group_type_builder(about.schema().name()).with_fields(fields).build()?;
        let properties = properties(metadata, needs);
        let sizes = metadata.row_groups().iter().map(|group| group.num_rows() as usize);
        let largest = sizes.max().unwrap_or(0);
        // Groups that are each in order need not be so together.
        let keeps_groups = needs.only_marks || properties.sorting_columns().is_some();
        Ok(Self {
            columns,
            schema: schema.into(),
            properties: properties.into(),
            least_group_rows: if keeps_groups { 0 } else { largest / 4 },
            index,
            rows_before: super::rows_before_each_group(metadata),
            needs,
        })
    }

    /// The value of pandas' index for a row of a group.
    pub fn index_label(&self, group: usize, row: usize) -> i64 {
        self.index.as_ref().map_or(0, |index| index.label(self.rows_before[group] + row))
    }

    pub(super) fn metadata(&self, source: &ParquetFile, extent: Option<Bounds>) -> Vec<KeyValue> {
        let changed = |key: &str| {
            let old = value_of(&source.metadata, key)?;
            match key {
                "geo" if !self.needs.only_marks => {
                    with_extent(old, source.geometry.as_ref(), extent)
                }
                "pandas" => {
                    let with_index = self.index.as_ref().map(|index| index.metadata.clone());
                    let so_far = with_index.as_deref().unwrap_or(old);
                    self.needs.mark.then(|| stamps::for_pandas(so_far)).flatten().or(with_index)
                }
                SPARK if self.needs.mark => stamps::for_spark(old),
                _ => None,
            }
        };
        let index = self.index.iter().map(|index| (&index.column[..], arrow::ArrowType::Integer));
        let mut added: Vec<_> = index.collect();
        if self.needs.mark {
            added.extend(STAMP_FIELDS.map(|field| {
                (
                    field.name,
                    if field.is_number { arrow::ArrowType::Number } else { arrow::ArrowType::Text },
                )
            }));
        }
        let mut entries =
            source.metadata.file_metadata().key_value_metadata().cloned().unwrap_or_default();
        for entry in &mut entries {
            let new = match (&entry.key[..], &entry.value) {
                (ARROW, Some(schema)) => arrow::rewrite(schema, changed, &added),
                (key, _) => changed(key),
            };
            entry.value = new.or(entry.value.take());
        }
        entries
    }
}

fn is_replaced(field: &str, needs: Needs) -> bool {
    needs.mark && stamp_field(field.as_bytes()).is_some()
}

fn is_in_replaced(column: &ColumnDescPtr, needs: Needs) -> bool {
    column.path().parts().first().is_some_and(|field| is_replaced(field, needs))
}

fn copied_columns(metadata: &ParquetMetaData, needs: Needs) -> Vec<NewColumn> {
    let dictionaries = value_of(metadata, ARROW).and_then(arrow::dictionaries).unwrap_or_default();
    let copy = |(old, column): (usize, &ColumnDescPtr)| {
        let is_it = |name: &String| column.path().parts() == std::slice::from_ref(name);
        let found = dictionaries.iter().find(|it| is_it(&it.name) && column.max_rep_level() == 0);
        let categories = found.map(|dictionary| match dictionary.is_ordered || needs.only_marks {
            true => Categories::All,
            false => Categories::Used,
        });
        NewColumn::Copied { old, categories }
    };
    let all = metadata.file_metadata().schema_descr().columns().iter().enumerate();
    all.filter(|(_, column)| !is_in_replaced(column, needs)).map(copy).collect()
}

fn properties(metadata: &ParquetMetaData, needs: Needs) -> WriterProperties {
    let groups = metadata.row_groups();
    // Rows that were in order still are.
    let order = groups
        .first()
        .and_then(|group| group.sorting_columns())
        .filter(|&order| groups.iter().all(|group| group.sorting_columns() == Some(order)));
    // The order names columns by their places, which change from the first that is replaced.
    let columns = metadata.file_metadata().schema_descr().columns();
    let unmoved = columns.iter().take_while(|column| !is_in_replaced(column, needs)).count();
    let order = order.filter(|order| order.iter().all(|by| (by.column_idx as usize) < unmoved));
    let mut properties = WriterProperties::builder().set_sorting_columns(order.cloned());
    for column in groups.iter().take(1).flat_map(|group| group.columns()) {
        // This sets it for the index, which the input has no column for.
        properties = properties.set_compression(column.compression());
        properties =
            properties.set_column_compression(column.column_path().clone(), column.compression());
    }
    properties.build()
}

/// The extents of other geometry columns are not known, and are left out.
fn with_extent(geo: &str, geometry: Option<&String>, extent: Option<Bounds>) -> Option<String> {
    let mut geo: Json = serde_json::from_str(geo).ok()?;
    for (name, about) in geo.get_mut("columns")?.as_object_mut()? {
        let about = about.as_object_mut()?;
        let had_extent = about.remove("bbox").is_some();
        if let Some(extent) = extent.filter(|_| had_extent && Some(name) == geometry) {
            about.insert("bbox".into(), extent.to_vec().into());
        }
    }
    Some(geo.to_string())
}
