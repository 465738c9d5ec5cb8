//! Names the likely cause of many failures, once. A hint never changes a verdict.

use super::evidence::{Evidence, Sign};
use super::tally::Counts;
use crate::check::Checker;
use crate::model::{Message, looks_like_degrees, looks_like_metres, message};
use crate::value::{Number, count_of};

pub fn hints(evidence: &Evidence, counts: &Counts, checker: &Checker) -> Vec<Message> {
    let mut hints = map_hints(evidence, counts, checker);
    hints.extend(label_hints(evidence, counts, checker));
    hints
}

fn map_hints(evidence: &Evidence, counts: &Counts, checker: &Checker) -> Vec<Message> {
    let mut hints = Vec::new();
    let sampled = evidence.count(Sign::Sampled);
    let nearly_all_outside = sampled > 0 && counts.contained * 10 <= counts.outside;
    let is_usual = |sign| nearly_all_outside && evidence.count(sign) * 2 > sampled;
    let outer = checker.extent().filter(|_| counts.contained == 0);
    if checker.outers().is_some_and(|outers| outers.list.boxes.is_empty()) {
        hints
            .push(message!("The file of `--outers` has no outers in it, so nothing is contained."));
    } else if let Some((inner, outer)) = &evidence.systems {
        hints.push(message!(
            "The records are in {} and the outers in {}. boxnest does not reproject: \
             convert one side to the other's coordinate system.",
            inner,
            outer
        ));
    } else if is_usual(Sign::FitsSwapped) {
        hints.push(message!(
            "Most records would fit with x and y swapped. Is one side latitude, longitude? The \
             order is west, south, east, north: longitude first."
        ));
    } else if is_usual(Sign::InMetres) && outer.is_some_and(looks_like_degrees) {
        hints.push(message!(
            "The records look like metres and the outer like degrees. Give both in one \
             coordinate system; `--mercator` puts a tile in metres."
        ));
    } else if is_usual(Sign::InDegrees) && outer.is_some_and(looks_like_metres) {
        hints.push(message!(
            "The records look like degrees and the outer like metres. Give both in one \
             coordinate system."
        ));
    }
    if let count @ 1.. = evidence.count(Sign::SpansWorld) + evidence.count(Sign::WestOfEast) {
        hints.push(message!(
            "{} may cross the antimeridian. The plane does not wrap: split such a record at 180°, \
             and check each half.",
            count_of(count, "record")
        ));
    }
    hints
}

fn label_hints(evidence: &Evidence, counts: &Counts, checker: &Checker) -> Vec<Message> {
    let mut hints = Vec::new();
    if let (count @ 1.., true) = (evidence.count(Sign::Rounded), checker.tolerance.is_zero()) {
        let most = evidence.greatest_rounding;
        let enough: f64 = format!("1e{}", (most.log10() + 1e-6).ceil()).parse().unwrap_or(most);
        hints.push(message!(
            "{} of {} outside: the overshoot is only the rounding of printed digits, and passes \
             with `--tolerance {}`.",
            count_of(count, ""),
            count_of(counts.outside, ""),
            Number(enough),
        ));
    }
    if let Some(name) = &evidence.zero_frame {
        hints.push(message!(
            "A frame with a width or height of zero is the cause for {}, first that of {}. \
             Correct the size; the boxes may be sound.",
            count_of(evidence.count(Sign::InZeroFrame), "box"),
            name
        ));
    }
    if let (count @ 1.., Some(name)) = (evidence.count(Sign::SwappedImage), &evidence.swapped_image)
    {
        hints.push(message!(
            "Width and height look swapped, as by EXIF rotation, for {}, such as {}: every \
             box fits the other way round. Correct the size rather than the boxes.",
            count_of(count, "image"),
            name
        ));
    }
    if let count @ 1.. = evidence.count(Sign::NotNormalised) {
        hints.push(message!(
            "This format is normalised, from 0 to 1, but there seem to be pixels in {}. Divide by \
             the image's width and height.",
            count_of(count, "box")
        ));
    }
    let (sized, as_corners) = (evidence.count(Sign::Sized), evidence.count(Sign::FitsAsCorners));
    if sized > 0 && as_corners * 20 >= sized * 19 && counts.outside * 10 >= sized {
        hints.push(message!(
            "The boxes fit when they are read as two corners, but were read as x, y, width, \
             height. Convert them, or check them with `--box-format xyxy`."
        ));
    }
    if let count @ 1.. = evidence.count(Sign::NoArea) {
        hints.push(message!(
            "Found {} with no area. That is valid here, but stops many trainers.",
            count_of(count, "box")
        ));
    }
    hints
}
