//! The fields of a result. Each is declared once, in [`FIELDS`], for JSON and for flat tables alike.

use std::borrow::Cow;
use std::collections::BTreeMap;

use boxnest::{Edge, Relation};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::finding::Finding;
use crate::model::{self, Bounds, Outcome, Problem};
use crate::value::Number;

/// A finding, with what several of its fields need worked out once.
struct Judged<'a> {
    finding: &'a Finding,
    relation: Option<(Relation, f64)>,
    /// By edge: how far the record sticks out there, if it does.
    overshoots: [Option<f64>; 4],
}

/// The value of one field. `None` is a value that is not known.
enum Value<'a> {
    Text(Option<Cow<'a, str>>),
    /// A number that counts from 1.
    Ordinal(Option<u64>),
    Number(Option<f64>),
    /// A list of four numbers in JSON, and four columns in a table.
    Box(Option<Bounds>),
    /// The names of the edges that fail: a list in JSON, and words in a table.
    FailedEdges,
    /// An object of the edges that fail in JSON, and a column for each edge in a table.
    Overshoots,
    /// A list in JSON, and one text with semicolons in a table.
    Names(&'a [String]),
    /// The run did not ask for this field, so it is neither a key nor a column.
    NotAsked,
    /// A list of objects in JSON. It has no place in a table.
    Problems,
}

struct Field {
    name: &'static str,
    shown: Shown,
    value: for<'a> fn(&Judged<'a>) -> Value<'a>,
}

/// When a field is in the JSON. A table always has the same columns.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Always,
    IfKnown,
    UnlessInvalid,
    OnlyInTables,
    OnlyInJsonIfKnown,
    OnlyInJsonIfInvalid,
}

const fn field(
    name: &'static str,
    shown: Shown,
    value: for<'a> fn(&Judged<'a>) -> Value<'a>,
) -> Field {
    Field { name, shown, value }
}

fn text(text: &Option<String>) -> Value<'_> {
    Value::Text(text.as_deref().map(Cow::from))
}

/// The order is that of a table's columns, and of the keys in JSON.
const FIELDS: &[Field] = &[
    field("file", Shown::Always, |it| Value::Text(Some(Cow::from(&*it.finding.file)))),
    field("record", Shown::Always, |it| Value::Ordinal(Some(it.finding.record))),
    field("line", Shown::Always, |it| Value::Ordinal(it.finding.line)),
    field("id", Shown::Always, |it| text(&it.finding.id)),
    field("outcome", Shown::Always, |it| Value::Text(Some(it.finding.outcome.name().into()))),
    field("relation", Shown::IfKnown, |it| Value::Text(it.relation.map(|(r, _)| r.name().into()))),
    field("inside_share", Shown::IfKnown, |it| Value::Number(it.relation.map(|(_, share)| share))),
    field("failed", Shown::UnlessInvalid, |_| Value::FailedEdges),
    field("inner", Shown::Always, |it| Value::Box(it.finding.inner)),
    field("outer", Shown::Always, |it| Value::Box(it.finding.outer)),
    field("overshoot", Shown::UnlessInvalid, |_| Value::Overshoots),
    field("outer_id", Shown::IfKnown, |it| text(&it.finding.outer_id)),
    field("image", Shown::IfKnown, |it| text(&it.finding.image)),
    field("page", Shown::IfKnown, |it| Value::Ordinal(it.finding.page)),
    field("kind", Shown::IfKnown, |it| text(&it.finding.kind)),
    field("label", Shown::IfKnown, |it| text(&it.finding.label)),
    field("class_name", Shown::OnlyInJsonIfKnown, |it| text(&it.finding.class_name)),
    field("row", Shown::OnlyInJsonIfKnown, |it| {
        Value::Ordinal(it.finding.row_and_item.map(|it| it[0]))
    }),
    field("item", Shown::OnlyInJsonIfKnown, |it| {
        Value::Ordinal(it.finding.row_and_item.map(|it| it[1]))
    }),
    field("errors", Shown::OnlyInJsonIfInvalid, |_| Value::Problems),
    field("error", Shown::OnlyInTables, |it| {
        Value::Text(Some(Problem::join(&it.finding.errors).into()))
    }),
    field("wkt", Shown::OnlyInTables, |it| Value::Text(it.finding.inner.map(|b| wkt(b).into()))),
    field("outer_ids", Shown::UnlessInvalid, |it| {
        it.finding.outer_ids.as_deref().map_or(Value::NotAsked, Value::Names)
    }),
    field("uncovered", Shown::IfKnown, |it| {
        it.finding.covered.map_or(Value::NotAsked, |covered| Value::Box(covered.rest))
    }),
];

impl<'a> Judged<'a> {
    fn of(finding: &'a Finding) -> Self {
        let mut overshoots = [None; 4];
        for (edge, by) in finding.overshoots() {
            overshoots[edge.index()] = Some(by);
        }
        Self { finding, relation: finding.relation(), overshoots }
    }

    /// Each edge that fails, and by how much.
    fn failures(&self) -> impl Iterator<Item = (Edge, f64)> {
        Edge::ALL.into_iter().filter_map(|edge| Some((edge, self.overshoots[edge.index()]?)))
    }
}

/// A box with no area would not be seen as a polygon.
fn wkt(bounds: Bounds) -> String {
    let [x0, y0, x1, y1] = bounds.map(|bound| Number(bound).to_string());
    match (x0 == x1, y0 == y1) {
        (true, true) => format!("POINT ({x0} {y0})"),
        (false, false) => {
            format!("POLYGON (({x0} {y0}, {x1} {y0}, {x1} {y1}, {x0} {y1}, {x0} {y0}))")
        }
        _ => format!("LINESTRING ({x0} {y0}, {x1} {y1})"),
    }
}

/// The first keys of a line say where in which file its record is.
const ABOUT_THE_FILE: usize = 4;

/// A finding for a box that came from no file.
pub struct Located(pub Finding);

impl Serialize for Located {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        serialize_fields(&self.0, &FIELDS[ABOUT_THE_FILE..], &mut map)?;
        map.end()
    }
}

fn serialize_fields<M: SerializeMap>(
    finding: &Finding,
    fields: &[Field],
    map: &mut M,
) -> Result<(), M::Error> {
    let judged = Judged::of(finding);
    for field in fields {
        if let Some(value) = field.json_value(&judged) {
            map.serialize_entry(field.name, &InJson(value, &judged))?;
        }
    }
    if !finding.fields.is_empty() {
        let carried: BTreeMap<_, _> = finding.fields.iter().map(|(name, it)| (name, it)).collect();
        map.serialize_entry("fields", &carried)?;
    }
    Ok(())
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", "record")?;
        serialize_fields(self, FIELDS, &mut map)?;
        map.end()
    }
}

impl Field {
    /// `None` if the field is left out of this record's JSON.
    fn json_value<'a>(&self, judged: &Judged<'a>) -> Option<Value<'a>> {
        if self.shown == Shown::OnlyInTables {
            return None;
        }
        let value = (self.value)(judged);
        let is_unknown = matches!(
            value,
            Value::Text(None) | Value::Ordinal(None) | Value::Number(None) | Value::Box(None)
        );
        let is_invalid = judged.finding.outcome == Outcome::Invalid;
        let is_shown = match self.shown {
            Shown::Always | Shown::OnlyInTables => true,
            Shown::IfKnown | Shown::OnlyInJsonIfKnown => !is_unknown,
            Shown::UnlessInvalid => !is_invalid,
            Shown::OnlyInJsonIfInvalid => is_invalid,
        };
        (is_shown && !matches!(value, Value::NotAsked)).then_some(value)
    }

    fn is_in_tables(&self) -> bool {
        !matches!(self.shown, Shown::OnlyInJsonIfKnown | Shown::OnlyInJsonIfInvalid)
    }
}

struct InJson<'a>(Value<'a>, &'a Judged<'a>);

impl Serialize for InJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(value, judged) = self;
        match value {
            Value::Text(text) => text.serialize(serializer),
            Value::Ordinal(number) => number.serialize(serializer),
            Value::Number(number) => number.map(Number).serialize(serializer),
            Value::Box(bounds) => bounds.map(|bounds| bounds.map(Number)).serialize(serializer),
            Value::FailedEdges => serializer.collect_seq(judged.failures().map(|(edge, _)| edge)),
            Value::Overshoots => {
                serializer.collect_map(judged.failures().map(|(edge, by)| (edge, Number(by))))
            }
            Value::Names(names) => names.serialize(serializer),
            Value::NotAsked => serializer.serialize_none(),
            Value::Problems => judged.finding.errors.serialize(serializer),
        }
    }
}

/// One cell of a flat table. All the cells of a column are of one kind.
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    /// A number that counts from 1.
    Ordinal(Option<u64>),
    Number(Option<f64>),
}

/// The names of the columns of [`Finding::blank`]. A carried field whose name is taken gets `field_` before it.
pub fn table_columns(blank: &Finding) -> Vec<String> {
    let mut own = Vec::new();
    for field in FIELDS.iter().filter(|field| field.is_in_tables()) {
        match (field.value)(&Judged::of(blank)) {
            Value::Box(_) | Value::Overshoots => {
                own.extend(model::FIELDS.map(|bound| format!("{}_{bound}", field.name)));
            }
            Value::NotAsked => {}
            _ => own.push(field.name.to_owned()),
        }
    }
    let column =
        |name: &String| if own.contains(name) { format!("field_{name}") } else { name.clone() };
    let carried: Vec<_> = blank.fields.iter().map(|(name, _)| column(name)).collect();
    [own, carried].concat()
}

impl Finding {
    /// One cell for each of [`table_columns`].
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let judged = Judged::of(self);
        let has_verdict = self.inner.is_some() && self.outer.is_some();
        let mut cells = Vec::with_capacity(2 * FIELDS.len() + self.fields.len());
        for field in FIELDS.iter().filter(|field| field.is_in_tables()) {
            match (field.value)(&judged) {
                Value::Text(text) => cells.push(Cell::Text(text.unwrap_or_default())),
                Value::Ordinal(number) => cells.push(Cell::Ordinal(number)),
                Value::Number(number) => cells.push(Cell::Number(number)),
                Value::Box(bounds) => {
                    cells.extend((0..4).map(|i| Cell::Number(bounds.map(|b| b[i]))))
                }
                Value::FailedEdges => {
                    let names: Vec<_> = judged.failures().map(|(edge, _)| edge.name()).collect();
                    cells.push(Cell::Text(names.join(" ").into()));
                }
                Value::Overshoots => {
                    let cell =
                        |by: Option<f64>| Cell::Number(has_verdict.then(|| by.unwrap_or(0.0)));
                    cells.extend(judged.overshoots.map(cell));
                }
                Value::Names(names) => cells.push(Cell::Text(names.join("; ").into())),
                Value::Problems | Value::NotAsked => {}
            }
        }
        cells.extend(self.fields.iter().map(|(_, value)| Cell::Text(value.into())));
        cells.into_iter()
    }
}
