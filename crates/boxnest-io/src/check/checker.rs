//! Gives each record its outcome. It knows no format.

use boxnest::Aabb;
use boxnest::batch::{self, INVALID, LengthMismatch};
use boxnest::internal::are_apart;

use super::decoded::Decoded;
use super::outers::{Outers, Search};
use crate::model::{Bounds, EMPTY, Error, NO_BOX, Result, Special, UNCOUNTED, failed_bits, is_box};
use crate::value::Tolerance;

#[derive(Default)]
pub struct Checker {
    pub target: CheckedIn,
    pub tolerance: Tolerance,
}

/// What the records are checked in.
#[derive(Default)]
pub enum CheckedIn {
    #[default]
    Own,
    One {
        outer: Bounds,
        widened: Bounds,
    },
    Any(Box<Outers>, Search),
}

/// The results of a chunk, by record.
#[derive(Default)]
pub struct Checks {
    /// The failed edges, or why there is no verdict.
    pub bits: Vec<u8>,
    /// Whether the record is outside and shares no point with its outer, or with any of many.
    pub is_disjoint: Vec<bool>,
    /// The records' own outers with the tolerance applied, or nothing if there is no tolerance. In a
    /// union, the envelope of the outers that each record touches.
    pub(super) widened: Vec<Bounds>,
    /// Among many outers: the first that contains the record, or else the one that explains its miss.
    pub(super) chosen: Vec<Option<usize>>,
    /// Among many outers: the group of them that the record was checked in.
    pub groups: Vec<Option<u32>>,
}

impl Checker {
    pub fn check(&self, decoded: &Decoded, checks: &mut Checks) -> Result<()> {
        let records = decoded.records;
        checks.bits.clear();
        checks.bits.resize(records.len(), INVALID);
        checks.is_disjoint.clear();
        checks.is_disjoint.resize(records.len(), false);
        let needs_scaling =
            self.tolerance.is_in_pixels() && decoded.source.info.domain.whole_image().is_some();
        match &self.target {
            CheckedIn::Own => check_own(self.tolerance, needs_scaling, decoded, checks)?,
            CheckedIn::One { widened, .. } => check_one(*widened, &records.inners, checks)?,
            CheckedIn::Any(outers, search) => check_any(outers, *search, decoded, checks),
        }
        // A record that is both empty and left out is not counted, so the order matters.
        let overruling = [
            (Special::Empty, EMPTY),
            (Special::Uncounted, UNCOUNTED),
            (Special::Outermost, UNCOUNTED),
        ];
        for (special, bits) in overruling {
            for index in records.with_special(special) {
                checks.bits[index] = bits;
                checks.is_disjoint[index] = false;
            }
        }
        Ok(())
    }

    pub fn is_own(&self) -> bool {
        matches!(self.target, CheckedIn::Own)
    }

    pub fn outers(&self) -> Option<&Outers> {
        if let CheckedIn::Any(outers, _) = &self.target { Some(outers) } else { None }
    }

    /// One box around all that the records may lie in, if that is known beforehand.
    pub fn extent(&self) -> Option<Bounds> {
        match &self.target {
            CheckedIn::Own => None,
            CheckedIn::One { widened, .. } => Some(*widened),
            CheckedIn::Any(outers, _) => outers.extent,
        }
    }
}

/// An outer that a negative tolerance has inverted has no points. A missing box is not disjoint.
#[inline(always)]
fn is_disjoint(outer: Bounds, inner: Bounds) -> bool {
    let is_inverted = (outer[0] > outer[2]) | (outer[1] > outer[3]);
    are_apart(outer, inner) | (is_inverted & is_box(inner))
}

fn uneven(mismatch: LengthMismatch) -> Error {
    Error::new(format!("boxnest has a bug, so the file was not checked: {mismatch}"))
}

/// `needs_scaling` says that the tolerance is in pixels, and the records are not.
fn check_own(
    tolerance: Tolerance,
    needs_scaling: bool,
    decoded: &Decoded,
    checks: &mut Checks,
) -> Result<()> {
    let records = decoded.records;
    checks.widened.clear();
    if records.frames.is_empty() {
        // No record has a frame, so none gets a verdict.
        return Ok(());
    }
    let inners = &records.inners[..];
    let outers = if tolerance.is_zero() {
        batch::failed_edges(&records.frames[..], inners, &mut checks.bits).map_err(uneven)?;
        &records.frames[..]
    } else {
        if needs_scaling {
            let own = |index| tolerance.with_pixels_in_unit(decoded.pixels_in_unit(index));
            let widen = |(index, &frame): (usize, &Bounds)| {
                if is_box(frame) { own(index).widen(frame) } else { NO_BOX }
            };
            checks.widened.extend(records.frames.iter().enumerate().map(widen));
        } else {
            widen_all(tolerance, &records.frames, &mut checks.widened);
        }
        check_each(checks.widened.iter().copied(), inners, &mut checks.bits);
        &checks.widened[..]
    };
    for ((&outer, &inner), result) in outers.iter().zip(inners).zip(&mut checks.is_disjoint) {
        *result = is_disjoint(outer, inner);
    }
    Ok(())
}

/// Neighbours mostly share a frame, which is then widened once.
fn widen_all(tolerance: Tolerance, frames: &[Bounds], widened: &mut Vec<Bounds>) {
    for same in frames.chunk_by(|a, b| a == b) {
        let frame = if is_box(same[0]) { tolerance.widen(same[0]) } else { NO_BOX };
        widened.extend(std::iter::repeat_n(frame, same.len()));
    }
}

fn check_one(outer: Bounds, inners: &[Bounds], checks: &mut Checks) -> Result<()> {
    match Aabb::try_from(outer) {
        Ok(outer) => batch::failed_edges(&outer, inners, &mut checks.bits).map_err(uneven)?,
        Err(_) => check_each(std::iter::repeat(outer), inners, &mut checks.bits),
    }
    for (&inner, result) in inners.iter().zip(&mut checks.is_disjoint) {
        *result = is_disjoint(outer, inner);
    }
    Ok(())
}

/// This takes outers that a negative tolerance has inverted, which the kernel would call invalid.
fn check_each(outers: impl Iterator<Item = Bounds>, inners: &[Bounds], bits: &mut [u8]) {
    for ((outer, &inner), bits) in outers.zip(inners).zip(bits) {
        *bits = failed_bits(outer, inner);
    }
}

fn check_any(outers: &Outers, search: Search, decoded: &Decoded, checks: &mut Checks) {
    let inners = &decoded.records.inners;
    checks.groups.clear();
    checks.groups.extend((0..inners.len()).map(|index| outers.group_of(decoded, index)));
    checks.chosen.clear();
    checks.chosen.resize(inners.len(), None);
    checks.widened.clear();
    checks.widened.resize(if outers.is_union { inners.len() } else { 0 }, NO_BOX);
    for (index, &bounds) in inners.iter().enumerate() {
        let Ok(inner) = Aabb::try_from(bounds) else { continue };
        let group = outers.groups.get(checks.groups[index]);
        let mut placement = outers.place(group, &inner, search);
        if outers.is_union {
            checks.widened[index] = outers.measure_in_union(group, &inner, &mut placement);
        }
        checks.bits[index] = placement.bits;
        checks.chosen[index] = placement.chosen;
        checks.is_disjoint[index] = placement.is_disjoint;
    }
}
