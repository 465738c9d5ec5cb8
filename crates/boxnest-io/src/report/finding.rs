//! One record as a report gives it.

use std::fmt;
use std::sync::Arc;

use boxnest::internal::unchecked_verdict;
use boxnest::{Edge, Relation, Verdict};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::check::Batch;
use crate::model::{Bounds, Domain, Outcome, Photo, Problem, side};
use crate::value::Number;
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub file: Arc<str>,
    pub record: u64,
    /// Binary formats have no lines.
    pub line: Option<u64>,
    pub id: Option<String>,
    pub outcome: Outcome,
    pub inner: Option<Bounds>,
    /// With the tolerance.
    pub outer: Option<Bounds>,
    pub errors: Vec<Problem>,
    pub outer_id: Option<String>,
    pub image: Option<String>,
    pub kind: Option<String>,
    pub label: Option<String>,
    pub class_name: Option<String>,
    /// For people: the element that it lies within, if it is outside.
    pub parent: Option<String>,
    /// Its image, and the bounds of that in the record's units.
    pub photo: Option<(Arc<Photo>, Bounds)>,
    pub page: Option<u64>,
    /// What was carried from the input, by name.
    pub fields: Vec<(String, String)>,
    pub y_down: bool,
    pub in_pixels: bool,
}

impl Finding {
    pub fn of(batch: &Batch, index: usize) -> Self {
        let details = batch.records.details.get(index).copied().unwrap_or_default();
        let read = |text| batch.read(text).map(Cow::into_owned);
        let known = |bounds: Bounds| (!bounds[0].is_nan()).then_some(bounds);
        let outer_id = batch.checker.outer_id(batch.checks, index).map(str::to_owned);
        let outcome = batch.outcome(index).unwrap_or(Outcome::Empty);
        Self {
            file: batch.source.name.clone(),
            record: batch.number(index),
            line: (!batch.source.info.is_binary).then(|| batch.line(index)),
            id: read(batch.records.ids[index]),
            outcome,
            inner: known(batch.records.inners[index]),
            outer: known(batch.outer(index)[1]),
            errors: batch.records.problems_of(index).cloned().collect(),
            outer_id: outer_id.or_else(|| read(details.outer_id)),
            image: read(details.image)
                .or_else(|| Some(batch.photo(index)?.path.file_name()?.to_string_lossy().into())),
            kind: read(details.kind),
            label: read(details.label),
            parent: details.parent.filter(|_| outcome == Outcome::Outside).map(|parent| {
                let parent = batch.records.outer_record(index).unwrap_or(parent as usize);
                let name = read(batch.records.ids[parent])
                    .unwrap_or_else(|| format!("(record {})", batch.number(parent)));
                format!("{} {name}", read(batch.records.details[parent].kind).unwrap_or_default())
            }),
            class_name: batch.class_name(index).map(String::from),
            photo: batch.photo(index).map(|photo| {
                let [width, height] = photo.size.map(f64::from);
                (
                    photo.clone(),
                    batch.source.info.domain.whole_image().unwrap_or([0.0, 0.0, width, height]),
                )
            }),
            page: batch.page(index),
            fields: batch.carried(index).map(|(name, value)| (name.into(), value.into())).collect(),
            y_down: batch.source.y_down,
            in_pixels: batch.source.info.domain == Domain::Pixels,
        }
    }

    fn verdict(&self) -> Option<Verdict> {
        Some(unchecked_verdict(self.outer?, self.inner?))
    }

    /// How it lies to the outer that it shows, and the share of it that lies inside.
    pub fn relation(&self) -> Option<(Relation, f64)> {
        let apart = (self.outcome == Outcome::Outside).then_some((Relation::Disjoint, 0.0));
        self.verdict().map(|verdict| (verdict.relation(), verdict.inside_share())).or(apart)
    }

    /// Each failed edge and how far it sticks out, which is infinite where that overflows.
    pub fn overshoots(&self) -> impl Iterator<Item = (Edge, f64)> {
        self.verdict().into_iter().flat_map(|verdict| {
            verdict
                .failed()
                .map(move |edge| (edge, verdict.margin(edge).map_or(f64::INFINITY, |m| -m)))
        })
    }

    /// The file and line, or the file and record.
    pub fn place(&self) -> impl fmt::Display {
        match self.line {
            Some(line) => format!("{}:{line}, record {}", self.file, self.record),
            None => format!("{}, record {}", self.file, self.record),
        }
    }

    /// What a person would call the record: its kind, id, text and image.
    pub fn title(&self) -> String {
        let short = |text: &String| match text.char_indices().nth(60) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.clone(),
        };
        let is_class =
            |label: &str| self.y_down && self.kind.is_none() && label.parse::<u32>().is_ok();
        let words = [
            self.kind.as_ref().map(short),
            self.id.as_ref().map(|id| format!("id {}", short(id))),
            self.label.as_ref().map(|label| match is_class(label) {
                true => format!("class {label}"),
                false => format!("\"{}\"", short(label)),
            }),
            self.class_name.as_ref().map(|name| format!("\"{}\"", short(name))),
            self.image.as_ref().map(|image| format!("in {}", short(image))),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The failed edges in words, or the errors.
    pub fn explanation(&self) -> String {
        let unit = if self.in_pixels { " px" } else { "" };
        let edges = self.overshoots().map(|(edge, by)| {
            let axis = edge.index() % 2;
            let scale = self
                .photo
                .as_ref()
                .map(|(photo, bounds)| f64::from(photo.size[axis]) / bounds[axis + 2]);
            let pixels = scale
                .filter(|&scale| scale != 1.0)
                .map(|scale| format!(" ({} px)", rounded(by * scale)));
            format!(
                "{} ({edge}) by {}{unit}{}",
                side(edge, self.y_down),
                rounded(by),
                pixels.unwrap_or_default()
            )
        });
        let mut edges = edges.collect::<Vec<_>>().join(", ");
        match self.relation().filter(|_| !edges.is_empty()) {
            Some((Relation::Disjoint, _)) => edges += "; disjoint",
            // Rounded down, so that only a contained box would have all.
            Some((_, share)) => {
                edges += &format!("; {}% inside", (share * 100.0 + 1e-9).min(99.0) as u8)
            }
            None => {}
        }
        match (self.outcome, &self.outer_id) {
            (Outcome::Invalid, _) => Problem::join(&self.errors),
            (Outcome::Outside, _) if edges.is_empty() => "has no outer to lie in".to_owned(),
            (Outcome::Outside, Some(outer)) => format!("leaves {outer}: {edges}"),
            (Outcome::Outside, None) => edges,
            (outcome, _) => outcome.name().to_owned(),
        }
    }
}

/// Six significant digits, which is as many as a person compares.
pub fn rounded(value: f64) -> Number {
    Number(format!("{value:.5e}").parse().unwrap_or(value))
}

struct Overshoots<'a>(&'a [(Edge, f64)]);

impl Serialize for Overshoots<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|&(edge, by)| (edge, Number(by))))
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", "record")?;
        map.serialize_entry("file", &*self.file)?;
        map.serialize_entry("record", &self.record)?;
        map.serialize_entry("line", &self.line)?;
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("outcome", self.outcome.name())?;
        map.serialize_entry("inner", &self.inner.map(|bounds| bounds.map(Number)))?;
        map.serialize_entry("outer", &self.outer.map(|bounds| bounds.map(Number)))?;
        if self.outcome == Outcome::Invalid {
            map.serialize_entry("errors", &self.errors)?;
        } else {
            let overshoots: Vec<_> = self.overshoots().collect();
            let failed: Vec<_> = overshoots.iter().map(|(edge, _)| edge).collect();
            map.serialize_entry("failed", &failed)?;
            map.serialize_entry("overshoot", &Overshoots(&overshoots))?;
        }
        if let Some((relation, share)) = self.relation() {
            map.serialize_entry("relation", &relation)?;
            map.serialize_entry("inside_share", &Number(share))?;
        }
        if let Some(page) = self.page {
            map.serialize_entry("page", &page)?;
        }
        if !self.fields.is_empty() {
            map.serialize_entry(
                "fields",
                &self.fields.iter().map(|(name, value)| (name, value)).collect::<BTreeMap<_, _>>(),
            )?;
        }
        let details = [&self.outer_id, &self.image, &self.kind, &self.label, &self.class_name];
        for (key, value) in ["outer_id", "image", "kind", "label", "class_name"].iter().zip(details)
        {
            if let Some(value) = value {
                map.serialize_entry(key, value)?;
            }
        }
        map.end()
    }
}
