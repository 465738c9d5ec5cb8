//! Findings as a flat table, in which each column has one type.

use std::borrow::Cow;

use super::finding::Finding;
use crate::model::{Bounds, Problem};
use crate::value::Number;
use boxnest::Edge;

pub enum Cell<'a> {
    Text(Cow<'a, str>),
    /// Counted from 1.
    Ordinal(Option<u64>),
    Number(Option<f64>),
}

const COLUMNS: [&str; 27] = [
    "file",
    "record",
    "line",
    "id",
    "outcome",
    "relation",
    "inside_share",
    "failed",
    "inner_min_x",
    "inner_min_y",
    "inner_max_x",
    "inner_max_y",
    "outer_min_x",
    "outer_min_y",
    "outer_max_x",
    "outer_max_y",
    "overshoot_min_x",
    "overshoot_min_y",
    "overshoot_max_x",
    "overshoot_max_y",
    "outer_id",
    "image",
    "page",
    "kind",
    "label",
    "error",
    "wkt",
];

/// The names of the columns. A carried field whose name is taken has `field_` before it.
pub fn table_columns(carried: &[String]) -> Vec<String> {
    let own = |name: &String| {
        if COLUMNS.contains(&&name[..]) { format!("field_{name}") } else { name.clone() }
    };
    COLUMNS.into_iter().map(String::from).chain(carried.iter().map(own)).collect()
}

impl Finding {
    /// One for each of [`table_columns`].
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        fn text(text: &Option<String>) -> Cell<'_> {
            Cell::Text(text.as_deref().unwrap_or_default().into())
        }
        let numbers = |bounds: Option<Bounds>| {
            [0, 1, 2, 3].map(|i| Cell::Number(bounds.map(|bounds| bounds[i])))
        };
        let mut overshoots = self.inner.and(self.outer).map(|_| [0.0; 4]);
        let mut failed = String::new();
        for (edge, by) in self.overshoots() {
            overshoots.iter_mut().for_each(|all| all[Edge::index(edge)] = by);
            failed.extend([if failed.is_empty() { "" } else { " " }, edge.name()]);
        }
        let (relation, share) = self.relation().unzip();
        let head = [
            Cell::Text(Cow::from(&*self.file)),
            Cell::Ordinal(Some(self.record)),
            Cell::Ordinal(self.line),
            text(&self.id),
            Cell::Text(self.outcome.name().into()),
            Cell::Text(relation.map_or("", |relation| relation.name()).into()),
            Cell::Number(share),
            Cell::Text(failed.into()),
        ];
        let tail = [
            text(&self.outer_id),
            text(&self.image),
            Cell::Ordinal(self.page),
            text(&self.kind),
            text(&self.label),
            Cell::Text(Problem::join(&self.errors).into()),
            Cell::Text(self.inner.map(wkt).unwrap_or_default().into()),
        ];
        let bounds = [self.inner, self.outer, overshoots].into_iter().flat_map(numbers);
        head.into_iter()
            .chain(bounds)
            .chain(tail)
            .chain(self.fields.iter().map(|(_, value)| Cell::Text(value.into())))
    }
}

/// A box with no area would not be seen as a polygon.
fn wkt(bounds: Bounds) -> String {
    let [a, b, c, d] = &bounds.map(|bound| Number(bound).to_string());
    match (a == c, b == d) {
        (true, true) => ["POINT (", a, " ", b, ")"].concat(),
        (false, false) => [
            "POLYGON ((",
            a,
            " ",
            b,
            ", ",
            c,
            " ",
            b,
            ", ",
            c,
            " ",
            d,
            ", ",
            a,
            " ",
            d,
            ", ",
            a,
            " ",
            b,
            "))",
        ]
        .concat(),
        _ => ["LINESTRING (", a, " ", b, ", ", c, " ", d, ")"].concat(),
    }
}
