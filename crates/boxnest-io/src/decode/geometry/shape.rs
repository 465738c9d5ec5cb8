//! The envelope of one geometry.

use boxnest::Role;
use boxnest::internal::add;

use crate::model::{
    Bounds, Code, Error, Inner, NO_BOX, NotRectangle, PlainRecord, Problem, Record, Records, Span,
    Text, Unchecked, failed_bits, has_area, limits,
};
use crate::value::Value;

/// The envelope of one geometry, as it is read.
pub struct Shape {
    bounds: Bounds,
    /// This stays zero while all coordinates are finite, and becomes NaN at the first that is not.
    poison: f64,
    /// The vertices are kept only where it matters whether the geometry is a rectangle.
    outline: Option<Box<Outline>>,
    /// This and the outline are boxed, since a shape is moved for each record and mostly has neither.
    fault: Option<Box<(Code, String)>>,
    pub has_z: bool,
}

#[derive(Default)]
struct Outline {
    vertices: Vec<[f64; 2]>,
    /// How many rings, lines and lone points there are.
    parts: usize,
    /// The place of the first vertex of each.
    starts: Vec<usize>,
    part_is_new: bool,
    is_area: bool,
}

/// Nesting past the limit, which ends the file and not just the record.
pub struct TooDeep;

impl From<TooDeep> for Error {
    fn from(_: TooDeep) -> Self {
        Self::too_deep()
    }
}

impl Shape {
    #[inline]
    pub fn new(keeps_outline: bool) -> Self {
        let bounds = [f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY];
        Self {
            bounds,
            poison: 0.0,
            outline: keeps_outline.then(Box::default),
            fault: None,
            has_z: false,
        }
    }

    #[inline(always)]
    pub fn vertex(&mut self, x: f64, y: f64) {
        let [min_x, min_y, max_x, max_y] = &mut self.bounds;
        *min_x = if x < *min_x { x } else { *min_x };
        *min_y = if y < *min_y { y } else { *min_y };
        *max_x = if x > *max_x { x } else { *max_x };
        *max_y = if y > *max_y { y } else { *max_y };
        self.poison += x * 0.0 + y * 0.0;
        if let Some(outline) = &mut self.outline {
            outline.add(x, y);
        }
    }

    /// Adds many vertices. Working on a copy of the bounds lets the compiler keep them in registers.
    #[inline(always)]
    pub fn vertices(&mut self, vertices: &[[f64; 2]]) {
        let mut bare = Self { bounds: self.bounds, poison: self.poison, ..Self::new(false) };
        vertices.iter().for_each(|&[x, y]| bare.vertex(x, y));
        self.bounds = bare.bounds;
        self.poison = bare.poison;
        if let Some(outline) = &mut self.outline {
            vertices.iter().for_each(|&[x, y]| outline.add(x, y));
        }
    }

    /// The envelope of some coordinates as written.
    pub fn around(values: impl Iterator<Item = Value>) -> Inner {
        let mut shape = Self::new(false);
        shape.coordinates(values);
        shape.envelope()
    }

    /// Adds vertices from their coordinates as written: x, y, x, y.
    pub fn coordinates(&mut self, mut values: impl Iterator<Item = Value>) {
        while let Some(x) = values.next() {
            match [x, values.next().unwrap_or_default()] {
                [Value::Number(x), Value::Number(y)] => self.vertex(x, y),
                [Value::Bad(why), _] | [_, Value::Bad(why)] => {
                    return self.reject(Code::NotANumber, format!("has a coordinate that {why}"));
                }
                _ => return self.reject(Code::Missing, "has a point without its x or y; add it"),
            }
        }
    }

    /// The vertices that follow are not joined to those before.
    #[inline]
    pub fn begin_part(&mut self) {
        if let Some(outline) = &mut self.outline {
            outline.part_is_new = true;
        }
    }

    /// The parts are rings, which cover what they enclose.
    #[inline]
    pub fn cover(&mut self) {
        if let Some(outline) = &mut self.outline {
            outline.is_area = true;
        }
    }

    /// No two vertices are joined.
    pub fn scatter(&mut self) {
        if let Some(outline) = &mut self.outline {
            outline.parts = outline.vertices.len();
        }
    }

    /// Makes the record invalid. The first reason stands.
    #[cold]
    pub fn reject(&mut self, code: Code, why: impl ToString) {
        self.fault.get_or_insert_with(|| Box::new((code, why.to_string())));
    }

    pub fn reject_too_many_points(&mut self) {
        let why = format!("has more than the limit of {} points; simplify it", limits::POINTS);
        self.reject(Code::NotANumber, why);
    }

    pub fn reject_arcs(&mut self) {
        let why = "is a curve (CIRCULARSTRING), whose arcs leave the envelope of its vertices; convert it to straight segments";
        self.reject(Code::NotANumber, why);
    }

    #[inline]
    pub fn envelope(&self) -> Inner {
        let problem = |code, why: &str| {
            Err(Problem::of_box(code, Role::Inner, "geometry", format!("geometry {why}")))
        };
        match self.fault.as_deref() {
            Some((code, why)) => problem(*code, why),
            None if self.poison.is_nan() => {
                problem(Code::NotFinite, "has a coordinate that is not finite; correct it")
            }
            None => Ok(self.has_vertices().then_some(self.bounds)),
        }
    }

    /// The envelope, if it is valid and is all that a record says of this geometry.
    #[inline(always)]
    fn plain_envelope(&self) -> Option<Bounds> {
        let is_plain = self.fault.is_none() && self.outline.is_none() && !self.has_z;
        let is_valid = !self.poison.is_nan() && self.has_vertices();
        (is_plain && is_valid).then_some(self.bounds)
    }

    pub fn has_vertices(&self) -> bool {
        self.bounds[0] <= self.bounds[2]
    }

    /// Whether the geometry fills its envelope. Only a shape that keeps its outline can tell.
    pub fn is_rectangle(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| outline.fills(self.bounds))
    }

    /// Adds a record that has this geometry, an id and nothing else, and returns its index.
    #[inline(always)]
    pub fn push(&self, span: Span, id: Text, records: &mut Records) -> usize {
        match self.plain_envelope() {
            Some(inner) => {
                records.push_plain(PlainRecord { span, id, inner, ..Default::default() })
            }
            None => self.push_unusual(span, id, records),
        }
    }

    #[inline(never)]
    fn push_unusual(&self, span: Span, id: Text, records: &mut Records) -> usize {
        records.push(Record { id, ..self.record(span) })
    }

    /// A record that has this geometry.
    #[inline(always)]
    pub fn record(&self, span: impl Into<Span>) -> Record {
        let mut record = Record::new(span, self.envelope());
        if self.has_z {
            record.unchecked.insert(Unchecked::Z);
        }
        if let Some(outline) = self.outline.as_ref().filter(|outline| !outline.fills(self.bounds)) {
            let strays_by = outline.distance_from_border(self.bounds);
            record.not_rectangle =
                Some(NotRectangle { strays_by, share: outline.share_of(self.bounds) });
        }
        record
    }
}

impl Outline {
    #[inline(never)]
    fn add(&mut self, x: f64, y: f64) {
        if std::mem::take(&mut self.part_is_new) || self.parts == 0 {
            self.parts += 1;
            self.starts.push(self.vertices.len());
        }
        self.vertices.push([x, y]);
    }

    /// The share of its envelope that it covers. A ring within the envelope of the last shell is a hole.
    fn share_of(&self, bounds: Bounds) -> f64 {
        if !self.is_area {
            return 0.0;
        }
        let ends = self.starts.iter().copied().skip(1).chain([self.vertices.len()]);
        let mut shell = NO_BOX;
        let mut area = 0.0;
        for (&start, end) in self.starts.iter().zip(ends) {
            let ring = &self.vertices[start..end];
            let mut around = Shape::new(false);
            around.vertices(ring);
            if failed_bits(shell, around.bounds) == 0 {
                area -= area_of_ring(ring);
            } else {
                shell = around.bounds;
                area += area_of_ring(ring);
            }
        }
        let share = area / ((bounds[2] - bounds[0]) * (bounds[3] - bounds[1]));
        if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
    }

    /// How far the edges of a lone ring stray from the sides of its envelope.
    fn distance_from_border(&self, bounds: Bounds) -> Option<f64> {
        let from = |side: usize, end: &[f64; 2]| add(end[side % 2], -bounds[side]).abs();
        let strays = |ends: [[f64; 2]; 2]| {
            (0..4)
                .map(|side| from(side, &ends[0]).max(from(side, &ends[1])))
                .fold(f64::MAX, f64::min)
        };
        let edges = self.vertices.iter().zip(self.vertices.iter().cycle().skip(1));
        let furthest = edges.map(|(&from, &to)| strays([from, to])).fold(0.0, f64::max);
        (self.parts == 1 && self.is_area && furthest > 0.0).then_some(furthest)
    }

    /// Whether the geometry covers all of its envelope.
    fn fills(&self, bounds: Bounds) -> bool {
        if self.parts != 1 || !has_area(&bounds) {
            return self.parts <= 1;
        }
        let next = self.vertices.iter().cycle().skip(1);
        let mut edges = self.vertices.iter().zip(next);
        let runs_along = |a: &[f64; 2], b: &[f64; 2], side: usize| {
            a[side % 2] == bounds[side] && b[side % 2] == bounds[side]
        };
        // A ring on the border encloses everything or nothing: it passes one side once, or turns back.
        let along_bottom = edges.clone().filter(|(a, b)| runs_along(a, b, 1));
        let passes: i64 = along_bottom
            .map(|(a, b)| i64::from(a[0] == bounds[0]) - i64::from(b[0] == bounds[0]))
            .sum();
        self.is_area
            && passes.abs() == 1
            && edges.all(|(a, b)| (0..4).any(|side| runs_along(a, b, side)))
    }
}

/// Measuring from the first vertex keeps the digits that large coordinates would take.
fn area_of_ring(ring: &[[f64; 2]]) -> f64 {
    let Some(&[x, y]) = ring.first() else { return 0.0 };
    let triangle = |edge: &[[f64; 2]]| {
        (edge[0][0] - x) * (edge[1][1] - y) - (edge[1][0] - x) * (edge[0][1] - y)
    };
    ring.windows(2).map(triangle).sum::<f64>().abs() / 2.0
}
