//! One column of a row group, a batch of rows at a time.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType, FixedLenByteArray};
use parquet::file::metadata::RowGroupMetaData;
use parquet::schema::types::ColumnDescPtr;

use super::pages::{Foreknown, Pages};
use crate::format::binary::damaged;
use crate::model::{Error, Result};
use crate::value::{Number, Value};

pub const BATCH: usize = 2048;
/// The limit on the rows of one group. Arrow's writers allow no more.
const GROUP_ROWS: usize = 64 << 20;

/// How many rows a group has.
pub fn rows(group: &RowGroupMetaData) -> Result<usize> {
    let rows = usize::try_from(group.num_rows()).map_err(damaged)?;
    if rows > GROUP_ROWS {
        return Err(Error::new(format!(
            "a row group has more than the limit of {GROUP_ROWS} rows; save the file with smaller ones"
        )));
    }
    Ok(rows)
}

pub fn reader(
    file: &Arc<File>,
    group: &RowGroupMetaData,
    column: usize,
    foreknown: Foreknown,
) -> Result<ColumnReader> {
    let pages = Pages::open(file, group, column, foreknown)?;
    Ok(get_column_reader(group.column(column).column_descr_ptr(), Box::new(pages)))
}

/// How the values of a batch fall into rows, with Parquet's definition and repetition levels.
#[derive(Default)]
pub struct Levels {
    pub definitions: Vec<i16>,
    pub repetitions: Vec<i16>,
    /// The first level and the first value of each row, and then their ends.
    pub starts: Vec<[usize; 2]>,
}

impl Levels {
    pub fn read<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        about: &ColumnDescPtr,
        rows: usize,
        values: &mut Vec<T::T>,
    ) -> Result<()> {
        self.definitions.clear();
        self.repetitions.clear();
        self.starts.clear();
        values.clear();
        let (_, _, levels) = reader.read_records(
            rows,
            Some(&mut self.definitions),
            Some(&mut self.repetitions),
            values,
        )?;
        let mut value = 0;
        for level in 0..levels {
            if self.repetitions.get(level).is_none_or(|&repetition| repetition == 0) {
                self.starts.push([level, value]);
            }
            value += usize::from(
                self.definitions.get(level).is_none_or(|&defined| defined == about.max_def_level()),
            );
        }
        self.starts.push([levels, value]);
        match self.starts.len() == rows + 1 && value == values.len() {
            true => Ok(()),
            false => Err(damaged("a column has fewer rows than its group")),
        }
    }
}

/// Only the list for the column's type is used.
#[derive(Default)]
struct Values {
    doubles: Vec<f64>,
    booleans: Vec<bool>,
    floats: Vec<f32>,
    longs: Vec<i64>,
    ints: Vec<i32>,
    strings: Vec<ByteArray>,
    fixed: Vec<FixedLenByteArray>,
}

pub struct Column {
    about: ColumnDescPtr,
    reader: ColumnReader,
    levels: Levels,
    values: Values,
    /// Once a batch is split into items: the first list and the first value of each row, and then their ends.
    rows: Vec<[usize; 2]>,
    /// The first item of each list, and then their end. A row has one list, unless lists lie within lists.
    lists: Vec<usize>,
    /// For each of the lists that are further out: its item that each of `lists` lies in.
    around: Vec<Vec<usize>>,
}

impl Column {
    /// Makes each item of the lists at some depth stand as a row. For those lists and each around them,
    /// `item_levels` has the definition level from which on there is an item. The outermost is first.
    pub fn split_into_items(&mut self, item_levels: &[i16]) {
        let Some((&item_level, outer_levels)) = item_levels.split_last() else { return };
        let depth = item_levels.len() as i16;
        let list_level = outer_levels.last().copied().unwrap_or(0);
        let max_level = self.about.max_def_level();
        let Levels { definitions, repetitions, starts } = &mut self.levels;
        self.rows.clear();
        self.lists.clear();
        self.around = vec![Vec::new(); outer_levels.len()];
        starts.clear();
        let mut outer_counts = vec![0; outer_levels.len()];
        let mut kept = 0;
        let mut value = 0;
        for level in 0..repetitions.len() {
            let repetition = repetitions[level];
            let definition = definitions[level];
            if repetition < depth {
                self.rows.extend((repetition == 0).then_some([self.lists.len(), value]));
                for ((count, &least), own_depth) in
                    outer_counts.iter_mut().zip(outer_levels).zip(1..)
                {
                    *count += usize::from(repetition <= own_depth && definition >= least);
                }
                if definition >= list_level {
                    self.lists.push(starts.len());
                    for (items, count) in self.around.iter_mut().zip(&outer_counts) {
                        items.push(count.saturating_sub(1));
                    }
                }
            }
            if definition < item_level {
                continue;
            }
            if repetition <= depth {
                starts.push([kept, value]);
            }
            value += usize::from(definition == max_level);
            definitions[kept] = definition;
            repetitions[kept] = repetition;
            kept += 1;
        }
        self.rows.push([self.lists.len(), value]);
        self.lists.push(starts.len());
        starts.push([kept, value]);
    }

    /// The lists of a row, in a batch that has been split.
    #[inline]
    pub fn lists_of(&self, row: usize) -> Range<usize> {
        self.rows[row][0]..self.rows[row + 1][0]
    }

    #[inline]
    pub fn items_of(&self, list: usize) -> Range<usize> {
        self.lists[list]..self.lists[list + 1]
    }

    /// The item that a list lies in, among those that are so many lists deep.
    pub fn item_around(&self, list: usize, depth: usize) -> usize {
        self.around[depth - 1][list]
    }

    /// The place of a row's first value, whether or not the batch has been split.
    #[inline]
    pub fn first_value_of(&self, row: usize) -> usize {
        self.rows.get(row).unwrap_or_else(|| &self.levels.starts[row])[1]
    }

    /// Four values from `at` on, if the column has plain numbers.
    #[inline]
    pub fn four_numbers(&self, at: usize) -> Option<[f64; 4]> {
        let Values { doubles, floats, .. } = &self.values;
        let of_doubles = doubles.get(at..).and_then(<[f64]>::first_chunk).copied();
        let of_floats = || Some(floats.get(at..)?.first_chunk()?.map(f64::from));
        let of_others = || {
            let [a, b, c, d] = [0, 1, 2, 3].map(|nth| self.value(at + nth).number());
            Some([a?, b?, c?, d?])
        };
        of_doubles.or_else(of_floats).or_else(of_others)
    }

    pub fn open(
        file: &Arc<File>,
        group: &RowGroupMetaData,
        column: usize,
        foreknown: Foreknown,
    ) -> Result<Self> {
        let about = group.column(column).column_descr_ptr();
        let reader = reader(file, group, column, foreknown)?;
        Ok(Self {
            about,
            reader,
            levels: Levels::default(),
            values: Values::default(),
            rows: Vec::new(),
            lists: Vec::new(),
            around: Vec::new(),
        })
    }

    pub fn read(&mut self, rows: usize) -> Result<()> {
        let Self { about, levels, values, .. } = self;
        match &mut self.reader {
            ColumnReader::DoubleColumnReader(reader) => {
                levels.read(reader, about, rows, &mut values.doubles)
            }
            ColumnReader::FloatColumnReader(reader) => {
                levels.read(reader, about, rows, &mut values.floats)
            }
            ColumnReader::Int64ColumnReader(reader) => {
                levels.read(reader, about, rows, &mut values.longs)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                levels.read(reader, about, rows, &mut values.ints)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                levels.read(reader, about, rows, &mut values.strings)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                levels.read(reader, about, rows, &mut values.fixed)
            }
            ColumnReader::BoolColumnReader(reader) => {
                levels.read(reader, about, rows, &mut values.booleans)
            }
            _ => Err(Error::new(format!(
                "the column {} holds neither numbers nor text; name another",
                about.path()
            ))),
        }
    }

    /// Whole pages are passed without unpacking them.
    pub fn skip(&mut self, rows: usize) -> Result<()> {
        match &mut self.reader {
            ColumnReader::DoubleColumnReader(reader) => reader.skip_records(rows),
            ColumnReader::FloatColumnReader(reader) => reader.skip_records(rows),
            ColumnReader::Int96ColumnReader(reader) => reader.skip_records(rows),
            ColumnReader::Int64ColumnReader(reader) => reader.skip_records(rows),
            ColumnReader::Int32ColumnReader(reader) => reader.skip_records(rows),
            ColumnReader::ByteArrayColumnReader(reader) => reader.skip_records(rows),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => reader.skip_records(rows),
            ColumnReader::BoolColumnReader(reader) => reader.skip_records(rows),
        }?;
        Ok(())
    }

    /// A row's value, in a column of floats.
    #[inline]
    pub fn float(&self, row: usize) -> Option<f64> {
        let at = self.values_of(row).next()?;
        self.values
            .doubles
            .get(at)
            .copied()
            .or_else(|| self.values.floats.get(at).map(|&n| n.into()))
    }

    #[inline]
    pub fn values_of(&self, row: usize) -> Range<usize> {
        self.levels.starts[row][1]..self.levels.starts[row + 1][1]
    }

    /// The place of each entry of a row's list, or `None` where it is null.
    pub fn with_nulls(&self, row: usize) -> impl Iterator<Item = Option<usize>> {
        let mut values = self.values_of(row);
        let is_null = |level: usize| {
            self.levels
                .definitions
                .get(level)
                .is_some_and(|&defined| defined < self.about.max_def_level())
        };
        (self.levels.starts[row][0]..self.levels.starts[row + 1][0])
            .map(move |level| if is_null(level) { None } else { values.next() })
    }

    /// For each entry of a row, whether it starts an innermost list.
    pub fn list_starts(&self, row: usize) -> impl Iterator<Item = bool> {
        let starts = |level: usize| {
            self.levels.repetitions.get(level).is_none_or(|&at| at < self.about.max_rep_level())
        };
        (self.levels.starts[row][0]..self.levels.starts[row + 1][0]).map(starts)
    }

    fn is_decimal(&self) -> bool {
        self.about.converted_type() == ConvertedType::DECIMAL
    }

    pub fn bytes(&self, at: usize) -> Option<&[u8]> {
        self.values.strings.get(at).filter(|_| !self.is_decimal()).map(ByteArray::data)
    }

    /// The usual kind of integer, which is several times as quick to convert as an `i128`.
    #[inline]
    fn signed(&self, at: usize) -> Option<i64> {
        use ConvertedType::{DECIMAL, UINT_32, UINT_64};
        let Values { longs, ints, .. } = &self.values;
        let stored = longs.get(at).copied().or_else(|| ints.get(at).map(|&int| int.into()));
        stored.filter(|_| !matches!(self.about.converted_type(), DECIMAL | UINT_32 | UINT_64))
    }

    /// An integer, or the digits of a decimal.
    fn integer(&self, at: usize) -> Option<i128> {
        let Values { longs, ints, strings, fixed, .. } = &self.values;
        let is_unsigned =
            matches!(self.about.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let long =
            longs.get(at).map(|&n| if is_unsigned { i128::from(n as u64) } else { n.into() });
        let int =
            || ints.get(at).map(|&n| if is_unsigned { i128::from(n as u32) } else { n.into() });
        long.or_else(int).or_else(|| {
            let bytes = strings
                .get(at)
                .or(fixed.get(at).map(|bytes| &**bytes))
                .filter(|_| self.is_decimal())?
                .data();
            let (&first, rest) = bytes.split_first()?;
            rest.iter().try_fold(i128::from(first as i8), |n, &byte| {
                Some(n.checked_mul(256)? + i128::from(byte))
            })
        })
    }

    #[inline]
    pub fn value(&self, at: usize) -> Value {
        if let Some(integer) = self.signed(at) {
            return Value::Number(integer as f64);
        }
        let float = self
            .values
            .doubles
            .get(at)
            .copied()
            .or_else(|| self.values.floats.get(at).map(|&n| n.into()));
        match float.or_else(|| self.integer(at).filter(|_| !self.is_decimal()).map(|n| n as f64)) {
            Some(number) => Value::Number(number),
            None => self.with_text(at, Value::of_text),
        }
    }

    pub fn with_text<T>(&self, at: usize, take: impl FnOnce(&[u8]) -> T) -> T {
        if let Some(bytes) = self.bytes(at) {
            return take(bytes);
        }
        if let Some(integer) = self.signed(at) {
            return take(itoa::Buffer::new().format(integer).as_bytes());
        }
        let scale = if self.is_decimal() { self.about.type_scale() } else { 0 };
        let text = match (self.integer(at), self.values.fixed.get(at).map(|bytes| bytes.data())) {
            (Some(integer), _) if scale == 0 => {
                return take(itoa::Buffer::new().format(integer).as_bytes());
            }
            (Some(digits), _) => {
                Number(format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN)).to_string()
            }
            (_, Some(&[low, high]))
                if self.about.logical_type_ref() == Some(&LogicalType::Float16) =>
            {
                half::f16::from_le_bytes([low, high]).to_f64().to_string()
            }
            (_, Some(bytes)) => {
                let is_uuid = self.about.logical_type_ref() == Some(&LogicalType::Uuid);
                let lead = |nth| {
                    if is_uuid && [4, 6, 8, 10].contains(&nth) {
                        "-"
                    } else if nth == 0 && !is_uuid {
                        "0x"
                    } else {
                        ""
                    }
                };
                bytes
                    .iter()
                    .enumerate()
                    .map(|(nth, byte)| format!("{}{byte:02x}", lead(nth)))
                    .collect()
            }
            _ => self
                .values
                .floats
                .get(at)
                .map(f32::to_string)
                .or(self.values.doubles.get(at).map(f64::to_string))
                .or(self.values.booleans.get(at).map(bool::to_string))
                .unwrap_or_default(),
        };
        take(text.as_bytes())
    }
}
