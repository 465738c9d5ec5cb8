//! The columns that [`Records`](super::Records) are kept in.
//!
//! Any step can read them. Only `Records` can add to them, and so it can keep them in step.

use std::ops::Deref;

/// A value for every record.
#[derive(Debug, Default)]
pub struct Column<T>(pub(super) Vec<T>);

impl<T> Deref for Column<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// A value for every record or, while no record has one, for none. It reads as a slice.
#[derive(Debug)]
pub struct OptionalColumn<T> {
    pub(super) values: Vec<T>,
    /// What stands for a record that has no value, when others have one.
    blank: T,
}

impl<T: Copy> OptionalColumn<T> {
    pub(super) fn new(blank: T) -> Self {
        Self { values: Vec::new(), blank }
    }

    /// Adds the value of the next record, whose index is given.
    #[inline(always)]
    pub(super) fn push(&mut self, index: usize, value: Option<T>) {
        let Some(value) = value else {
            return self.pad(index + 1);
        };
        if self.values.len() < index {
            self.values.resize(index, self.blank);
        }
        self.values.push(value);
    }

    /// Adds blanks up to this length, unless no record has a value.
    #[inline(always)]
    pub(super) fn pad(&mut self, len: usize) {
        if !self.values.is_empty() {
            self.values.resize(len, self.blank);
        }
    }

    /// The record's value, or else a blank.
    #[inline]
    pub fn of(&self, index: usize) -> &T {
        self.values.get(index).unwrap_or(&self.blank)
    }
}

impl<T> Deref for OptionalColumn<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values
    }
}

/// Values that few records have. It reads as a slice of pairs, each a record's index and a value,
/// in the order of the records. A record may have several.
#[derive(Debug)]
pub struct SparseColumn<T>(pub(super) Vec<(usize, T)>);

impl<T> SparseColumn<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, index: usize, values: impl IntoIterator<Item = T>) {
        for value in values {
            self.0.push((index, value));
        }
    }

    /// Removes the values of the records from index `len` on.
    pub(super) fn truncate(&mut self, len: usize) {
        let kept = self.0.partition_point(|(index, _)| *index < len);
        self.0.truncate(kept);
    }

    /// All the values of one record.
    pub fn all_of(&self, index: usize) -> impl Iterator<Item = &T> {
        let first = self.0.partition_point(|(owner, _)| *owner < index);
        let own = self.0[first..].iter().take_while(move |(owner, _)| *owner == index);
        own.map(|(_, value)| value)
    }

    /// The first value of one record.
    pub fn of(&self, index: usize) -> Option<&T> {
        self.all_of(index).next()
    }
}

impl<T> Deref for SparseColumn<T> {
    type Target = [(usize, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
