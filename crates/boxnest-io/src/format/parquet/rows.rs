//! The values of one column in a parcel, row after row. No logical type needs to be understood.
//!
//! A row of a flat column is its definition level, if the column has such levels, and then its value, if
//! it has one. A row of lists is its count of levels, its definition levels, its repetition levels and its values.

use bytes::Bytes;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{ByteArray, DataType, FixedLenByteArray, Int96};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::column::{BATCH, Levels};
use super::tailor::{ColumnTailor, Delivery};
use crate::format::parcel::{Unpacker, put_bytes};
use crate::model::{Error, Parcel, Result, message};

/// A value of one of Parquet's physical types.
pub trait Stored: Clone + Default {
    fn put(&self, parcel: &mut Parcel);

    /// The value that is nearest to a number, if this is a type of numbers.
    fn of_number(_number: f64) -> Option<Self> {
        None
    }

    /// `rest` is a part of `whole`, which texts share in place of a copy.
    fn take(rest: &mut Unpacker, whole: &Bytes) -> Result<Self>;
}

macro_rules! stored_as_its_bytes {
    ($($number:ty),*) => {$(
        impl Stored for $number {
            fn of_number(number: f64) -> Option<Self> {
                Some(number as Self)
            }

            #[inline]
            fn put(&self, parcel: &mut Parcel) {
                parcel.extend_from_slice(&self.to_ne_bytes());
            }

            #[inline]
            fn take(rest: &mut Unpacker, _: &Bytes) -> Result<Self> {
                rest.array().map(Self::from_ne_bytes)
            }
        }
    )*};
}
stored_as_its_bytes!(i16, u32, i32, i64, f32, f64);

impl Stored for bool {
    fn put(&self, parcel: &mut Parcel) {
        parcel.push(u8::from(*self));
    }

    fn take(rest: &mut Unpacker, _: &Bytes) -> Result<Self> {
        Ok(rest.array()? != [0])
    }
}

impl Stored for Int96 {
    fn put(&self, parcel: &mut Parcel) {
        self.data().iter().for_each(|word| word.put(parcel));
    }

    fn take(rest: &mut Unpacker, whole: &Bytes) -> Result<Self> {
        let mut value = Self::new();
        value.set_data(u32::take(rest, whole)?, u32::take(rest, whole)?, u32::take(rest, whole)?);
        Ok(value)
    }
}

impl Stored for ByteArray {
    #[inline]
    fn put(&self, parcel: &mut Parcel) {
        put_bytes(parcel, self.data());
    }

    #[inline]
    fn take(rest: &mut Unpacker, whole: &Bytes) -> Result<Self> {
        Ok(whole.slice_ref(rest.bytes()?).into())
    }
}

impl Stored for FixedLenByteArray {
    fn put(&self, parcel: &mut Parcel) {
        put_bytes(parcel, self.data());
    }

    fn take(rest: &mut Unpacker, whole: &Bytes) -> Result<Self> {
        ByteArray::take(rest, whole).map(Self::from)
    }
}

/// Reads a column once, and puts each of its rows where it is wanted. The deliveries are in order.
pub fn deal_out(
    from: ColumnReader,
    about: &ColumnDescPtr,
    deliveries: &[Delivery],
    tailor: Option<ColumnTailor>,
    parcels: &mut [Parcel],
) -> Result<()> {
    match from {
        ColumnReader::BoolColumnReader(from) => deal(from, about, deliveries, tailor, parcels),
        ColumnReader::Int32ColumnReader(from) => deal(from, about, deliveries, tailor, parcels),
        ColumnReader::Int64ColumnReader(from) => deal(from, about, deliveries, tailor, parcels),
        ColumnReader::Int96ColumnReader(from) => deal(from, about, deliveries, tailor, parcels),
        ColumnReader::FloatColumnReader(from) => deal(from, about, deliveries, tailor, parcels),
        ColumnReader::DoubleColumnReader(from) => deal(from, about, deliveries, tailor, parcels),
        ColumnReader::ByteArrayColumnReader(from) => deal(from, about, deliveries, tailor, parcels),
        ColumnReader::FixedLenByteArrayColumnReader(from) => {
            deal(from, about, deliveries, tailor, parcels)
        }
    }
}

fn deal<T: DataType<T: Stored>>(
    mut from: ColumnReaderImpl<T>,
    about: &ColumnDescPtr,
    mut deliveries: &[Delivery],
    tailor: Option<ColumnTailor>,
    parcels: &mut [Parcel],
) -> Result<()> {
    let mut levels = Levels::default();
    let mut values = Vec::new();
    let mut changed = Rows::default();
    let mut next_row = 0;
    while let Some(first) = deliveries.first() {
        let start = first.row as usize;
        let count = deliveries.partition_point(|it| (it.row as usize) < start + BATCH);
        let (batch, later) = deliveries.split_at(count);
        let end = batch[count - 1].row as usize + 1;
        from.skip_records(start - next_row)?;
        levels.read(&mut from, about, end - start, &mut values)?;
        for &delivery in batch {
            let row = delivery.row as usize - start;
            let parcel = &mut parcels[delivery.parcel as usize];
            let old = Row::of(&levels, &values, row);
            match tailor.filter(|tailor| tailor.changes(delivery)) {
                Some(tailor) => {
                    changed.become_changed(old, about, tailor, delivery)?;
                    changed.as_one_row().put(parcel);
                }
                None => old.put(parcel),
            }
        }
        next_row = end;
        deliveries = later;
    }
    Ok(())
}

/// One row of a column. A kind of level that the column does not have is empty.
#[derive(Clone, Copy)]
struct Row<'a, V> {
    definitions: &'a [i16],
    repetitions: &'a [i16],
    values: &'a [V],
}

impl<'a, V: Stored> Row<'a, V> {
    #[inline]
    fn of(levels: &'a Levels, values: &'a [V], row: usize) -> Self {
        let [first_level, first_value] = levels.starts[row];
        let [end_level, end_value] = levels.starts[row + 1];
        Self {
            definitions: levels.definitions.get(first_level..end_level).unwrap_or_default(),
            repetitions: levels.repetitions.get(first_level..end_level).unwrap_or_default(),
            values: &values[first_value..end_value],
        }
    }

    #[inline]
    fn put(self, parcel: &mut Parcel) {
        if self.repetitions.is_empty() {
            self.definitions.iter().for_each(|level| level.put(parcel));
        } else {
            (self.repetitions.len() as u32).put(parcel);
            for levels in [self.definitions, self.repetitions] {
                parcel.extend(levels.iter().flat_map(|level| level.to_ne_bytes()));
            }
        }
        self.values.iter().for_each(|value| value.put(parcel));
    }
}

/// Changing a row.
impl<V: Stored> Rows<V> {
    /// Becomes one row: the `old` one, less the items that go, and with its new numbers.
    fn become_changed(
        &mut self,
        old: Row<V>,
        about: &ColumnDescriptor,
        tailor: ColumnTailor,
        delivery: Delivery,
    ) -> Result<()> {
        self.clear();
        let kept = tailor.kept(delivery);
        let numbers = tailor.numbers(delivery);
        let mut value = 0;
        let mut items = 0;
        // The repetition level that began the current list, while none of its items has been kept.
        let mut unbegun = None;
        for level in 0..old.definitions.len().max(old.values.len()) {
            let definition = old.definitions.get(level).copied();
            let repetition = old.repetitions.get(level).copied();
            let is_in_item = tailor.item_level.is_some_and(|least| definition >= Some(least));
            items += usize::from(is_in_item && repetition <= Some(tailor.depth));
            if repetition < Some(tailor.depth) {
                self.add_emptied_list(unbegun.take(), tailor);
                unbegun = repetition;
            }
            let has_value = definition.is_none_or(|defined| defined == about.max_def_level());
            if !is_in_item || kept.get(items - 1) != Some(&false) {
                self.definitions.extend(definition);
                self.repetitions.extend(unbegun.take().or(repetition));
                let new = numbers.iter().find(|(address, _)| address.value == value);
                let new = new.and_then(|(_, number)| V::of_number(*number));
                self.values
                    .extend(has_value.then(|| new.unwrap_or_else(|| old.values[value].clone())));
            }
            value += usize::from(has_value);
        }
        self.add_emptied_list(unbegun, tailor);
        if items > 0 && items != kept.len() && kept.contains(&false) {
            return Err(Error::new(message!(
                "the list {} is not as long as the boxes in every row, so dropping a box would pair the \
                 rest wrongly; name the lists that have an item for each box with `--beside A,B`",
                about.path()
            )));
        }
        Ok(())
    }

    /// Adds a list that is there and is empty, if one began at this repetition level.
    fn add_emptied_list(&mut self, repetition: Option<i16>, tailor: ColumnTailor) {
        if let (Some(repetition), Some(item_level)) = (repetition, tailor.item_level) {
            self.definitions.push(item_level - 1);
            self.repetitions.push(repetition);
        }
    }

    fn as_one_row(&self) -> Row<'_, V> {
        Row { definitions: &self.definitions, repetitions: &self.repetitions, values: &self.values }
    }
}

/// Puts the value of a flat column that may have nulls.
pub fn put_optional(value: Option<impl Stored>, parcel: &mut Parcel) {
    i16::from(value.is_some()).put(parcel);
    if let Some(value) = value {
        value.put(parcel);
    }
}

/// Some whole rows of a column.
#[derive(Default)]
pub struct Rows<V> {
    pub definitions: Vec<i16>,
    repetitions: Vec<i16>,
    pub values: Vec<V>,
}

impl<V: Stored> Rows<V> {
    /// Calls `each` with the rows of one column of some parcels, a batch at a time.
    pub fn each_batch(
        parts: &[Bytes],
        about: &ColumnDescriptor,
        mut each: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        let mut rows = Self::default();
        for whole in parts {
            let mut rest = Unpacker(whole);
            while !rest.is_empty() {
                if rows.len() >= BATCH {
                    each(&rows)?;
                    rows.clear();
                }
                for _ in 0..rows.take_levels(&mut rest, whole, about)? {
                    rows.values.push(V::take(&mut rest, whole)?);
                }
            }
        }
        each(&rows)
    }

    /// Adds the levels of the next row, and returns how many values follow them.
    #[inline]
    fn take_levels(
        &mut self,
        rest: &mut Unpacker,
        whole: &Bytes,
        about: &ColumnDescriptor,
    ) -> Result<usize> {
        let defined = about.max_def_level();
        if defined == 0 {
            return Ok(1);
        }
        let first = self.definitions.len();
        if about.max_rep_level() == 0 {
            self.definitions.push(i16::take(rest, whole)?);
        } else {
            let count = u32::take(rest, whole)? as usize;
            for levels in [&mut self.definitions, &mut self.repetitions] {
                let (pairs, _) = rest.take(2 * count)?.as_chunks();
                levels.extend(pairs.iter().copied().map(i16::from_ne_bytes));
            }
        }
        Ok(self.definitions[first..].iter().filter(|&&level| level == defined).count())
    }

    /// The number of values and nulls.
    pub fn len(&self) -> usize {
        self.definitions.len().max(self.values.len())
    }

    fn clear(&mut self) {
        self.definitions.clear();
        self.repetitions.clear();
        self.values.clear();
    }
}

/// Writes one column of some parcels.
pub fn write(parts: &[Bytes], to: &mut ColumnWriter) -> Result<()> {
    match to {
        ColumnWriter::BoolColumnWriter(to) => write_typed(parts, to),
        ColumnWriter::Int32ColumnWriter(to) => write_typed(parts, to),
        ColumnWriter::Int64ColumnWriter(to) => write_typed(parts, to),
        ColumnWriter::Int96ColumnWriter(to) => write_typed(parts, to),
        ColumnWriter::FloatColumnWriter(to) => write_typed(parts, to),
        ColumnWriter::DoubleColumnWriter(to) => write_typed(parts, to),
        ColumnWriter::ByteArrayColumnWriter(to) => write_typed(parts, to),
        ColumnWriter::FixedLenByteArrayColumnWriter(to) => write_typed(parts, to),
    }
}

fn write_typed<T: DataType<T: Stored>>(
    parts: &[Bytes],
    to: &mut ColumnWriterImpl<T>,
) -> Result<()> {
    let about = to.get_descriptor().clone();
    Rows::<T::T>::each_batch(parts, &about, |rows| {
        let definitions = (about.max_def_level() > 0).then_some(&rows.definitions[..]);
        let repetitions = (about.max_rep_level() > 0).then_some(&rows.repetitions[..]);
        to.write_batch(&rows.values, definitions, repetitions)?;
        Ok(())
    })
}
