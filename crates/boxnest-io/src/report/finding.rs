//! One record as a report gives it.

use std::fmt;
use std::sync::Arc;

use boxnest::internal::unchecked_verdict;
use boxnest::{Aabb, Edge, Relation, Verdict};

use crate::check::{Batch, Group, Outers};
use crate::model::{Bounds, Domain, Outcome, Photo, Problem, Sighting, is_box, side};
use crate::value::{Number, Options, count_of};
use std::borrow::Cow;

#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub file: Arc<str>,
    pub record: u64,
    /// Binary formats have no lines.
    pub line: Option<u64>,
    pub id: Option<String>,
    pub outcome: Outcome,
    pub inner: Option<Bounds>,
    /// The outer, with the tolerance applied.
    pub outer: Option<Bounds>,
    pub errors: Vec<Problem>,
    pub outer_id: Option<String>,
    /// With `--all-outers`, those that contain it. With `--union`, those that it lies on.
    pub outer_ids: Option<Vec<String>>,
    /// This is set for every record of a run with `--union`.
    pub covered: Option<Covered>,
    pub image: Option<String>,
    pub kind: Option<String>,
    pub label: Option<String>,
    pub class_name: Option<String>,
    /// If the record is outside, this names the element that it lies within, for people.
    pub parent: Option<String>,
    /// Its image, and the bounds of that in the record's units.
    pub photo: Option<(Arc<Photo>, Bounds)>,
    /// The size that its labels give the image, if that is not the real one.
    pub declared_size: Option<[f64; 2]>,
    /// If it is outside a union, the first of the outers that it touches.
    pub touched: Vec<Bounds>,
    pub page: Option<u64>,
    /// Where a row has a list of boxes: the row's number in the file, and the box's in the row.
    pub row_and_item: Option<[u64; 2]>,
    /// What was carried from the input, by name.
    pub fields: Vec<(String, String)>,
    pub y_down: bool,
    pub in_pixels: bool,
}

/// More outers than this would only fill a picture.
const MOST_TOUCHED: usize = 200;

/// How much of a record the outers cover together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Covered {
    pub share: f64,
    /// The envelope of the rest.
    pub rest: Option<Bounds>,
}

impl Finding {
    /// A finding with nothing in it, which has the same columns as those of a run with these options.
    pub fn blank(options: &Options) -> Self {
        let union = options.many.union;
        let all_outers = options.outer.all_outers;
        Self {
            outer_ids: (union || all_outers).then(Vec::new),
            covered: union.then(Covered::default),
            fields: options.carried_names().into_iter().map(|name| (name, String::new())).collect(),
            ..Self::default()
        }
    }

    /// Adds what `--union` and `--all-outers` ask for. A record with no verdict is in no group.
    pub(crate) fn add_outers(&mut self, outers: &Outers, checked: Option<(Group, Aabb)>) {
        if !outers.is_union && !outers.lists_all {
            return;
        }
        let mut numbers = Vec::new();
        self.covered = outers.is_union.then(Covered::default);
        if let Some((group, inner)) = checked {
            if outers.lists_all {
                numbers = group.containing(&inner);
            }
            if outers.is_union {
                let coverage = group.coverage(&inner);
                let rest = coverage.uncovered.map(Aabb::to_array);
                self.covered = Some(Covered { share: coverage.share, rest });
                let touched = coverage.outers.iter().take(MOST_TOUCHED).filter(|_| rest.is_some());
                self.touched = touched.map(|&outer| outers.widened[outer]).collect();
                if numbers.is_empty() {
                    numbers = coverage.outers;
                }
            }
        }
        self.outer_ids =
            Some(numbers.into_iter().map(|outer| outers.list.ids[outer].clone()).collect());
    }

    pub fn of(batch: &Batch, index: usize) -> Self {
        let records = batch.records;
        let context = records.contexts.of(index);
        let read = |text| batch.read(text).map(Cow::into_owned);
        let known = |bounds: Bounds| is_box(bounds).then_some(bounds);
        let outcome = batch.outcome(index).unwrap_or(Outcome::Empty);
        let info = &batch.source.info;
        let photo = batch.photo(index);
        let mut finding = Self {
            file: batch.source.name.clone(),
            record: batch.number(index),
            line: info.has_lines().then(|| batch.line(index)),
            id: read(records.ids[index]),
            outcome,
            inner: known(records.inners[index]),
            outer: known(batch.outer(index).widened),
            errors: records.problems.all_of(index).cloned().collect(),
            outer_id: batch.outer_id(index).map(String::from).or_else(|| read(context.outer_id)),
            image: batch.image(index).map(Cow::into_owned),
            kind: read(context.kind),
            label: batch.label(index).map(Cow::into_owned),
            parent: if outcome == Outcome::Outside { parent_title(batch, index) } else { None },
            class_name: batch.class_name(index).map(String::from),
            photo: photo.map(|photo| (photo.clone(), bounds_of_photo(photo, info.domain))),
            declared_size: match records.sightings.of(index) {
                Some(Sighting::Found { wrong_size, .. }) => *wrong_size,
                _ => None,
            },
            touched: Vec::new(),
            page: batch.page(index),
            row_and_item: batch.row_and_item(index),
            fields: batch.carried(index).map(|(name, value)| (name.into(), value.into())).collect(),
            y_down: batch.source.y_down,
            in_pixels: info.domain == Domain::Pixels,
            outer_ids: None,
            covered: None,
        };
        if let Some(outers) = batch.checker.outers() {
            finding.add_outers(outers, batch.among_outers(index));
            finding.fields.extend(outers.list.carried_by(batch.chosen_outer(index)));
        }
        finding
    }

    /// Whether it is invalid only since its image is missing or unreadable.
    pub fn lacks_image(&self) -> bool {
        !self.errors.is_empty() && self.errors.iter().all(|problem| problem.field == "image")
    }

    fn verdict(&self) -> Option<Verdict> {
        Some(unchecked_verdict(self.outer?, self.inner?))
    }

    /// How it lies to the outer that it shows, and the share of it that lies inside.
    pub fn relation(&self) -> Option<(Relation, f64)> {
        let apart = (self.outcome == Outcome::Outside).then_some((Relation::Disjoint, 0.0));
        let share =
            |verdict: Verdict| self.covered.map_or_else(|| verdict.inside_share(), |it| it.share);
        let has_gap = |verdict: Verdict| self.outcome == Outcome::Outside && verdict.contains();
        let relation = |verdict: Verdict| {
            if has_gap(verdict) { Relation::Overlaps } else { verdict.relation() }
        };
        self.verdict().map(|verdict| (relation(verdict), share(verdict))).or(apart)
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
        if let Some([row, item]) = self.row_and_item {
            let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
            return format!("{}{line}, row {row}, item {item}", self.file);
        }
        match self.line {
            Some(line) => format!("{}:{line}, record {}", self.file, self.record),
            None => format!("{}, record {}", self.file, self.record),
        }
    }

    /// Where the record is, what it is called, and what became of it. It stands for `alike` records with
    /// the same fault.
    pub fn describe(&self, alike: u64) -> String {
        let title = self.title();
        let comma = if title.is_empty() { "" } else { ", " };
        format!(
            "{}{comma}{title}: {}{}",
            self.place(),
            self.explanation(),
            likewise(alike, "more record")
        )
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
            self.image.as_ref().map(|image| format!("in {}", end_of_path(image, 60))),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The failed edges in words, or the errors.
    pub fn explanation(&self) -> String {
        match self.outcome {
            Outcome::Invalid => Problem::join(&self.errors),
            Outcome::Outside => self.explain_outside(),
            Outcome::Contained => match &self.outer_ids {
                Some(ids) => format!("contained in {}", ids.join(", ")),
                None => "contained".to_owned(),
            },
            Outcome::Empty => "empty".to_owned(),
        }
    }

    fn explain_outside(&self) -> String {
        let edges: Vec<_> =
            self.overshoots().map(|(edge, by)| self.explain_edge(edge, by)).collect();
        let (Some((relation, share)), false) = (self.relation(), self.outer.is_none()) else {
            return "has no outer to lie in".to_owned();
        };
        let edges = edges.join(", ");
        let how_much = match relation {
            Relation::Disjoint => "disjoint".to_owned(),
            _ if share > 0.99 + 1e-9 => "over 99% inside".to_owned(),
            _ if share > 0.0 && share < 0.01 - 1e-9 => "under 1% inside".to_owned(),
            // Rounded down, but for the error that the share itself may have.
            _ => format!("{}% inside", (share * 100.0 + 1e-7) as u8),
        };
        if let (Some(Covered { rest: Some(rest), .. }), false) =
            (self.covered, relation == Relation::Disjoint)
        {
            let rest = rest.map(|bound| Number(bound).to_string()).join(",");
            return format!("what no outer covers lies within {rest}; {how_much}");
        }
        match &self.outer_id {
            Some(outer) => format!("leaves {outer}: {edges}; {how_much}"),
            None => format!("{edges}; {how_much}"),
        }
    }

    fn explain_edge(&self, edge: Edge, by: f64) -> String {
        let mut text = format!("{} ({edge}) by {}", side(edge, self.y_down), rounded(by));
        if self.in_pixels {
            text += " px";
        } else if let Some((photo, bounds)) = &self.photo {
            let axis = edge.index() % 2;
            let pixels_in_unit = f64::from(photo.size[axis]) / bounds[axis + 2];
            if pixels_in_unit != 1.0 {
                text += &format!(" ({} px)", rounded(by * pixels_in_unit));
            }
        }
        text
    }
}

/// The kind and the name of the element that a record lies within.
fn parent_title(batch: &Batch, index: usize) -> Option<String> {
    let records = batch.records;
    let parent = records.outer_record(index).or(records.parent(index))?;
    let kind = batch.read(records.contexts[parent].kind).unwrap_or_default();
    Some(match batch.read(records.ids[parent]) {
        Some(id) => format!("{kind} {id}"),
        None => format!("{kind} (record {})", batch.number(parent)),
    })
}

/// The whole image, in the units of its labels.
fn bounds_of_photo(photo: &Photo, domain: Domain) -> Bounds {
    let [width, height] = photo.size.map(f64::from);
    domain.whole_image().unwrap_or([0.0, 0.0, width, height])
}

/// Six significant digits, which is as many as a person compares.
pub fn rounded(value: f64) -> Number {
    Number(format!("{value:.5e}").parse().unwrap_or(value))
}

/// A long path is cut at its front, since its end tells files apart.
pub fn end_of_path(path: &str, characters: usize) -> Cow<'_, str> {
    match path.char_indices().rev().nth(characters) {
        Some((at, cut)) => format!("…{}", &path[at + cut.len_utf8()..]).into(),
        None => path.into(),
    }
}

/// What follows the first of `count` things that are alike.
pub fn likewise(count: u64, noun: &str) -> String {
    if count > 1 { format!(" (likewise {})", count_of(count - 1, noun)) } else { String::new() }
}
