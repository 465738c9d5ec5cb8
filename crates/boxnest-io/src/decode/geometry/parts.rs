//! Gathers a record's polygons, lines and keypoints: their envelope, and where they are written.

use boxnest::Role;
use std::fmt;

use super::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step};
use crate::model::{
    Code, Figure, FigureKind, Inner, Parsed, Parts, Problem, Records, Span, is_labelled, union,
};
use crate::value::{Against, Request, Value, listed_words};

/// What a run wants done with the parts of records.
#[derive(Clone, Copy)]
pub struct PartsWanted {
    /// Whether parts beside a box are read at all.
    pub are_read: bool,
    /// Whether they are checked in that box.
    audits: bool,
    cuts: bool,
}

impl PartsWanted {
    pub fn of(request: &Request) -> Self {
        let audits = request.against == Against::StoredBbox;
        Self { are_read: request.read.parts || audits, audits, cuts: request.needs.clip }
    }

    /// What the records' boxes are, for people.
    pub fn describe(self, own: &str, parts: &str) -> String {
        match self {
            Self { audits: true, .. } => format!("the envelope of the {parts}"),
            Self { are_read: true, .. } => format!("{own}, with the {parts}"),
            _ => own.into(),
        }
    }

    #[inline]
    pub fn gather(self) -> Gathered {
        Gathered {
            wanted: self,
            shape: Shape::new(false),
            figures: Vec::new(),
            count: Span::default(),
        }
    }
}

pub struct Gathered {
    wanted: PartsWanted,
    shape: Shape,
    figures: Vec<Figure>,
    /// Where the count of labelled keypoints is written.
    pub count: Span,
}

impl Gathered {
    /// Adds a figure from each of its numbers, and where that is written.
    #[inline(always)]
    pub fn add(
        &mut self,
        kind: FigureKind,
        whole: Span,
        values: impl Iterator<Item = (Value, Span)>,
    ) {
        let stride = if let FigureKind::Keypoints(stride) = kind { stride } else { 2 };
        let mut point = [0.0; 3];
        let mut len = 0;
        let mut start = None;
        let mut end = 0;
        for (value, span) in values {
            point[len] = match value {
                Value::Number(number) => number,
                other => return self.shape.coordinates([other].into_iter()),
            };
            len = len + 1;
            end = span.end();
            start.get_or_insert(span.start());
            if len == stride {
                len = 0;
                if kind != FigureKind::Keypoints(stride) || is_labelled(&point[..stride]) {
                    self.shape.vertex(point[0], point[1]);
                }
            }
        }
        if len > 0 {
            self.shape.reject(Code::Missing, "has a point without all of its numbers; add them");
        }
        self.figures.extend(start.filter(|_| self.wanted.cuts).map(|start| Figure {
            kind,
            numbers: (start..end).into(),
            whole,
        }));
    }

    /// The same from a list in text, such as `1,2 3,4`.
    pub fn add_listed(&mut self, kind: FigureKind, whole: Span, list: Span, text: &[u8]) {
        self.add(
            kind,
            whole,
            listed_words(list.of(text))
                .map(|word| (Value::of_text(word), Span::within(text, word))),
        );
    }

    /// The same from a flat array of JSON, which goes from `start` on if nothing is left of it.
    #[inline]
    pub fn add_array(&mut self, kind: FigureKind, start: usize, json: &mut Cursor) -> Step<()> {
        json.expect(b'[', "an array")?;
        let mut has_more = json.peek() != b']';
        let mut fault = None;
        let figures = self.figures.len();
        let values = std::iter::from_fn(
            #[inline(always)]
            || {
                let value =
                    has_more.then(|| json.value())?.map_err(|syntax| fault = Some(syntax)).ok()?;
                has_more = json.eat(b',');
                Some(value)
            },
        );
        self.add(kind, Span::default(), values);
        fault.map_or(Ok(()), Err)?;
        // A value that is no number ends the figure early.
        while has_more {
            json.skip()?;
            has_more = json.eat(b',');
        }
        json.expect(b']', "a comma or ]")?;
        self.figures[figures..]
            .iter_mut()
            .for_each(|figure| figure.whole = (start..json.at).into());
        Ok(())
    }

    /// Adds a shape that can only stay or go.
    pub fn add_rigid(&mut self, whole: Span, envelope: Inner) {
        match envelope {
            Ok(Some(bounds @ [min_x, min_y, max_x, max_y])) => {
                self.shape.vertex(min_x, min_y);
                self.shape.vertex(max_x, max_y);
                self.figures.extend(self.wanted.cuts.then_some(Figure {
                    kind: FigureKind::Rigid(bounds),
                    numbers: whole,
                    whole,
                }));
            }
            Ok(None) => {}
            Err(problems) => self.reject(Problem::join(&problems)),
        }
    }

    pub fn reject(&mut self, why: impl fmt::Display) {
        self.shape.reject(Code::NotANumber, format_args!("cannot be read: {why}"));
    }

    /// For the record that is pushed next: its box with its parts. In an audit, its parts and then its frame.
    pub fn around(self, own: Inner, records: &mut Records) -> (Inner, Option<Parsed>) {
        if !self.figures.is_empty() {
            let own = own.as_ref().ok().copied().flatten();
            records.parts.push(Parts {
                record: records.len(),
                own,
                figures: self.figures,
                count: self.count,
            });
        }
        let parts = self.shape.envelope();
        if !self.wanted.audits {
            return (own.and_then(|own| Ok(own.into_iter().chain(parts?).reduce(union))), None);
        }
        let as_outer = |problems: Vec<Problem>| {
            problems.into_iter().map(|problem| Problem { role: Role::Outer, ..problem }).collect()
        };
        let no_box = || {
            Problem::of_record(
                Code::Missing,
                Role::Outer,
                "bbox",
                "the record stores no bbox; add one",
            )
        };
        let frame = own.map_err(as_outer).and_then(|own| own.ok_or_else(no_box));
        // With no parts, nothing is asked of the box.
        let frame = if parts == Ok(None) { frame.or(Ok(crate::model::NO_BOX)) } else { frame };
        (parts, Some(frame))
    }
}
