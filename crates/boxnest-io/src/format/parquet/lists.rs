//! Finds out whether a file's rows have lists of boxes, and which other lists run beside those.

use std::fs::File;
use std::sync::Arc;

use parquet::basic::{Repetition, Type};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::SchemaDescriptor;

use super::column::Column;
use super::is_list_of_numbers;
use super::pages::Foreknown;
use crate::decode::table::beside::{Bearing, Lengths};
use crate::decode::table::columns::position;
use crate::decode::table::enclosing::{Item, columns_of_boxes};
use crate::decode::table::names;
use crate::decode::table::plan::{Plan, joined};
use crate::model::{Choice, Error, Result};
use crate::value::{Against, Request};

const SAMPLED_ROWS: usize = 1000;

pub struct Lists {
    /// The columns that have an item for each box. Those of the box come first.
    pub columns: Vec<ListColumn>,
    pub item: Item,
    /// The names of the lists beside the boxes.
    pub beside: Vec<String>,
    /// A list that is as long as the boxes, perhaps by chance.
    pub unsure: Option<Arc<str>>,
}

#[derive(Clone, Copy)]
pub struct ListColumn {
    pub number: usize,
    /// The definition level from which on there is an item, and not an empty or missing list.
    pub item_level: i16,
}

/// The outermost list on the way to a column: the names that lead to it, and its `item_level`.
fn outermost_list(schema: &SchemaDescriptor, number: usize) -> Option<(Vec<String>, i16)> {
    let column = schema.column(number);
    let mut node = schema.root_schema();
    let mut level = 0;
    for (depth, name) in column.path().parts().iter().enumerate() {
        node = node.get_fields().iter().find(|field| field.name() == name)?;
        let repetition = node.get_basic_info().repetition();
        level += i16::from(repetition != Repetition::REQUIRED);
        if repetition == Repetition::REPEATED {
            return Some((column.path().parts()[..=depth].into(), level));
        }
    }
    None
}

/// A column's name within the field that it is in: `bbox` for `objects.bbox`.
pub fn short_name(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, within)| within)
}

fn field_of(name: &str) -> &str {
    name.split_once('.').map_or("", |(field, _)| field)
}

/// One way to find boxes in lists.
struct Candidate {
    key: String,
    columns: Vec<usize>,
    item: Item,
}

struct Search<'a> {
    file: &'a Arc<File>,
    metadata: &'a ParquetMetaData,
    names: &'a [String],
    request: &'a Request,
}

impl Lists {
    /// `None` if each row is one record.
    pub fn find(
        file: &Arc<File>,
        metadata: &ParquetMetaData,
        names: &[String],
        request: &Request,
    ) -> Result<Option<Self>> {
        let search = Search { file, metadata, names, request };
        let mut candidates = search.bare_boxes()?;
        candidates.extend(search.named_boxes());
        let read = &request.read;
        if let Some(key) = read.key.first() {
            candidates.retain(|it| it.key == *key || field_of(&it.key) == key);
        }
        if let Some(given) = read.columns.iter().flatten().chain(&read.geometry).next() {
            candidates.retain(|it| {
                position(names, given).is_some_and(|given| it.columns.contains(&given))
            });
        }
        let of_rows =
            search.box_of_each_row().filter(|_| read.key.is_empty() && !read.names_the_box());
        match (&candidates[..], of_rows) {
            ([], _) => Ok(None),
            ([only], None) => search.with_lists_beside(only).map(Some),
            (several, of_rows) => {
                let keys = several.iter().map(|it| Choice::of("key", &it.key));
                let choices: Vec<_> =
                    keys.chain(of_rows.map(|it| Choice::of("columns", it))).collect();
                Err(Error::new(format!("has boxes in {} places", choices.len()))
                    .with_choices(choices))
            }
        }
    }
}

impl Search<'_> {
    fn schema(&self) -> &SchemaDescriptor {
        self.metadata.file_metadata().schema_descr()
    }

    /// The names of the columns that are so many lists deep. The others are blank.
    fn names_at_depth(&self, depth: i16) -> Vec<String> {
        let columns = self.schema().columns().iter().zip(self.names);
        columns
            .map(
                |(it, name)| if it.max_rep_level() == depth { name.clone() } else { String::new() },
            )
            .collect()
    }

    fn plan_of(&self, names: Vec<String>) -> Option<Plan> {
        let plan =
            Plan::new(names, &Request { against: Against::Given, ..Request::default() }).ok()?;
        plan.inner.is_box().then_some(plan)
    }

    fn box_of_each_row(&self) -> Option<String> {
        let plan = self.plan_of(self.names_at_depth(0))?;
        let is_outer = names::words(&plan.names[plan.inner.columns()[0]])
            .iter()
            .any(|it| names::OUTER_FAMILIES.contains(&&it[..]));
        (!is_outer).then(|| joined(&plan.names, plan.inner.columns()))
    }

    /// Lists of lists of numbers, whose names say that those are boxes.
    fn bare_boxes(&self) -> Result<Vec<Candidate>> {
        let read = &self.request.read;
        let mut found = Vec::new();
        for (number, (about, name)) in self.schema().columns().iter().zip(self.names).enumerate() {
            let own_name = names::singular(name);
            let is_given = read
                .key
                .iter()
                .chain(read.columns.iter().flatten())
                .any(|it| position(self.names, it) == Some(number));
            let is_outline = names::OUTLINE_WORDS.contains(&own_name);
            let is_named = is_given || is_outline || names::is_box_name(name);
            let is_list = match about.max_rep_level() {
                _ if !is_named || !is_list_of_numbers(about) => false,
                2 => self.has_items_of_four_or_more(number)?,
                depth => depth == 3,
            };
            found.extend(is_list.then(|| Candidate {
                key: name.clone(),
                columns: vec![number],
                item: Item::Bare,
            }));
        }
        // A box's own polygon is no second place.
        let has_a_box = |field: &str| {
            found.iter().any(|it| field_of(&it.key) == field && names::is_box_name(&it.key))
        };
        let is_kept: Vec<_> = found
            .iter()
            .map(|it| {
                names::is_box_name(&it.key)
                    || !has_a_box(field_of(&it.key))
                    || read.key.contains(&it.key)
            })
            .collect();
        Ok(found
            .into_iter()
            .zip(is_kept)
            .filter_map(|(it, is_kept)| is_kept.then_some(it))
            .collect())
    }

    /// Lists of pairs are the points of one shape.
    fn has_items_of_four_or_more(&self, number: usize) -> Result<bool> {
        let mut verdict = None;
        self.sample(&[number], |columns, row| {
            let items = columns[0].items_of(row);
            let mut lengths = items.map(|item| columns[0].values_of(item).len());
            verdict = verdict.or(lengths.find(|&len| len > 0).map(|len| len >= 4));
        })?;
        Ok(verdict.unwrap_or(true))
    }

    /// Lists of numbers whose names make a box together, such as `xmin` and `ymin`.
    fn named_boxes(&self) -> Vec<Candidate> {
        let listed = self.names_at_depth(1);
        let mut fields: Vec<_> =
            listed.iter().filter(|it| !it.is_empty()).map(|it| field_of(it)).collect();
        fields.sort_unstable();
        fields.dedup();
        let candidate = |field: &str| {
            let within = |name: &String| {
                if field_of(name) == field { short_name(name).to_owned() } else { String::new() }
            };
            let given = self.request.read.columns.iter().flatten().map(|it| position(&listed, it));
            let given: Option<Vec<_>> = given.collect();
            let columns = match given.filter(|it| it.len() > 1 && field_of(&listed[it[0]]) == field)
            {
                Some(given) => given,
                None => self.plan_of(listed.iter().map(within).collect())?.inner.columns().to_vec(),
            };
            let key = if field.is_empty() { &listed[columns[0]] } else { field };
            (columns.len() > 1).then(|| Candidate {
                key: key.to_owned(),
                columns,
                item: Item::Named,
            })
        };
        fields.into_iter().filter_map(candidate).collect()
    }

    /// Calls `each` with some columns, split into items, for each of the first rows.
    fn sample(&self, numbers: &[usize], mut each: impl FnMut(&[Column], usize)) -> Result<()> {
        let mut left = SAMPLED_ROWS;
        for group in self.metadata.row_groups().iter().take(SAMPLED_ROWS) {
            let len = super::column::rows(group)?.min(left);
            if len == 0 {
                continue;
            }
            let mut columns = Vec::new();
            for &number in numbers {
                let mut column = Column::open(self.file, group, number, Foreknown::default())?;
                column.read(len)?;
                column.split_into_items(outermost_list(self.schema(), number).map_or(0, |it| it.1));
                columns.push(column);
            }
            (0..len).for_each(|row| each(&columns, row));
            left -= len;
        }
        Ok(())
    }

    fn with_lists_beside(&self, boxes: &Candidate) -> Result<Lists> {
        let list_of = |number: usize| outermost_list(self.schema(), number);
        let own_list = list_of(boxes.columns[0]).map(|(way, _)| way);
        let of_boxes = columns_of_boxes(&self.names_at_depth(1));
        let (fellows, others): (Vec<_>, Vec<_>) = (0..self.names.len())
            .filter(|number| list_of(*number).is_some() && !boxes.columns.contains(number))
            .partition(|&number| list_of(number).map(|(way, _)| way) == own_list);
        let is_readable =
            |&number: &usize| self.schema().column(number).physical_type() != Type::INT96;
        let others: Vec<_> = others
            .into_iter()
            .filter(|it| {
                !of_boxes.contains(it) || field_of(&self.names[*it]) == field_of(&boxes.key)
            })
            .collect();
        let sampled: Vec<_> = [boxes.columns[0]]
            .into_iter()
            .chain(others.iter().copied().filter(is_readable))
            .collect();
        let mut lengths = Lengths::new(self.request.read.beside.as_ref());
        self.sample(&sampled, |columns, row| {
            for (column, &number) in columns.iter().zip(&sampled).skip(1) {
                lengths.note(
                    &self.names[number],
                    column.items_of(row).len(),
                    columns[0].items_of(row).len(),
                );
            }
        })?;
        lengths.refuse_unknown()?;
        let bearing = |number: &usize| lengths.bearing(&self.names[*number]);
        let unsure = others.iter().find(|it| bearing(it) == Bearing::Unsure);
        let beside = others.iter().filter(|it| bearing(it) != Bearing::Apart);
        let numbers = boxes.columns.iter().chain(&fellows).chain(beside);
        let column = |&number: &usize| Some(ListColumn { number, item_level: list_of(number)?.1 });
        Ok(Lists {
            columns: numbers.filter_map(column).collect(),
            item: boxes.item,
            beside: lengths.names_beside(),
            unsure: unsure.map(|&number| self.names[number].as_str().into()),
        })
    }
}
