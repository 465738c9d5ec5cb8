//! Gives each record its outcome. It knows no format.

use boxnest::batch::{self, INVALID};
use boxnest::internal::unchecked_verdict;
use boxnest::{Aabb, Edge};

use crate::geometry::Crs;
use crate::nearest::Nearest;
use crate::problem::Bounds;
use crate::record::{Mark, NO_BOX, Records};
use crate::tolerance::Tolerance;
use crate::widened::WidenedIndex;

/// Beside the failed edges' bits and [`INVALID`], a record may have one of these.
pub(crate) const EMPTY: u8 = 64;
pub(crate) const UNCOUNTED: u8 = 32;
/// Outside, where nobody asked by which edges.
const UNEXPLAINED: u8 = 16;

pub(crate) fn is_outside(bits: u8) -> bool {
    (1..UNCOUNTED).contains(&bits)
}

/// The boxes of an outers file.
pub(crate) struct Outers {
    /// As written.
    pub boxes: Vec<Bounds>,
    pub ids: Vec<String>,
    pub crs: Option<Crs>,
    pub widened: Vec<Bounds>,
    pub index: WidenedIndex,
    pub nearest: Nearest,
}

pub(crate) enum Checker {
    Own(Tolerance),
    One { outer: Bounds, widened: Bounds },
    Any { outers: Box<Outers>, pairs: bool, explain: bool },
}

#[derive(Default)]
pub(crate) struct Checks {
    pub bits: Vec<u8>,
    /// The records' own outers, where a tolerance moves them.
    widened: Vec<Bounds>,
    /// Of many outers, each record's first that contains it, or else its nearest miss.
    chosen: Vec<Option<usize>>,
    /// Every `(record, outer)` that is contained, in order.
    pub pairs: Vec<(usize, usize)>,
}

impl Checker {
    pub fn check(&self, records: &Records, checks: &mut Checks) {
        checks.bits.clear();
        checks.bits.resize(records.len(), INVALID);
        match self {
            Self::Own(tolerance) => check_own(*tolerance, records, checks),
            Self::One { widened, .. } => match Aabb::try_from(*widened) {
                Ok(outer) => drop(batch::failed_edges(&outer, &records.inners, &mut checks.bits)),
                Err(_) => check_each(std::iter::repeat(widened), records, &mut checks.bits),
            },
            Self::Any { outers, pairs, explain } => {
                check_any(outers, *pairs, *explain, records, checks);
            }
        }
        for (mark, bits) in [(Mark::Empty, EMPTY), (Mark::Uncounted, UNCOUNTED)] {
            records.marked(mark).for_each(|index| checks.bits[index] = bits);
        }
    }

    pub fn outers(&self) -> Option<&Outers> {
        if let Self::Any { outers, .. } = self { Some(outers) } else { None }
    }

    /// The outer that record `index` was checked in: as written, and with the tolerance.
    #[inline]
    pub fn outer(&self, records: &Records, checks: &Checks, index: usize) -> [Bounds; 2] {
        match self {
            Self::Own(_) => {
                let frame = records.frames.get(index).unwrap_or(&NO_BOX);
                [*frame, *checks.widened.get(index).unwrap_or(frame)]
            }
            Self::One { outer, widened } => [*outer, *widened],
            Self::Any { outers, .. } => checks.chosen[index]
                .map_or([NO_BOX; 2], |chosen| [outers.boxes[chosen], outers.widened[chosen]]),
        }
    }

    pub fn outer_id(&self, checks: &Checks, index: usize) -> Option<&str> {
        let outers = self.outers()?;
        Some(&outers.ids[checks.chosen[index]?])
    }

    /// One box around all that the records may lie in, if that is known beforehand.
    pub fn extent(&self) -> Option<Bounds> {
        match self {
            Self::Own(_) => None,
            Self::One { widened, .. } => Some(*widened),
            Self::Any { outers, .. } => outers.nearest.extent(),
        }
    }
}

fn check_own(tolerance: Tolerance, records: &Records, checks: &mut Checks) {
    checks.widened.clear();
    if tolerance.is_zero() {
        // Where the lengths differ, records have no frames and stay invalid.
        let _ = batch::failed_edges(&records.frames, &records.inners, &mut checks.bits);
        return;
    }
    let mut last = [NO_BOX; 2];
    checks.widened.extend(records.frames.iter().map(|&frame| {
        if frame != last[0] {
            last = [frame, if frame[0].is_nan() { frame } else { tolerance.widen(frame) }];
        }
        last[1]
    }));
    check_each(checks.widened.iter(), records, &mut checks.bits);
}

/// For outers that a negative tolerance may have inverted, which the kernel would call invalid.
fn check_each<'a>(outers: impl Iterator<Item = &'a Bounds>, records: &Records, bits: &mut [u8]) {
    for ((outer, inner), bits) in outers.zip(&records.inners).zip(bits) {
        *bits = failed_bits(*outer, *inner);
    }
}

/// The boxes are valid, [`NO_BOX`] or, for the outer, inverted.
pub fn failed_bits(outer: Bounds, inner: Bounds) -> u8 {
    if outer[0].is_nan() || inner[0].is_nan() {
        return INVALID;
    }
    let verdict = unchecked_verdict(outer, inner);
    Edge::ALL.iter().map(|&edge| u8::from(!verdict.holds(edge)) * edge.bit()).sum()
}

fn check_any(outers: &Outers, pairs: bool, explain: bool, records: &Records, checks: &mut Checks) {
    checks.chosen.clear();
    checks.chosen.resize(records.len(), None);
    checks.pairs.clear();
    if pairs {
        let found = outers.index.index.join(&records.inners);
        checks.pairs.extend(found.iter().map(|(outer, inner)| (inner, outers.index.number(outer))));
        checks.pairs.iter().for_each(|&(inner, outer)| checks.chosen[inner] = Some(outer));
    }
    for (index, &bounds) in records.inners.iter().enumerate() {
        let Ok(inner) = Aabb::try_from(bounds) else { continue };
        let chosen = &mut checks.chosen[index];
        if !pairs {
            *chosen = outers.index.first_containing(&inner);
        }
        checks.bits[index] = if chosen.is_some() {
            0
        } else {
            *chosen = explain.then(|| outers.nearest.miss(&bounds)).flatten();
            chosen.map_or(UNEXPLAINED, |outer| failed_bits(outers.widened[outer], bounds))
        };
    }
}
