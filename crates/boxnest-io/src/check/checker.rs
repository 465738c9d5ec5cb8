//! Gives each record its outcome. It knows no format.

use boxnest::Aabb;
use boxnest::batch::{self, INVALID};
use boxnest::internal::are_apart;

use super::decoded::Decoded;
use super::outers::Outers;
use crate::model::{Bounds, EMPTY, Mark, NO_BOX, Records, UNCOUNTED, UNEXPLAINED, failed_bits};
use crate::value::Tolerance;

#[derive(Default)]
pub struct Checker {
    pub target: Target,
    pub tolerance: Tolerance,
}

/// What the records are checked in.
#[derive(Default)]
pub enum Target {
    #[default]
    Own,
    One {
        outer: Bounds,
        widened: Bounds,
    },
    Any(Box<Outers>, Search),
}

/// How much to find out about a record among many outers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// The first outer that contains it.
    First,
    /// That, or else its nearest miss.
    FirstOrNearest,
}

#[derive(Default)]
pub struct Checks {
    pub bits: Vec<u8>,
    /// The records' own outers, where a tolerance moves them.
    widened: Vec<Bounds>,
    /// Of many outers, each record's first that contains it, or else its nearest miss.
    chosen: Vec<Option<usize>>,
    /// And the group of outers that it was checked in.
    pub groups: Vec<Option<u32>>,
    /// False for all but records that are outside.
    pub is_disjoint: Vec<bool>,
}

impl Checker {
    pub fn check(&self, decoded: &Decoded, checks: &mut Checks) {
        let records = decoded.records;
        checks.is_disjoint.clear();
        checks.bits.clear();
        checks.bits.resize(records.len(), INVALID);
        match &self.target {
            Target::Own => {
                check_own(self.tolerance, records, checks);
                let frames =
                    if checks.widened.is_empty() { &records.frames } else { &checks.widened };
                checks.is_disjoint.extend(
                    frames
                        .iter()
                        .zip(&records.inners)
                        .map(|(&outer, &inner)| is_disjoint(outer, inner)),
                );
            }
            Target::One { widened, .. } => {
                match Aabb::try_from(*widened) {
                    Ok(outer) => {
                        _ = batch::failed_edges(&outer, &records.inners, &mut checks.bits);
                    }
                    Err(_) => check_each(std::iter::repeat(widened), records, &mut checks.bits),
                }
                checks
                    .is_disjoint
                    .extend(records.inners.iter().map(|&inner| is_disjoint(*widened, inner)));
            }
            Target::Any(outers, search) => check_any(outers, *search, decoded, checks),
        }
        checks.is_disjoint.resize(records.len(), false);
        for (mark, bits) in
            [(Mark::Empty, EMPTY), (Mark::Uncounted, UNCOUNTED), (Mark::Outermost, UNCOUNTED)]
        {
            records
                .marked(mark)
                .for_each(|index| (checks.bits[index], checks.is_disjoint[index]) = (bits, false));
        }
    }

    pub fn is_own(&self) -> bool {
        matches!(self.target, Target::Own)
    }

    pub fn outers(&self) -> Option<&Outers> {
        if let Target::Any(outers, _) = &self.target { Some(outers) } else { None }
    }

    /// The outer that record `index` was checked in: as written, and with the tolerance.
    #[inline]
    pub fn outer(&self, records: &Records, checks: &Checks, index: usize) -> [Bounds; 2] {
        match &self.target {
            Target::Own => {
                let frame = records.frames.get(index).unwrap_or(&NO_BOX);
                [*frame, *checks.widened.get(index).unwrap_or(frame)]
            }
            Target::One { outer, widened } => [*outer, *widened],
            Target::Any(outers, _) => checks.chosen[index]
                .map_or([NO_BOX; 2], |chosen| [outers.list.boxes[chosen], outers.widened[chosen]]),
        }
    }

    pub fn outer_id(&self, checks: &Checks, index: usize) -> Option<&str> {
        let outers = self.outers()?;
        Some(&outers.list.ids[checks.chosen[index]?])
    }

    /// One box around all that the records may lie in, if that is known beforehand.
    pub fn extent(&self) -> Option<Bounds> {
        match &self.target {
            Target::Own => None,
            Target::One { widened, .. } => Some(*widened),
            Target::Any(outers, _) => outers.extent,
        }
    }
}

/// An outer that a negative tolerance has inverted has no points. A missing box is not disjoint.
#[inline(always)]
fn is_disjoint(outer: Bounds, inner: Bounds) -> bool {
    are_apart(outer, inner) | (((outer[0] > outer[2]) | (outer[1] > outer[3])) & !inner[0].is_nan())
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

fn check_any(outers: &Outers, search: Search, decoded: &Decoded, checks: &mut Checks) {
    let inners = &decoded.records.inners;
    checks.groups.clear();
    checks.groups.extend((0..inners.len()).map(|index| outers.group_of(decoded, index)));
    checks.chosen.clear();
    checks.chosen.resize(inners.len(), None);
    checks.is_disjoint.resize(inners.len(), false);
    for (index, &bounds) in inners.iter().enumerate() {
        let Ok(inner) = Aabb::try_from(bounds) else { continue };
        let group = outers.groups.get(checks.groups[index]);
        let first = group.first_containing(&inner);
        let chosen = first
            .or_else(|| (search == Search::FirstOrNearest).then(|| group.nearest_miss(bounds))?);
        let outer = chosen.map(|outer| outers.widened[outer as usize]);
        checks.chosen[index] = chosen.map(|outer| outer as usize);
        checks.bits[index] = if first.is_some() {
            0
        } else {
            outer.map_or(UNEXPLAINED, |outer| failed_bits(outer, bounds))
        };
        checks.is_disjoint[index] = first.is_none()
            && outer.is_none_or(|outer| is_disjoint(outer, bounds))
            && !group.intersects(bounds);
    }
}
