//! Finds out whether a file's rows have lists of boxes, and which other lists run beside those.

use std::fs::File;
use std::sync::Arc;

use parquet::basic::Type;
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::SchemaDescriptor;

use super::column::Column;
use super::is_list_of_numbers;
use super::nesting::Nested;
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
    /// The columns of the items of further lists, between the boxes and their row.
    pub around: Vec<ListColumn>,
    pub item: Item,
    /// The names of the lists beside the boxes.
    pub beside: Vec<String>,
    /// A list that is as long as the boxes, perhaps by chance.
    pub unsure: Option<Arc<str>>,
}

pub struct ListColumn {
    pub number: usize,
    /// Its name as the boxes see it.
    pub name: String,
    /// For each list on the way to its items, the definition level from which on there is an item.
    pub item_levels: Vec<i16>,
}

/// One way to find boxes in lists.
struct Candidate {
    key: String,
    /// What the names of its columns start with.
    field: String,
    /// How many lists deep its boxes lie.
    depth: usize,
    columns: Vec<usize>,
    item: Item,
}

struct Search<'a> {
    file: &'a Arc<File>,
    metadata: &'a ParquetMetaData,
    names: &'a [String],
    nested: Vec<Nested>,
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
        let schema = metadata.file_metadata().schema_descr();
        let nested = names.iter().enumerate().map(|(nth, name)| Nested::of(schema, nth, name));
        let search = Search { file, metadata, names, nested: nested.collect(), request };
        let mut candidates = search.bare_boxes()?;
        let deepest = search.nested.iter().map(Nested::depth).max().unwrap_or(0);
        candidates.extend((1..=deepest).flat_map(|depth| search.named_boxes(depth)));
        let read = &request.read;
        if let Some(key) = read.key.first() {
            candidates.retain(|it| it.key == *key || it.field == *key);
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
    fn names_at_depth(&self, depth: usize) -> Vec<String> {
        let name = |it: &Nested| if it.depth() == depth { it.name.clone() } else { String::new() };
        self.nested.iter().map(name).collect()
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
            let nested = &self.nested[number];
            if !is_named || !is_list_of_numbers(about) || nested.depth() < 2 {
                continue;
            }
            // A box is one list of numbers, or else two: a list of points.
            let depth = nested.depth() - if self.has_points(number)? { 2 } else { 1 };
            found.extend((depth > 0).then(|| Candidate {
                key: name.clone(),
                field: nested.field(depth).into(),
                depth,
                columns: vec![number],
                item: Item::Bare,
            }));
        }
        // A box's own polygon is no second place.
        let with_a_box = found.iter().filter(|it| names::is_box_name(&it.key));
        let fields_with_a_box: Vec<_> = with_a_box.map(|it| it.field.clone()).collect();
        found.retain(|it| {
            let own_fields = (1..=it.depth).map(|depth| self.nested[it.columns[0]].field(depth));
            let is_own_polygon = own_fields
                .skip(it.depth.saturating_sub(2))
                .any(|field| fields_with_a_box.iter().any(|other| other == field));
            names::is_box_name(&it.key) || !is_own_polygon || read.key.contains(&it.key)
        });
        Ok(found)
    }

    /// Whether the innermost lists of a column are too short to be boxes, and so are points.
    fn has_points(&self, number: usize) -> Result<bool> {
        let depth = self.nested[number].depth();
        let mut verdict = None;
        self.sample(&[number], depth - 1, |columns, list| {
            let items = columns[0].items_of(list);
            let mut lengths = items.map(|item| columns[0].values_of(item).len());
            verdict = verdict.or(lengths.find(|&len| len > 0).map(|len| len < 4));
        })?;
        Ok(verdict.unwrap_or(depth > 2 && !names::is_box_name(&self.names[number])))
    }

    /// Lists of numbers whose names make a box together, such as `xmin` and `ymin`.
    fn named_boxes(&self, depth: usize) -> Vec<Candidate> {
        let listed = self.names_at_depth(depth);
        let is_in = |it: &Nested, field: &str| it.depth() == depth && it.field(depth) == field;
        let at_depth = self.nested.iter().filter(|it| it.depth() == depth);
        let mut fields: Vec<_> = at_depth.map(|it| it.field(depth)).collect();
        fields.sort_unstable();
        fields.dedup();
        let candidate = |field: &str| {
            let within = |it: &Nested| {
                if is_in(it, field) { it.short_name(depth).to_owned() } else { String::new() }
            };
            let given = self.request.read.columns.iter().flatten().map(|it| position(&listed, it));
            let given: Option<Vec<_>> = given.collect();
            let columns = match given.filter(|it| it.len() > 1 && is_in(&self.nested[it[0]], field))
            {
                Some(given) => given,
                None => {
                    self.plan_of(self.nested.iter().map(within).collect())?.inner.columns().into()
                }
            };
            let key = if field.is_empty() { &listed[columns[0]] } else { field };
            (columns.len() > 1).then(|| Candidate {
                key: key.to_owned(),
                field: field.to_owned(),
                depth,
                columns,
                item: Item::Named,
            })
        };
        fields.into_iter().filter_map(candidate).collect()
    }

    /// Calls `each` with some columns, split into the items at this depth, for each list of such items
    /// in the first rows.
    fn sample(
        &self,
        numbers: &[usize],
        depth: usize,
        mut each: impl FnMut(&[Column], usize),
    ) -> Result<()> {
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
                column.split_into_items(&self.nested[number].item_levels(depth));
                columns.push(column);
            }
            let lists = (0..len).flat_map(|row| columns[0].lists_of(row));
            lists.for_each(|list| each(&columns, list));
            left -= len;
        }
        Ok(())
    }

    /// The lengths in the first rows of these `others`, beside those of the boxes.
    fn lengths(&self, boxes: &Candidate, others: &[usize]) -> Result<Lengths> {
        let is_readable =
            |&&number: &&usize| self.schema().column(number).physical_type() != Type::INT96;
        let mut sampled = vec![boxes.columns[0]];
        sampled.extend(others.iter().filter(is_readable));
        let mut lengths = Lengths::new(self.request.read.beside.as_ref());
        self.sample(&sampled, boxes.depth, |columns, list| {
            let count = columns[0].items_of(list).len();
            for (column, &number) in columns.iter().zip(&sampled).skip(1) {
                lengths.note(&self.names[number], column.items_of(list).len(), count);
            }
        })?;
        lengths.refuse_unknown()?;
        Ok(lengths)
    }

    fn with_lists_beside(&self, boxes: &Candidate) -> Result<Lists> {
        let depth = boxes.depth;
        let shared = |number: usize| {
            self.nested[number].shared_depth(&self.nested[boxes.columns[0]]).min(depth)
        };
        let rest = (0..self.names.len()).filter(|number| !boxes.columns.contains(number));
        let (fellows, rest): (Vec<_>, Vec<_>) = rest.partition(|&number| shared(number) == depth);
        let of_boxes = columns_of_boxes(&self.names_at_depth(depth));
        let may_be_beside = |&number: &usize| {
            let nested = &self.nested[number];
            shared(number) == depth - 1
                && nested.depth() >= depth
                && (!of_boxes.contains(&number) || nested.field(depth) == boxes.field)
        };
        let others: Vec<_> = rest.iter().copied().filter(may_be_beside).collect();
        let lengths = self.lengths(boxes, &others)?;
        let bearing = |number: &usize| lengths.bearing(&self.names[*number]);
        let unsure = others.iter().find(|it| bearing(it) == Bearing::Unsure);
        let beside: Vec<_> = others.iter().filter(|it| bearing(it) != Bearing::Apart).collect();
        let listed = |&number: &usize| ListColumn {
            number,
            name: self.nested[number].short_name(depth).into(),
            item_levels: self.nested[number].item_levels(depth),
        };
        let enclosing = |&number: &usize| ListColumn {
            number,
            name: self.nested[number].name_within(shared(number)).into(),
            item_levels: self.nested[number].item_levels(shared(number)),
        };
        let around = rest.iter().filter(|&it| shared(*it) > 0 && !beside.contains(&it));
        Ok(Lists {
            around: around.map(enclosing).collect(),
            columns: boxes.columns.iter().chain(&fellows).chain(beside).map(listed).collect(),
            item: boxes.item,
            beside: lengths.names_beside(),
            unsure: unsure.map(|&number| self.names[number].as_str().into()),
        })
    }
}
