//! Reads each item of a row's list of boxes as a record.

use std::io::{BufReader, Cursor};

use super::cells::Cells;
use super::column::Column;
use super::lists::Lists;
use crate::decode::geometry::shape::Shape;
use crate::decode::table::place::BoxColumns;
use crate::decode::table::plan::Plan;
use crate::decode::table::row::Row;
use crate::model::{Bounds, Records, Result, Span, Text};
use crate::source::size_of_image;
use crate::value::{Request, Value};

/// Where a column of a plan is found.
#[derive(Clone, Copy)]
pub enum Source {
    /// In this column of the file, once for each box.
    Item(usize),
    /// In this column of the file, once for each item that is so many lists deep and has boxes within.
    Around { column: usize, depth: usize },
    /// In this column of the file, once for each row.
    Row(usize),
    /// On this axis, in the header of the image that this column stores.
    Image { column: usize, axis: usize },
}

impl Source {
    pub fn column(self) -> usize {
        let (Self::Item(column)
        | Self::Around { column, .. }
        | Self::Row(column)
        | Self::Image { column, .. }) = self;
        column
    }
}

/// The plan for the boxes of these lists, and where each of its columns is found.
pub fn plan(lists: &Lists, names: &[String], request: &Request) -> Result<(Plan, Vec<Source>)> {
    let own = lists.columns.iter().map(|column| column.name.clone()).collect();
    let mut sources: Vec<_> = lists.columns.iter().map(|it| Source::Item(it.number)).collect();
    let mut levels: Vec<Vec<String>> = Vec::new();
    for depth in (1..lists.columns[0].item_levels.len()).rev() {
        let columns = lists.around.iter().filter(|column| column.item_levels.len() == depth);
        levels.push(columns.clone().map(|column| column.name.clone()).collect());
        sources.extend(columns.map(|it| Source::Around { column: it.number, depth }));
    }
    let is_of_row = |number: &usize| sources.iter().all(|source| source.column() != *number);
    let of_row: Vec<_> = (0..names.len()).filter(is_of_row).collect();
    levels.push(of_row.iter().map(|&number| names[number].clone()).collect());
    sources.extend(of_row.iter().copied().map(Source::Row));
    // The image counts as the furthest level, so that it is decoded only if no size is stated.
    if let Some(&column) = of_row.iter().find(|&&it| names[it].eq_ignore_ascii_case("image.bytes"))
    {
        levels.push(vec!["image.width".to_owned(), "image.height".to_owned()]);
        sources.extend([0, 1].map(|axis| Source::Image { column, axis }));
    }
    Ok((Plan::enclosed(own, lists.item, &levels, request)?, sources))
}

/// One box of a row.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    row: Cells<'a>,
    sources: &'a [Source],
    list: usize,
    /// Its place in its list, and how many boxes that has.
    pub nth: usize,
    count: usize,
    image_size: Option<[u32; 2]>,
}

/// The boxes of a row, whose listed columns have been split into items.
pub fn items_of<'a>(
    row: Cells<'a>,
    sources: &'a [Source],
    exif: bool,
) -> impl Iterator<Item = Item<'a>> {
    let boxes = row.columns[sources[0].column()].as_ref();
    let lists = boxes.map_or(0..0, |column| column.lists_of(row.row));
    let count_of = move |list| boxes.map_or(0, |column| column.items_of(list).len());
    let has_boxes = || lists.clone().any(|list| count_of(list) > 0);
    let image = sources.last().filter(|it| matches!(it, Source::Image { .. }) && has_boxes());
    let bytes = image.and_then(|image| row.bytes(image.column()));
    let header = bytes.and_then(|bytes| {
        size_of_image(BufReader::with_capacity(512, Cursor::new(bytes)), exif).ok()
    });
    let image_size = header.map(|(size, _)| size);
    lists.flat_map(move |list| {
        let count = count_of(list);
        (0..count).map(move |nth| Item { row, sources, list, nth, count, image_size })
    })
}

impl<'a> Item<'a> {
    /// The place in the batch of the row, or of the item around the box, that has this column of the plan.
    pub fn place_of_owner(&self, column: Option<usize>) -> usize {
        let boxes = &self.row.columns[self.sources[0].column()];
        match (column.map(|column| self.sources[column]), boxes) {
            (Some(Source::Around { depth, .. }), Some(boxes)) => {
                boxes.item_around(self.list, depth)
            }
            _ => self.row.row,
        }
    }

    /// Asks the cells that have a column of the plan. A list of another length has nothing for the box.
    #[inline]
    fn ask<T: Default>(&self, column: usize, ask: impl FnOnce(&Cells<'a>, usize) -> T) -> T {
        match self.sources[column] {
            Source::Row(column) => ask(&self.row, column),
            Source::Around { column: in_file, .. } => {
                ask(&Cells { index: self.place_of_owner(Some(column)), ..self.row }, in_file)
            }
            Source::Item(column) => {
                let items =
                    self.row.columns[column].as_ref().map(|it: &Column| it.items_of(self.list));
                let Some(items) = items.filter(|items| items.len() == self.count) else {
                    return T::default();
                };
                ask(&Cells { index: items.start + self.nth, ..self.row }, column)
            }
            Source::Image { .. } => T::default(),
        }
    }
}

impl Row for Item<'_> {
    fn plain_number(&self, column: usize) -> Option<f64> {
        self.value(column).0.number()
    }

    #[inline]
    fn value(&self, column: usize) -> (Value, Span) {
        let Source::Image { axis, .. } = self.sources[column] else {
            return self.ask(column, Cells::value);
        };
        let unreadable =
            || Value::Bad("cannot be read from the stored image; store a whole one".into());
        (
            self.image_size.map_or_else(unreadable, |size| Value::Number(size[axis].into())),
            Span::default(),
        )
    }

    fn values(&self, column: usize) -> Vec<(Value, Span)> {
        self.ask(column, Cells::values)
    }

    #[inline]
    fn four_numbers(&self, column: usize) -> Option<(Bounds, [Span; 4])> {
        self.ask(column, Cells::four_numbers)
    }

    fn has_points(&self, column: usize) -> bool {
        self.ask(column, Cells::has_points)
    }

    fn place_shown(&self, column: usize) -> Option<BoxColumns> {
        let place = self.ask(column, Cells::place_shown)?;
        Some(BoxColumns::Packed(column, place.format()))
    }

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()> {
        self.ask(column, |cells, column| cells.geometry(column, shape).err()).map_or(Ok(()), Err)
    }

    fn text(&self, column: usize, records: &mut Records) -> Text {
        self.ask(column, |cells, column| cells.text(column, records))
    }

    fn key(&self, column: usize) -> u64 {
        self.ask(column, Cells::key)
    }
}
