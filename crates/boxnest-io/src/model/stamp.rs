//! A record's verdict, as the five fields that `--mark` writes into it.

use std::borrow::Cow;

use boxnest::Edge;

pub struct StampField {
    /// It has at most ten characters, so that it fits a Shapefile.
    pub name: &'static str,
    #[cfg_attr(not(feature = "gpkg"), allow(dead_code, reason = "text formats have no types"))]
    pub is_number: bool,
}

pub const STAMP_FIELDS: [StampField; 5] = [
    StampField { name: "bn_outcome", is_number: false },
    StampField { name: "bn_failed", is_number: false },
    StampField { name: "bn_out_by", is_number: true },
    StampField { name: "bn_share", is_number: true },
    StampField { name: "bn_outer", is_number: false },
];

/// `None` is a value that is not known.
#[derive(Clone, Debug, Default)]
pub struct Stamp {
    pub outcome: &'static str,
    /// The bits of the edges that fail.
    pub failed: Option<u8>,
    pub out_by: Option<f64>,
    pub share: Option<f64>,
    pub outer: Option<Box<str>>,
}

pub enum StampValue<'a> {
    Text(Option<Cow<'a, str>>),
    Number(Option<f64>),
}

impl Stamp {
    /// In the order of [`STAMP_FIELDS`].
    pub fn values(&self) -> [StampValue<'_>; 5] {
        let names = |bits: u8| {
            let failed = Edge::ALL.into_iter().filter(|edge| bits & edge.bit() != 0);
            failed.map(Edge::name).collect::<Vec<_>>().join(" ").into()
        };
        [
            StampValue::Text(Some(self.outcome.into())),
            StampValue::Text(self.failed.map(names)),
            StampValue::Number(self.out_by),
            StampValue::Number(self.share),
            StampValue::Text(self.outer.as_deref().map(Cow::from)),
        ]
    }
}

/// Which of the five a field of this name is, if any.
pub fn stamp_field(name: &[u8]) -> Option<usize> {
    STAMP_FIELDS.iter().position(|field| field.name.as_bytes().eq_ignore_ascii_case(name))
}
