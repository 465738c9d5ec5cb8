//! Gathers a record's polygons, lines and keypoints: their envelope, and where they are written.

use boxnest::Role;
use std::fmt;

use super::shape::Shape;
use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::pairs;
use crate::model::{
    Bounds, Code, Figure, FigureKind, Frame, Inner, Keypoints, NO_BOX, Parsed, Parts, Problem,
    Record, Span, limits, union_of_any,
};
use crate::value::{Against, Request, Value, listed_words};

/// What a run wants done with the parts of records.
#[derive(Clone, Copy)]
pub struct PartsWanted {
    /// Whether the parts beside a box are read at all.
    pub are_read: bool,
    /// Whether they are checked in that box.
    audits: bool,
    pub cuts: bool,
}

impl PartsWanted {
    pub const NONE: Self = Self { are_read: false, audits: false, cuts: false };

    /// For a format whose stored bbox is not the box beside its parts.
    pub fn without_audit(request: &Request) -> Self {
        Self { are_read: request.wants_parts(), audits: false, cuts: request.needs.clip }
    }

    pub fn of(request: &Request) -> Self {
        let audits = request.against == Against::StoredBbox;
        Self { are_read: request.wants_parts() || audits, audits, cuts: request.needs.clip }
    }

    /// Says for people what the records' boxes are.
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
    /// These are kept only if the run cuts them.
    figures: Vec<Figure>,
    /// Where the count of labelled keypoints is written.
    pub count: Span,
}

impl Gathered {
    /// Adds a figure from each of its numbers, and where that is written. `whole` is what goes if
    /// nothing is left of it.
    #[inline(always)]
    pub fn add(
        &mut self,
        kind: FigureKind,
        whole: Span,
        values: impl Iterator<Item = (Value, Span)>,
    ) {
        let keypoints = if let FigureKind::Keypoints(style) = kind { Some(style) } else { None };
        let stride = keypoints.map_or(2, Keypoints::stride);
        let counts = |style: &Keypoints, point: &[f64]| {
            (style.is_labelled)(point) || (!self.wanted.audits && (style.is_stray)(point))
        };
        let mut figure = Figure { kind, numbers: Vec::new(), spans: Vec::new(), whole };
        let mut point = [0.0; 3];
        let mut len = 0;
        for (nth, (value, span)) in values.enumerate() {
            if nth >= limits::POINTS * stride {
                return self.shape.reject_too_many_points();
            }
            let Value::Number(number) = value else {
                return self.shape.coordinates([value].into_iter());
            };
            if self.wanted.cuts {
                figure.numbers.push(number);
                figure.spans.push(span);
            }
            point[len] = number;
            len += 1;
            if len == stride {
                len = 0;
                if keypoints.is_none_or(|style| counts(style, &point[..stride])) {
                    self.shape.vertex(point[0], point[1]);
                }
            }
        }
        if len > 0 {
            self.shape.reject(Code::Missing, "has a point without all of its numbers; add them");
        }
        if !figure.numbers.is_empty() {
            self.figures.push(figure);
        }
    }

    /// Adds a figure from a list in text, such as `1,2 3,4`.
    pub fn add_listed(&mut self, kind: FigureKind, whole: Span, list: Span, text: &[u8]) {
        let words = listed_words(list.of(text));
        self.add(kind, whole, words.map(|word| (Value::of_text(word), Span::within(text, word))));
    }

    /// Adds a figure from a flat array of JSON. If nothing is left of it, it goes from `start` on.
    #[inline]
    pub fn add_array(&mut self, kind: FigureKind, start: usize, json: &mut Cursor) -> Step<()> {
        // Most polygons are only checked, and then all that counts is their envelope.
        let is_only_checked = !self.wanted.cuts && !matches!(kind, FigureKind::Keypoints(_));
        if is_only_checked && self.add_plain_array(json) {
            return Ok(());
        }
        json.expect(b'[', "an array")?;
        let mut has_more = json.peek() != b']';
        let mut fault = None;
        let earlier_figures = self.figures.len();
        let values = std::iter::from_fn(
            #[inline(always)]
            || {
                let read = has_more.then(|| json.value())?;
                let value = read.map_err(|syntax| fault = Some(syntax)).ok()?;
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
        if let Some(figure) = self.figures.get_mut(earlier_figures) {
            figure.whole = (start..json.at).into();
        }
        Ok(())
    }

    /// Adds an array of flat arrays, each of which is a polygon.
    #[inline]
    pub fn add_polygons(&mut self, json: &mut Cursor) -> Step<()> {
        let mut inside = json.clone();
        inside.eat(b'[');
        inside.peek();
        let mut start = inside.at;
        json.elements(|json| {
            self.add_array(FigureKind::ListedPolygon { between: "], [" }, start, json)?;
            start = json.at;
            Ok(())
        })
    }

    /// Returns whether the array is plain numbers in pairs, and has been read. If it is not, some
    /// of its vertices may have been added, which does no harm when they are added again.
    #[inline]
    fn add_plain_array(&mut self, json: &mut Cursor) -> bool {
        let mut ahead = json.clone();
        let mut count = 0;
        pairs::read_flat(&mut ahead, |vertices| {
            count += vertices.len();
            self.shape.vertices(vertices);
        });
        let is_whole = (1..=limits::POINTS).contains(&count) && ahead.eat(b']');
        if is_whole {
            *json = ahead;
        }
        is_whole
    }

    /// Adds a shape that is not written as a plain list of its points.
    pub fn add_whole(&mut self, kind: FigureKind, bounds: Bounds, cells: &[(Value, Span)]) {
        self.shape.vertices(bounds.as_chunks().0);
        if self.wanted.cuts {
            let spans = cells.iter().map(|(_, span)| *span).collect();
            self.figures.push(Figure { kind, numbers: Vec::new(), spans, whole: Span::default() });
        }
    }

    /// Adds a shape that can only stay or go.
    pub fn add_rigid(&mut self, whole: Span, envelope: Inner) {
        let bounds = match envelope {
            Ok(Some(bounds)) => bounds,
            Ok(None) => return,
            Err(problems) => return self.reject(Problem::join(&problems)),
        };
        self.shape.vertices(bounds.as_chunks().0);
        if self.wanted.cuts {
            let kind = FigureKind::Rigid(bounds);
            self.figures.push(Figure { kind, numbers: Vec::new(), spans: Vec::new(), whole });
        }
    }

    pub fn reject(&mut self, why: impl fmt::Display) {
        self.shape.reject(Code::NotANumber, format_args!("cannot be read: {why}"));
    }

    /// Widens the record's box to take in these parts. In an audit, the parts become its box
    /// instead, and the box that it had becomes its frame.
    pub fn add_to(self, record: &mut Record) {
        let own = std::mem::replace(&mut record.inner, Ok(None));
        if !self.figures.is_empty() {
            let own = own.as_ref().ok().copied().flatten();
            record.parts = Some(Parts { own, figures: self.figures, count: self.count });
        }
        let parts = self.shape.envelope();
        if !self.wanted.audits {
            record.inner = own.and_then(|own| Ok(union_of_any(own, parts?)));
            return;
        }
        let mut frame = as_stored_bbox(own);
        // With no parts, nothing is asked of the box.
        if parts == Ok(None) {
            frame = frame.or(Ok(NO_BOX));
        }
        record.inner = parts;
        record.frame = Some(Frame::Own(frame));
    }
}

fn as_stored_bbox(own: Inner) -> Parsed {
    let of_outer = |problem| Problem { role: Role::Outer, ..problem };
    match own {
        Ok(own) => own.ok_or_else(Problem::no_stored_bbox),
        Err(problems) => Err(problems.into_iter().map(of_outer).collect()),
    }
}
