//! What changes within the rows that are copied: lists lose items, and boxes that were cut get new numbers.

use super::cells::Address;
use super::lists::Lists;
use crate::model::{Changes, ListedRow};

/// A row of its group, and the parcel that it goes into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Delivery {
    pub row: u32,
    pub parcel: u32,
}

pub struct Tailor<'a> {
    lists: Option<&'a Lists>,
    rows: &'a [ListedRow],
    /// The place in their group of the first of those rows.
    first_row: u32,
    /// For each parcel, whether each record goes there. It is empty unless the rows have lists.
    kept: Vec<Vec<bool>>,
    /// For each parcel, the new numbers, in the order of their addresses.
    numbers: Vec<Vec<(Address, f64)>>,
}

/// The same for one column.
#[derive(Clone, Copy)]
pub struct ColumnTailor<'a> {
    tailor: &'a Tailor<'a>,
    column: usize,
    /// If the column loses items with the boxes, the definition level at which it has an item.
    pub item_level: Option<i16>,
    /// How many lists deep those items lie, which is their repetition level.
    pub depth: i16,
}

impl<'a> Tailor<'a> {
    /// `picked` has the indexes of the records that go to each parcel, and `width` is the number of columns.
    pub fn new(
        lists: Option<&'a Lists>,
        rows: &'a [ListedRow],
        first_row: usize,
        picked: &[Vec<u32>],
        changes: &[Changes],
        width: usize,
    ) -> Self {
        let mask = |indexes: &Vec<u32>| {
            let mut kept = vec![false; rows.last().map_or(0, |row| row.records.end)];
            indexes.iter().for_each(|&index| kept[index as usize] = true);
            kept
        };
        let numbers = |changes: &Changes| {
            let edits = changes.edits.iter().filter(|(span, _)| !span.is_empty());
            let mut numbers: Vec<_> = edits
                .filter_map(|(span, new)| Some((Address::of_span(*span, width), new.parse().ok()?)))
                .collect();
            numbers.sort_by_key(|(address, _)| *address);
            numbers
        };
        let kept = if lists.is_some() { picked.iter().map(mask).collect() } else { Vec::new() };
        let numbers = changes.iter().map(numbers).collect();
        Self { lists, rows, first_row: first_row as u32, kept, numbers }
    }

    /// The rows that go to each parcel, where rows have lists.
    pub fn deliveries(&self, changes: &[Changes]) -> Vec<Delivery> {
        let mut all = Vec::new();
        for (row, listed) in (self.first_row..).zip(self.rows) {
            for (parcel, (kept, changes)) in (0..).zip(self.kept.iter().zip(changes)) {
                if !changes.drops_empty_rows || kept[listed.records.clone()].contains(&true) {
                    all.push(Delivery { row, parcel });
                }
            }
        }
        all
    }

    /// `None` if nothing changes in the column.
    pub fn of_column(&'a self, column: usize) -> Option<ColumnTailor<'a>> {
        let listed =
            self.lists.and_then(|lists| lists.columns.iter().find(|it| it.number == column));
        let has_numbers =
            || self.numbers.iter().flatten().any(|(address, _)| address.column == column);
        let item_levels = listed.map_or(&[][..], |listed| &listed.item_levels);
        (listed.is_some() || has_numbers()).then_some(ColumnTailor {
            tailor: self,
            column,
            item_level: item_levels.last().copied(),
            depth: item_levels.len() as i16,
        })
    }
}

impl<'a> ColumnTailor<'a> {
    /// Whether the row loses an item, or gets a new number.
    #[inline]
    pub fn changes(self, delivery: Delivery) -> bool {
        self.kept(delivery).contains(&false) || !self.numbers(delivery).is_empty()
    }

    /// Whether each box of the row goes to the parcel. It is empty if the column is no such list.
    #[inline]
    pub fn kept(self, Delivery { row, parcel }: Delivery) -> &'a [bool] {
        match self.item_level {
            Some(_) => {
                let listed = &self.tailor.rows[(row - self.tailor.first_row) as usize];
                &self.tailor.kept[parcel as usize][listed.records.clone()]
            }
            None => &[],
        }
    }

    /// The row's new numbers.
    #[inline]
    pub fn numbers(self, Delivery { row, parcel }: Delivery) -> &'a [(Address, f64)] {
        let all = &self.tailor.numbers[parcel as usize];
        let before = |row: u32| {
            all.partition_point(|(it, _)| (it.column, it.row) < (self.column, row as usize))
        };
        &all[before(row)..before(row + 1)]
    }
}
