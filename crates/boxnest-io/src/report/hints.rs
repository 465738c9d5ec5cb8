//! Names the likely cause of many failures, once. A hint never changes a verdict.

use super::count_of;
use super::evidence::{Evidence, Sign, looks_like_metres};
use super::tally::Counts;
use crate::checker::Checker;
use crate::number::Number;
use crate::options::Options;
use crate::problem::looks_like_degrees;

pub(super) fn hints(
    evidence: &Evidence,
    counts: &Counts,
    options: &Options,
    checker: &Checker,
) -> Vec<String> {
    let mut hints = map_hints(evidence, counts, checker);
    hints.extend(label_hints(evidence, counts, options));
    hints
}

fn map_hints(evidence: &Evidence, counts: &Counts, checker: &Checker) -> Vec<String> {
    let mut hints = Vec::new();
    let sampled = evidence.count(Sign::Sampled);
    let nearly_all_outside = sampled > 0 && counts.contained * 10 <= counts.outside;
    let is_usual = |sign| nearly_all_outside && evidence.count(sign) * 2 > sampled;
    let outer = checker.extent().filter(|_| counts.contained == 0);
    if checker.outers().is_some_and(|outers| outers.boxes.is_empty()) {
        hints.push("The file of --outers has no outers in it, so nothing is contained.".to_owned());
    } else if let Some((inner, outer)) = &evidence.systems {
        hints.push(format!(
            "The records are in {inner} and the outers in {outer}. boxnest does not reproject: \
             convert one side to the other's coordinate system."
        ));
    } else if is_usual(Sign::FitsSwapped) {
        hints.push(
            "Most records would fit with x and y swapped. Is one side latitude, longitude? The \
             order is west, south, east, north: longitude first."
                .to_owned(),
        );
    } else if is_usual(Sign::InMetres) && outer.is_some_and(looks_like_degrees) {
        hints.push(
            "The records look like metres and the outer like degrees. Give both in one \
             coordinate system; --mercator puts a tile in metres."
                .to_owned(),
        );
    } else if is_usual(Sign::InDegrees) && outer.is_some_and(looks_like_metres) {
        hints.push(
            "The records look like degrees and the outer like metres. Give both in one \
             coordinate system."
                .to_owned(),
        );
    }
    if let count @ 1.. = evidence.count(Sign::SpansWorld) + evidence.count(Sign::WestOfEast) {
        hints.push(format!(
            "{} may cross the antimeridian. The plane does not wrap: split such a record at 180°, \
             and check each half.",
            count_of(count, "record")
        ));
    }
    hints
}

fn label_hints(evidence: &Evidence, counts: &Counts, options: &Options) -> Vec<String> {
    let mut hints = Vec::new();
    if let (count @ 1.., true) = (evidence.count(Sign::Rounded), options.tolerance.is_zero()) {
        let most = evidence.greatest_rounding;
        let enough: f64 = format!("1e{}", (most.log10() + 1e-6).ceil()).parse().unwrap_or(most);
        hints.push(format!(
            "{} of {} outside: the overshoot is only the rounding of printed digits, and passes \
             with --tolerance {}.",
            count_of(count, ""),
            count_of(counts.outside, ""),
            Number(enough),
        ));
    }
    if let Some(name) = &evidence.zero_frame {
        hints.push(format!(
            "A frame with a width or height of zero is the cause for {}, first that of {name}. \
             Correct the size; the boxes may be sound.",
            count_of(evidence.count(Sign::InZeroFrame), "box")
        ));
    }
    if let (count @ 1.., Some(name)) = (evidence.count(Sign::SwappedImage), &evidence.swapped_image)
    {
        hints.push(format!(
            "Width and height look swapped, as by EXIF rotation, for {}, such as {name}: every \
             box fits the other way round. Correct the size rather than the boxes.",
            count_of(count, "image")
        ));
    }
    if let count @ 1.. = evidence.count(Sign::NotNormalised) {
        hints.push(format!(
            "This format is normalised, from 0 to 1, but there seem to be pixels in {}. Divide by \
             the image's width and height.",
            count_of(count, "box")
        ));
    }
    let (sized, as_corners) = (evidence.count(Sign::Sized), evidence.count(Sign::FitsAsCorners));
    if sized > 0 && as_corners * 20 >= sized * 19 && counts.outside * 10 >= sized {
        hints.push(
            "The boxes fit when they are read as two corners, but were read as x, y, width, \
             height. Convert them, or check them with --box-format xyxy."
                .to_owned(),
        );
    }
    if let count @ 1.. = evidence.count(Sign::NoArea) {
        hints.push(format!(
            "Found {} with no area. That is valid here, but stops many trainers.",
            count_of(count, "box")
        ));
    }
    hints
}
