//! Doubts about pixels that meet shares of an image.

use super::labels::labels;
use super::{Hint, Seen};
use crate::model::{Bounds, Domain, Doubt, Remark, has_verdict, message};
use crate::value::{Number, count_of};

fn is_in_pixels(bounds: Bounds) -> bool {
    bounds[2].min(bounds[3]) > 2.0
}

fn is_normalised(bounds: Bounds) -> bool {
    bounds[2].max(bounds[3]) < 1.5 && bounds[0].min(bounds[1]) > -0.5
}

pub const PIXEL_RECORDS: Hint = Hint {
    look: |seen, clue| {
        if seen.domain() == Domain::Normalised && seen.batch.checker.is_own() {
            labels(seen).for_each(|(_, inner)| clue.note(is_in_pixels(inner)));
        }
    },
    say: |clue, _| {
        let why = message!(
            "This format is normalised, from 0 to 1, but there seem to be pixels in {}. Divide by \
             the image's width and height.",
            count_of(clue.signs, "box")
        );
        match clue.signs {
            0 => None,
            signs if signs > clue.against => Some(Doubt::Units.because(why)),
            _ => Some(Remark::hint("pixels", why)),
        }
    },
    is_exclusive: false,
};

pub const NORMALISED_RECORDS: Hint = Hint {
    look: |seen @ Seen { batch, .. }, clue| {
        let is_loose = seen.domain() == Domain::Plane && batch.source.info.has_labels;
        if seen.domain() != Domain::Pixels && !is_loose {
            return;
        }
        // A map may have classes too, so there the outer must look like a whole image.
        let is_image = |outer: Bounds| match is_loose {
            true => outer[..2] == [0.0; 2] && outer[2].min(outer[3]) >= 200.0,
            false => is_in_pixels(outer),
        };
        // One box in pixels settles it, and most files begin with one.
        for index in (0..batch.records.len()).filter(|&index| has_verdict(batch.checks.bits[index]))
        {
            let inner = batch.records.inners[index];
            if !(is_normalised(inner) && is_image(batch.outer(index).written)) {
                return clue.note(false);
            }
            clue.signs += u64::from(inner.iter().any(|bound| bound.fract() != 0.0));
        }
    },
    say: |clue, _| {
        let why = message!(
            "The boxes look normalised, from 0 to 1, but were checked in the pixels of their images, \
             so this check says little. Check them with `--outer 0,0,1,1`."
        );
        (clue.signs > 0 && clue.against == 0)
            .then(|| Doubt::Units.because(why).with_choice("outer", "0,0,1,1"))
    },
    is_exclusive: false,
};

pub const PIXEL_OUTER: Hint = Hint {
    look: |seen, clue| {
        let (Some(whole), Some(outer)) = (seen.domain().whole_image(), seen.batch.checker.extent())
        else {
            return;
        };
        let is_beyond = |bounds: Bounds| is_in_pixels(bounds.map(|bound| bound / whole[2]));
        if is_beyond(outer) {
            labels(seen).for_each(|(_, inner)| clue.note(!is_beyond(inner)));
        }
    },
    say: |clue, _| {
        let why = message!(
            "The outer looks like pixels, but the labels are normalised, as shares of their images, \
             so this check says little. Leave the outer out, or divide it by the image's width and height."
        );
        (clue.signs > clue.against).then(|| Doubt::Units.because(why))
    },
    is_exclusive: false,
};

pub const NORMALISED_OUTER: Hint = Hint {
    look: |seen, clue| {
        if seen.domain() == Domain::Pixels && seen.batch.checker.extent().is_some_and(is_normalised)
        {
            labels(seen).for_each(|(_, inner)| clue.note(is_in_pixels(inner)));
        }
    },
    say: |clue, _| {
        let why = message!(
            "The outer looks like a share of an image, but the labels are in pixels. Leave the outer \
             out, or give it in pixels."
        );
        (clue.signs > clue.against).then(|| Doubt::Units.because(why))
    },
    is_exclusive: false,
};

/// An amount of 1 is a whole image, where the labels run from 0 to 1.
pub const BARE_AMOUNT: Hint = Hint {
    look: |seen, clue| clue.signs = u64::from(seen.domain() == Domain::Normalised),
    say: |clue, run| {
        let size = run.request.needs.min_size.filter(|size| !size.is_in_pixels);
        let amounts = [
            ("--tolerance", run.checker.tolerance.bare()),
            ("--min-size", size.map(|it| it.amount)),
        ];
        let is_large = |(flag, amount): (&'static str, Option<f64>)| {
            Some((flag, amount.filter(|it| it.abs() >= 1.0)?))
        };
        let (flag, amount) = amounts.into_iter().find_map(is_large).filter(|_| clue.signs > 0)?;
        let why = message!(
            "The labels run from 0 to 1, so `{} {}` is a whole image or more. For pixels, give `{} {}px` \
             with `--images DIR`.",
            flag,
            Number(amount),
            flag,
            Number(amount)
        );
        Some(Doubt::Units.because(why))
    },
    is_exclusive: false,
};
