//! One pair of boxes, as every front end answers it.

use boxnest::internal::unchecked_verdict;
use boxnest::{Edge, Relation, Verdict};
use serde::Serialize;

use crate::model::{ByEdge, Parsed, Problem, Unchecked, side};
use crate::value::{Number, Tolerance};

/// The verdict on two boxes, or the problems of both.
pub fn check(outer: Parsed, inner: Parsed, tolerance: Tolerance) -> Result<Verdict, Vec<Problem>> {
    match (outer, inner) {
        (Ok(outer), Ok(inner)) => Ok(unchecked_verdict(tolerance.widen(outer), inner)),
        (outer, inner) => {
            Err([outer, inner].into_iter().filter_map(Result::err).flatten().collect())
        }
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
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        unchecked: &'static [Unchecked],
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
    pub fn new(result: Result<Verdict, Vec<Problem>>, y_down: bool, has_z: bool) -> Self {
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
            unchecked: if has_z { &[Unchecked::Z] } else { &[] },
        }
    }
}
