//! Hints about labels on images and pages.

use super::{Hint, Seen, enough};
use crate::model::{
    Bounds, BoxFormat, Domain, Doubt, Remark, Special, UNCOUNTED, greatest_overshoot, has_area,
    is_outside, message,
};
use crate::value::{Against, count_of, number};

/// The records on images that got a verdict.
pub(super) fn labels(seen: &Seen) -> impl Iterator<Item = (usize, Bounds)> {
    let is_on_images = seen.domain().is_on_images();
    let inners = if is_on_images { &seen.batch.records.inners[..] } else { &[] };
    inners
        .iter()
        .copied()
        .enumerate()
        .filter(|&(index, _)| seen.batch.checks.bits[index] < UNCOUNTED)
}

/// An overshoot is rounding if it is within the last printed digit, or within what `f32` and six
/// significant digits lose.
pub const ROUNDING: Hint = Hint {
    look: |seen @ Seen { batch, .. }, clue| {
        for index in seen.outside().take_while(|_| batch.checker.is_own()) {
            let frame = batch.outer(index).written;
            let overshoot = greatest_overshoot(&frame, &batch.records.inners[index]);
            let spans = batch.records.written.get(index).into_iter().flat_map(|it| it.spans);
            let places =
                spans.map(|span| number::places(span.of(&batch.chunk.text))).max().unwrap_or(0);
            let last_digit = if places >= 2 { 10_f64.powi(-places) } else { 0.0 };
            let size = (frame[2] - frame[0]).max(frame[3] - frame[1]);
            if overshoot > 0.0 && overshoot <= 1.000_001 * last_digit.max(1e-6 * size) {
                clue.signs += 1;
                clue.greatest = clue.greatest.max(overshoot);
            }
        }
    },
    say: |clue, run| {
        if clue.signs == 0 || !run.checker.tolerance.is_zero() {
            return None;
        }
        let tolerance = enough(clue.greatest).to_string();
        let why = message!(
            "{} of {} outside: the overshoot is only the rounding of printed digits, and passes \
             with `--tolerance {}`.",
            count_of(clue.signs, ""),
            count_of(run.counts.outside, ""),
            tolerance
        );
        Some(Remark::hint("rounding", why).with_choice("tolerance", tolerance))
    },
    is_exclusive: false,
};

pub const ZERO_FRAME: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        for index in batch
            .records
            .with_special(Special::BadFrame)
            .filter(|&i| is_outside(batch.checks.bits[i]))
        {
            clue.signs += 1;
            clue.example.get_or_insert_with(|| batch.image_name(index));
        }
    },
    say: |clue, _| {
        let why = message!(
            "A frame with a width or height of zero is the cause for {}, first that of {}. Correct \
             the size; the boxes may be sound.",
            count_of(clue.signs, "box"),
            clue.example.as_ref()?
        );
        Some(Remark::hint("zero-frame", why))
    },
    is_exclusive: false,
};

/// With fewer boxes than this, that all would fit in another order may be chance.
pub(super) const MANY: u64 = 20;

pub const CORNERS: Hint = Hint {
    look: |seen @ Seen { batch, .. }, clue| {
        let is_sized = |index: usize| {
            batch.records.written.get(index).is_some_and(|it| it.format == BoxFormat::Xywh)
        };
        let is_tried = seen.domain() == Domain::Pixels && batch.source.against == Against::Own;
        for (index, inner) in
            labels(seen).take_while(|_| is_tried).filter(|label| is_sized(label.0))
        {
            let as_corners = [inner[0], inner[1], inner[2] - inner[0], inner[3] - inner[1]];
            let fits = greatest_overshoot(&batch.outer(index).written, &as_corners) < 1e-6;
            clue.note(has_area(&as_corners) && fits);
        }
    },
    say: |clue, run| {
        let fits = clue.signs > 0 && clue.signs >= clue.against * 19;
        if !fits || run.counts.outside * 10 < clue.signs + clue.against {
            return None;
        }
        let why = message!(
            "The boxes fit when they are read as two corners, but were read as x, y, width, \
             height. Convert them, or check them with `--box-format xyxy`."
        );
        let remark = match clue.signs >= MANY && run.request.read.box_format.is_none() {
            true => Doubt::BoxOrder.because(why),
            false => Remark::hint("corners", why),
        };
        Some(remark.with_choice("box-format", "xyxy"))
    },
    is_exclusive: false,
};

pub const NO_AREA: Hint = Hint {
    look: |seen, clue| {
        for (index, _) in labels(seen).filter(|(_, inner)| !has_area(inner)) {
            // A keypoint or a line is meant to have no area.
            let spans = seen.batch.records.written.of(index).spans;
            let is_drawn_as_a_box = spans[0] != spans[2];
            clue.note(is_drawn_as_a_box);
            if is_drawn_as_a_box {
                clue.example.get_or_insert_with(|| seen.place(index));
            }
        }
    },
    say: |clue, run| {
        let mut why = message!(
            "Found {} with no area, the first at {}. That is valid here, but stops many trainers",
            count_of(clue.signs, "box"),
            clue.example.as_ref().filter(|_| run.request.needs.min_size.is_none())?
        );
        // The advice would drop the points and lines too.
        why.append(match clue.against {
            0 => message!("; filter drops them with `--min-size 0`."),
            _ => ".".into(),
        });
        Some(Remark::hint("no-area", why))
    },
    is_exclusive: false,
};

pub const UNUSABLE: Hint = Hint {
    look: |seen, clue| {
        let unusable = &seen.batch.records.common.unusable;
        clue.signs = unusable.len() as u64;
        clue.example =
            unusable.first().map(|(index, fault)| format!("{}, has {fault}", seen.place(*index)));
    },
    say: |clue, _| {
        let why = message!(
            "The trainer will not parse {} of this data set, and leaves such images out. The first, {}.",
            count_of(clue.signs, "line"),
            clue.example.as_ref()?
        );
        Some(Remark::hint("unusable-lines", why))
    },
    is_exclusive: false,
};
