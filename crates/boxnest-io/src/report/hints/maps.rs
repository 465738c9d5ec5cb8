//! Hints about coordinates.

use super::{Hint, enough};
use crate::check::{Batch, Decoded};
use crate::model::{
    Cause, Crs, Domain, Offer, Remark, greatest_overshoot, looks_like_degrees, message,
};
use crate::value::count_of;

pub const NO_OUTERS: Hint = Hint {
    look: |_, _| {},
    say: |_, run| {
        let why = message!("The file of `--outers` has no outers in it, so nothing is contained.");
        run.checker.outers()?.list.boxes.is_empty().then(|| Remark::hint("no-outers", why))
    },
    is_exclusive: true,
};

pub const ANTIMERIDIAN: Hint = Hint {
    look: |seen, clue| {
        let Batch { decoded: Decoded { records, source, .. }, checks, checker, .. } = seen.batch;
        let info = &source.info;
        let is_projected = info.crs.as_ref().is_some_and(Crs::is_projected);
        if seen.domain() != Domain::Plane
            || is_projected
            || !checker.extent().is_none_or(looks_like_degrees)
        {
            return;
        }
        clue.signs =
            records.problems.iter().filter(|(_, p)| p.cause == Cause::Antimeridian).count() as u64;
        if !info.offers(Offer::Clipping)
            && checker.extent().is_some_and(|outer| outer[2] - outer[0] < 340.0)
        {
            // An envelope that is as wide as the world has parts on both sides of the line.
            let spans_world = |&index: &usize| {
                let inner = records.inners[index];
                let fails_only_sideways = checks.bits[index] < 4;
                fails_only_sideways && inner[2] - inner[0] > 340.0
            };
            clue.signs += seen.outside().filter(spans_world).count() as u64;
        }
        clue.against =
            seen.sampled_boxes().filter(|&inner| !looks_like_degrees(inner)).count() as u64;
    },
    say: |clue, _| {
        let why = message!(
            "{} may cross the antimeridian. The plane does not wrap: split such a record at 180°, \
             and check each half.",
            count_of(clue.signs, "record")
        );
        (clue.signs > 0 && clue.against == 0).then(|| Remark::hint("antimeridian", why))
    },
    is_exclusive: false,
};

pub const FLOAT_NOISE: Hint = Hint {
    look: |seen, clue| {
        for &index in seen.sample.iter().filter(|_| !seen.batch.checker.is_own()) {
            let outer = seen.batch.outer(index).written;
            let inner = seen.batch.records.inners[index];
            let magnitude = outer.iter().fold(0.0, |most, bound| bound.abs().max(most));
            // Programs work a tile's edges out from the world's, and lose the last digits of those.
            let noise =
                1e-14 * if looks_like_degrees(outer) { magnitude } else { magnitude.max(2e7) };
            let overshoot = greatest_overshoot(&outer, &inner);
            if overshoot <= noise && overshoot > 0.0 {
                clue.greatest = clue.greatest.max(overshoot);
            }
        }
    },
    say: |clue, run| {
        if clue.greatest == 0.0 || !run.checker.tolerance.is_zero() {
            return None;
        }
        let tolerance = enough(clue.greatest).to_string();
        let why = message!(
            "Some records are outside only by float noise, as when two programs work out the same \
             edge. They pass with `--tolerance {}`.",
            tolerance
        );
        Some(Remark::hint("float-noise", why).with_choice("tolerance", tolerance))
    },
    is_exclusive: false,
};

/// A hint is not worth the time that a record on more outers than this would take.
const MOST_UNDER_ONE: usize = 256;

pub const SEAMS: Hint = Hint {
    look: |seen, clue| {
        let batch = seen.batch;
        if batch.checker.outers().is_none_or(|outers| outers.is_union) {
            return;
        }
        let straddlers = seen.outside().filter(|&index| !batch.checks.is_disjoint[index]);
        for (group, inner) in straddlers.filter_map(|index| batch.among_outers(index)) {
            match group.covers(&inner, MOST_UNDER_ONE) {
                Some(is_covered) => clue.signs += u64::from(is_covered),
                None => clue.against += 1,
            }
        }
    },
    say: |clue, run| {
        let why = message!(
            "{}{} of {} outside would pass with `--union`, since several outers cover them together.",
            if clue.against > 0 { "At least " } else { "" },
            count_of(clue.signs, ""),
            count_of(run.counts.outside, "")
        );
        // What several outers cover cannot be clipped to.
        let can_help = clue.signs > 0 && !run.request.needs.clip;
        can_help.then(|| Remark::hint("seams", why).with_choice("union", ""))
    },
    is_exclusive: false,
};
