//! Rows that hold more than one box.
//!
//! The same box spelt twice is one reading: corners and their WKT, or a box and its own polygon or
//! centre. Two different boxes are two readings, and only the user can choose between them.

use boxnest::Role;

use super::given;
use super::place::BoxColumns;
use super::plan::{Plan, Rivals, Standing, joined};
use super::row::Row;
use crate::decode::geometry::points;
use crate::decode::geometry::shape::Shape;
use crate::model::{
    Bounds, BoxFormat, Code, Error, Problem, Record, Result, Unchecked, greatest_overshoot, message,
};
use crate::value::{Value, split_numbers};

const WKT_STARTS: [&str; 6] = ["POINT", "LINES", "POLYG", "MULTI", "GEOME", "SRID="];

/// How a cell would be read, if its text alone shows that it holds a shape.
pub fn place_shown_by(cell: &[u8], column: usize) -> Option<BoxColumns> {
    let is_shape = match cell.first()? {
        b'[' | b'(' if points::is_list(cell, 2) => true,
        b'[' | b'(' => {
            let parts = split_numbers(cell);
            let is_number = |part| Value::of_text(&cell[part]).number().is_some();
            let is_flat = !cell[1..].iter().any(|byte| b"[({".contains(byte));
            let is_box =
                [4, 8].contains(&parts.len()) && is_flat && parts.into_iter().all(is_number);
            return is_box.then_some(BoxColumns::Packed(column, BoxFormat::Xyxy));
        }
        b'{' => memchr::memmem::find(cell, b"\"coordinates\"").is_some(),
        _ => {
            let start = cell.first_chunk::<5>()?;
            cell.ends_with(b")")
                && WKT_STARTS.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(start))
        }
    };
    is_shape.then_some(BoxColumns::Geometry(column))
}

/// What a rival holds in one row.
pub(super) enum Sight {
    /// A box, in each of the ways that its numbers can be meant.
    Box(Vec<(BoxFormat, Bounds)>),
    /// The envelope of a point, a line or a polygon.
    Figure(Bounds),
}

/// How a rival compares with a row's box.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    /// It is the same, and lies wholly within the box.
    Covered,
    /// It is the same but for rounding, by which it sticks out.
    Rounded,
    Differs,
}

impl Sight {
    /// `None` if the rival is blank or unsound in this row.
    pub(super) fn of(place: BoxColumns, row: &impl Row) -> Option<Self> {
        let cells: Vec<Value> = match place {
            BoxColumns::Packed(column, _) if !row.has_points(column) => {
                row.values(column).into_iter().map(|(value, _)| value).collect()
            }
            BoxColumns::Packed(column, _) | BoxColumns::Geometry(column) => {
                let mut shape = Shape::new(false);
                row.geometry(column, &mut shape).ok()?;
                return shape.envelope().ok()?.map(Self::Figure);
            }
            _ => place.columns().iter().map(|&column| row.value(column).0).collect(),
        };
        let numbers: Vec<f64> = cells.iter().map(Value::number).collect::<Option<_>>()?;
        let four = match numbers[..] {
            [a, b, c, d] | [a, b, _, c, d, _] if !place.is_point() => [a, b, c, d],
            [_, _, _, _, ..] => return Shape::around(cells.into_iter()).ok()?.map(Self::Figure),
            _ => return None,
        };
        let [a, b, c, d] = four;
        let mut meanings = vec![(BoxFormat::Xyxy, [a.min(c), b.min(d), a.max(c), b.max(d)])];
        for format in [BoxFormat::Xywh, BoxFormat::Cxcywh] {
            meanings.extend(format.to_box(four).map(|aabb| (format, aabb.to_array())));
        }
        Some(Self::Box(meanings))
    }

    pub(super) fn agrees_with(&self, inner: Bounds) -> bool {
        self.compare(Some(inner)) != Agreement::Differs
    }

    /// `inner` is `None` if the row's own box is blank.
    fn compare(&self, inner: Option<Bounds>) -> Agreement {
        let Some(inner) = inner else { return Agreement::Differs };
        let slack = slack(inner);
        let by_overshoot = |rival: &Bounds| match greatest_overshoot(&inner, rival) {
            by if by > slack => Agreement::Differs,
            by if by > 0.0 => Agreement::Rounded,
            _ => Agreement::Covered,
        };
        match self {
            Self::Figure(envelope) => by_overshoot(envelope),
            Self::Box(meanings) => {
                let boxes = meanings.iter().map(|(_, bounds)| bounds);
                let as_large = boxes.filter(|it| greatest_overshoot(it, &inner) <= slack);
                as_large.map(by_overshoot).min().unwrap_or(Agreement::Differs)
            }
        }
    }
}

/// How far two spellings of a box may be apart: by its printed digits, or by a whole pixel.
fn slack(inner: Bounds) -> f64 {
    let size = (inner[2] - inner[0]).max(inner[3] - inner[1]);
    let magnitude = inner.iter().fold(0.0, |most: f64, bound| most.max(bound.abs()));
    let is_whole = inner.iter().all(|bound| bound.fract() == 0.0);
    let pixel = if is_whole { (size / 5.0).min(1.0) } else { 0.0 };
    (size / 100.0).max(pixel) + magnitude * 1e-6
}

impl Rivals {
    #[inline]
    pub fn are_any(&self) -> bool {
        !(self.named.is_empty() && self.watched.is_empty())
    }

    /// The places where this row may hold another box.
    #[inline]
    pub fn in_row(&self, row: &impl Row) -> impl Iterator<Item = BoxColumns> {
        let shown = self.watched.iter().filter_map(|&column| row.place_shown(column));
        self.named.iter().copied().chain(shown)
    }

    /// Gives up the columns that hold no shape in any of the first rows. In a table, all cells of a
    /// column are of one kind.
    pub fn stop_watching_plain_columns(&mut self, rows: &[impl Row]) {
        self.watched.retain(|&column| rows.iter().any(|row| row.place_shown(column).is_some()));
    }
}

impl Plan {
    /// Refuses a file whose first rows show that it has several readings. `inner_of` reads a row's
    /// own box, or gives `None` if that is invalid.
    pub(super) fn weigh_rivals_with<R: Row>(
        &mut self,
        rows: &[R],
        inner_of: impl Fn(&Self, &R) -> Option<Option<Bounds>>,
    ) -> Result<()> {
        // For each rival, these are the rows in which it differs, less those in which it agrees.
        let mut votes: Vec<(BoxColumns, i64)> = Vec::new();
        let is_tied = self.rivals.standing == Standing::Tied;
        for row in rows {
            let inner = inner_of(self, row);
            for rival in self.rivals.in_row(row) {
                let Some(sight) = Sight::of(rival, row) else { continue };
                let vote = match inner.map(|inner| sight.compare(inner)) {
                    Some(Agreement::Differs) => 1,
                    None if is_tied => 1,
                    None => continue,
                    // Where the names give no reason to prefer one, a single difference counts.
                    Some(_) if is_tied => continue,
                    Some(_) => -1,
                };
                match votes.iter_mut().find(|(known, _)| *known == rival) {
                    Some((_, sum)) => *sum += vote,
                    None => votes.push((rival, vote)),
                }
            }
        }
        votes.retain(|(_, sum)| *sum >= 0);
        if votes.is_empty() {
            return Ok(());
        }
        if self.rivals.standing == Standing::Chosen {
            self.rivals = Rivals { standing: Standing::Chosen, ..Rivals::default() };
            self.unchecked.insert(Unchecked::OtherBoxes);
            return Ok(());
        }
        let mut places: Vec<_> =
            votes.iter().map(|(rival, _)| *rival).chain([self.inner]).collect();
        places.sort_by_key(|place| place.columns()[0]);
        let choices = places.iter().map(|&place| given::choice(&self.names, place)).collect();
        let why =
            message!("has {} different boxes in a record, so several readings fit", places.len());
        Err(Error::new(why).with_choices(choices))
    }

    /// Makes a record invalid if it holds a second box. If the user chose the first, the second is
    /// only noted as unchecked.
    #[inline]
    pub(super) fn compare_with_rivals(&self, row: &impl Row, record: &mut Record) {
        for rival in self.rivals.in_row(row) {
            self.compare_with(rival, row, record);
        }
    }

    #[inline(never)]
    fn compare_with(&self, rival: BoxColumns, row: &impl Row, record: &mut Record) {
        let (Ok(inner), Some(sight)) = (&record.inner, Sight::of(rival, row)) else { return };
        let agreement = sight.compare(*inner);
        if agreement == Agreement::Differs && self.rivals.standing != Standing::Chosen {
            let why = message!(
                "{} and {} are different boxes; correct the record, or choose one with `--columns`",
                joined(&self.names, self.inner.columns()),
                joined(&self.names, rival.columns()),
            );
            record.inner = Err(Problem::of_record(Code::NotANumber, Role::Inner, "box", why));
        } else if agreement != Agreement::Covered {
            record.unchecked.insert(Unchecked::OtherBoxes);
        }
    }
}
