//! One pair of boxes, as every front end answers it.

use boxnest::internal::unchecked_verdict;
use boxnest::{Edge, Relation, Role, Verdict};
use serde::Serialize;

use crate::model::{ByEdge, Code, Parsed, Problem, Unchecked, side};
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

/// The ends of two boxes on a third axis, where they have one.
#[derive(Clone, Copy, Default)]
pub struct Heights {
    pub outer: Option<[f64; 2]>,
    pub inner: Option<[f64; 2]>,
}

impl Heights {
    pub fn are_any(self) -> bool {
        self.outer.is_some() || self.inner.is_some()
    }

    /// Turns "contained" into a refusal where the heights show that it would be false.
    pub fn vet(self, verdict: Verdict, tolerance: Tolerance) -> Result<Verdict, Vec<Problem>> {
        let (Some([floor, ceiling]), Some([min, max])) = (self.outer, self.inner) else {
            return Ok(verdict);
        };
        let [floor, _, ceiling, _] = tolerance.widen([floor, floor, ceiling, ceiling]);
        if !verdict.contains() || (floor <= min && max <= ceiling) {
            return Ok(verdict);
        }
        let why = format!(
            "the inner's z runs from {} to {}, beyond the outer's {} to {}, and boxnest checks only \
             two axes; leave the heights out to check x and y alone",
            Number(min),
            Number(max),
            Number(floor),
            Number(ceiling)
        );
        let field = if min < floor { "min_z" } else { "max_z" };
        Err(Problem::of_record(Code::Inverted, Role::Inner, field, why))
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
