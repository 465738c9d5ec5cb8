//! One pair of boxes, as every front end answers it.

use boxnest::internal::unchecked_verdict;
use boxnest::{Edge, Relation, Verdict};
use serde::{Deserialize, Serialize};

use crate::number::Number;
use crate::problem::{Parsed, Problem};
use crate::tolerance::Tolerance;

/// The verdict on two boxes, or the problems of both.
pub fn check(outer: Parsed, inner: Parsed, tolerance: Tolerance) -> Result<Verdict, Vec<Problem>> {
    match (outer, inner) {
        (Ok(outer), Ok(inner)) => Ok(unchecked_verdict(tolerance.widen(outer), inner)),
        (outer, inner) => {
            Err([outer, inner].into_iter().filter_map(Result::err).flatten().collect())
        }
    }
}

pub fn side(edge: Edge, y_down: bool) -> &'static str {
    if y_down { edge.side_y_down() } else { edge.side() }
}

/// One value for each edge, which is a JSON object keyed by the edges' names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ByEdge<T>(pub [T; 4]);

impl<T: Serialize> Serialize for ByEdge<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Edge::ALL.iter().zip(&self.0))
    }
}

impl<'de> Deserialize<'de> for ByEdge<u64> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let counts = std::collections::BTreeMap::<Edge, u64>::deserialize(deserializer)?;
        Ok(Self(Edge::ALL.map(|edge| counts.get(&edge).copied().unwrap_or(0))))
    }
}

/// The JSON form of [`check`]'s result.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Verdict {
        contains: bool,
        relation: Relation,
        failed: Vec<Edge>,
        edges: Box<ByEdge<EdgeAnswer>>,
    },
    Invalid {
        errors: Vec<Problem>,
    },
}

#[derive(Serialize)]
pub struct EdgeAnswer {
    side: &'static str,
    ok: bool,
    outer: Number,
    inner: Number,
    margin: Option<Number>,
}

impl Answer {
    pub fn new(result: Result<Verdict, Vec<Problem>>, y_down: bool) -> Self {
        let verdict = match result {
            Ok(verdict) => verdict,
            Err(errors) => return Self::Invalid { errors },
        };
        let edges = Edge::ALL.map(|edge| EdgeAnswer {
            side: side(edge, y_down),
            ok: verdict.holds(edge),
            outer: Number(verdict.outer(edge)),
            inner: Number(verdict.inner(edge)),
            margin: verdict.margin(edge).map(Number),
        });
        Self::Verdict {
            contains: verdict.contains(),
            relation: verdict.relation(),
            failed: verdict.failed().collect(),
            edges: Box::new(ByEdge(edges)),
        }
    }
}
