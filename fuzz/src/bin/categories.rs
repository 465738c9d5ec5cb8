//! The Parquet pages that boxnest writes itself: those of a categorical column.
//!
//! Each two bytes of the input make a row. What `filter` keeps is read back by the `parquet` crate.
#![no_main]

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use boxnest_io::{Depth, FilterOptions, Options};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::record::RowAccessor;

const SCHEMA: &str =
    "message rows { optional binary kind (UTF8); required double x; required double y; }";

/// What pyarrow stores to say that `kind` is categorical, and that `x` and `y` are doubles.
const ARROW_SCHEMA: &str = "/////wABAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAEAAAATP///wQAAAADAAAAgAAAAEAAAAAEAAAA2P///wAAAQMQAAAAFAAAAAQAAAAAAAAAAQAAAHkAAADK////AAACABAAFAAIAAYABwAMAAAAEAAQAAAAAAABAxAAAAAYAAAABAAAAAAAAAABAAAAeAAGAAgABgAGAAAAAAACABAAGAAIAAYABwAMABAAFAAQAAAAAAABBRQAAABEAAAAIAAAAAQAAAAAAAAABAAAAGtpbmQAAAAACAAIAAAABAAIAAAADAAAAAgADAAIAAcACAAAAAAAAAEgAAAABAAEAAQAAAAAAAAA";

#[derive(Debug, PartialEq)]
struct Row {
    kind: Option<String>,
    x: f64,
}

fn parquet_of(rows: &[Row]) -> parquet::errors::Result<Vec<u8>> {
    let schema = Arc::new(parquet::schema::parser::parse_message_type(SCHEMA)?);
    let arrow = KeyValue::new("ARROW:schema".into(), ARROW_SCHEMA.to_owned());
    let properties = WriterProperties::builder().set_key_value_metadata(Some(vec![arrow])).build();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, properties.into())?;
    let mut group = file.next_row_group()?;

    let kinds: Vec<ByteArray> =
        rows.iter().filter_map(|row| row.kind.as_deref()).map(Into::into).collect();
    let defined: Vec<i16> = rows.iter().map(|row| row.kind.is_some().into()).collect();
    let mut column = group.next_column()?.unwrap();
    column.typed::<ByteArrayType>().write_batch(&kinds, Some(&defined), None)?;
    column.close()?;

    let numbers: Vec<f64> = rows.iter().map(|row| row.x).collect();
    while let Some(mut column) = group.next_column()? {
        column.typed::<DoubleType>().write_batch(&numbers, None, None)?;
        column.close()?;
    }
    group.close()?;
    file.into_inner()
}

fn rows_of(path: &Path) -> Vec<Row> {
    let file = SerializedFileReader::new(File::open(path).unwrap()).unwrap();
    let rows = file.get_row_iter(None).unwrap().map(Result::unwrap);
    rows.map(|row| Row { kind: row.get_string(0).ok().cloned(), x: row.get_double(1).unwrap() })
        .collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let row = |&[kind, x]: &[u8; 2]| Row {
        kind: (kind > 0).then(|| format!("kind {kind}")),
        x: x.into(),
    };
    let mut rows: Vec<Row> = bytes.as_chunks().0.iter().map(row).collect();
    let input = boxnest_fuzz::save("a.parquet", &parquet_of(&rows).unwrap());
    let output = input.with_file_name("kept.parquet");

    let mut options = Options::default();
    options.run.allow_empty = true;
    options.outer.outer = Some("0,0,127,127".into());
    let how = FilterOptions { output: Some(output.clone()), ..FilterOptions::default() };
    let footprint = boxnest_io::Footprint::of(std::slice::from_ref(&input), &options);
    let (_, _, pending) =
        boxnest_io::filter(&input, &options, &how, Depth::default(), footprint).unwrap();
    pending.commit().unwrap();

    rows.retain(|row| row.x <= 127.0);
    assert_eq!(rows_of(&output), rows);
});
