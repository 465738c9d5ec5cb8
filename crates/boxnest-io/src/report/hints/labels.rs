//! Hints about labels on images and pages.

use super::{Hint, Seen, enough};
use crate::model::{
    Bounds, BoxFormat, Domain, Mark, UNCOUNTED, greatest_overshoot, has_area, is_outside, message,
};
use crate::value::{Against, count_of, number};

/// The records on images that got a verdict.
fn labels(seen: &Seen) -> impl Iterator<Item = (usize, Bounds)> {
    let is_on_images = seen.domain().is_on_images();
    let inners = if is_on_images { &seen.batch.records.inners[..] } else { &[] };
    inners
        .iter()
        .copied()
        .enumerate()
        .filter(|&(index, _)| seen.batch.checks.bits[index] < UNCOUNTED)
}

fn is_in_pixels(bounds: Bounds) -> bool {
    bounds[2].min(bounds[3]) > 2.0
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
            if overshoot <= 1.000_001 * last_digit.max(1e-6 * size) {
                clue.signs += 1;
                clue.greatest = clue.greatest.max(overshoot);
            }
        }
    },
    say: |clue, run| {
        (clue.signs > 0 && run.checker.tolerance.is_zero()).then(|| message!(
            "{} of {} outside: the overshoot is only the rounding of printed digits, and passes \
             with `--tolerance {}`.", count_of(clue.signs, ""), count_of(run.counts.outside, ""), enough(clue.greatest)
        ))
    },
    is_exclusive: false,
};

pub const ZERO_FRAME: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        for index in
            batch.records.marked(Mark::BadFrame).filter(|&i| is_outside(batch.checks.bits[i]))
        {
            clue.signs += 1;
            clue.example.get_or_insert_with(|| batch.image_name(index));
        }
    },
    say: |clue, _| {
        Some(message!(
            "A frame with a width or height of zero is the cause for {}, first that of {}. Correct \
             the size; the boxes may be sound.",
            count_of(clue.signs, "box"),
            clue.example.as_ref()?
        ))
    },
    is_exclusive: false,
};

pub const PIXEL_RECORDS: Hint = Hint {
    look: |seen, clue| {
        if seen.domain() == Domain::Normalised && seen.batch.checker.is_own() {
            labels(seen).for_each(|(_, inner)| clue.note(is_in_pixels(inner)));
        }
    },
    say: |clue, _| {
        (clue.signs > 0).then(|| message!(
            "This format is normalised, from 0 to 1, but there seem to be pixels in {}. Divide by \
             the image's width and height.", count_of(clue.signs, "box")
        ))
    },
    is_exclusive: false,
};

pub const NORMALISED_RECORDS: Hint = Hint {
    look: |seen @ Seen { batch, .. }, clue| {
        if seen.domain() != Domain::Pixels || !batch.checker.is_own() {
            return;
        }
        // One box in pixels settles it, and most files begin with one.
        for (index, inner) in labels(seen) {
            let is_tiny = inner[2].max(inner[3]) < 1.5 && is_in_pixels(batch.outer(index).written);
            clue.note(is_tiny);
            if !is_tiny {
                return;
            }
        }
    },
    say: |clue, _| {
        (clue.signs > 0 && clue.against == 0).then(|| message!(
            "The boxes look normalised, from 0 to 1, but were checked in the pixels of their images, \
             so this check says little. Check them with `--outer 0,0,1,1`."
        ))
    },
    is_exclusive: false,
};

pub const PIXEL_OUTER: Hint =
    Hint {
        look: |seen, clue| {
            if seen.domain() == Domain::Normalised
                && seen.batch.checker.extent().is_some_and(is_in_pixels)
            {
                labels(seen).for_each(|(_, inner)| clue.note(!is_in_pixels(inner)));
            }
        },
        say: |clue, _| {
            (clue.signs > clue.against).then(|| message!(
            "The outer looks like pixels, but the labels are normalised, from 0 to 1, so this \
             check says little. Leave the outer out, or divide it by the image's width and height."
        ))
        },
        is_exclusive: false,
    };

pub const CORNERS: Hint =
    Hint {
        look: |seen @ Seen { batch, .. }, clue| {
            let is_sized = |index: usize| {
                batch.records.written.get(index).is_some_and(|it| it.format == BoxFormat::Xywh)
            };
            let is_tried = seen.domain() == Domain::Pixels && batch.source.against == Against::Own;
            for (index, inner) in
                labels(seen).take_while(|_| is_tried).filter(|label| is_sized(label.0))
            {
                let as_corners = [inner[0], inner[1], inner[2] - inner[0], inner[3] - inner[1]];
                clue.note(
                    has_area(&as_corners)
                        && greatest_overshoot(&batch.outer(index).written, &as_corners) < 1e-6,
                );
            }
        },
        say: |clue, run| {
            let fits = clue.signs > 0 && clue.signs >= clue.against * 19;
            (fits && run.counts.outside * 10 >= clue.signs + clue.against).then(|| message!(
            "The boxes fit when they are read as two corners, but were read as x, y, width, \
             height. Convert them, or check them with `--box-format xyxy`."
        ))
        },
        is_exclusive: false,
    };

pub const NO_AREA: Hint = Hint {
    look: |seen, clue| {
        for (index, _) in labels(seen).filter(|(_, inner)| !has_area(inner)) {
            clue.signs += 1;
            clue.example.get_or_insert_with(|| seen.place(index));
        }
    },
    say: |clue, _| {
        Some(message!(
            "Found {} with no area, the first at {}. That is valid here, but stops many trainers; \
             filter drops them with `--min-size 0`.",
            count_of(clue.signs, "box"),
            clue.example.as_ref()?
        ))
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
        Some(message!(
            "The trainer will not parse {} of this data set, and leaves such images out. The first, {}.",
            count_of(clue.signs, "line"),
            clue.example.as_ref()?
        ))
    },
    is_exclusive: false,
};
