//! Signs of the mistakes that users make most. Hints are drawn from these at the end of a run.

use super::images::Images;
use crate::check::{Batch, Checker, SourceFile};
use crate::model::{
    Bounds, BoxFormat, Cause, Domain, Mark, failed_bits, greatest_overshoot, has_area, is_outside,
    looks_like_degrees, looks_like_metres,
};
use crate::value::number;

/// The outside records of each batch that are tried for a mistake that would affect all of them.
const SAMPLE: usize = 64;

/// Some box of the image is out by more than 5%.
const FAR_OUT: u8 = 1;
/// Some box would not fit if the image's width and height were swapped.
const MISFITS_SWAPPED: u8 = 2;

#[derive(Clone, Copy)]
pub enum Sign {
    Sampled,
    FitsSwapped,
    InMetres,
    InDegrees,
    SpansWorld,
    WestOfEast,
    Rounded,
    NotNormalised,
    Sized,
    FitsAsCorners,
    NoArea,
    InZeroFrame,
    SwappedImage,
}

#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Evidence {
    counts: [u64; Sign::SwappedImage as usize + 1],
    pub greatest_rounding: f64,
    pub zero_frame: Option<String>,
    pub swapped_image: Option<String>,
    /// The coordinate systems of some inners and of the outers, where they differ.
    pub systems: Option<(String, String)>,
}

fn fits(outer: Bounds, inner: Bounds) -> bool {
    failed_bits(outer, inner) == 0
}

fn swapped([min_x, min_y, max_x, max_y]: Bounds) -> Bounds {
    [min_y, min_x, max_y, max_x]
}

impl Evidence {
    pub fn count(&self, sign: Sign) -> u64 {
        self.counts[sign as usize]
    }

    #[inline]
    fn see(&mut self, sign: Sign, is_there: bool) {
        self.counts[sign as usize] += u64::from(is_there);
    }

    pub fn of(batch: &Batch, has_outside: bool, images: &mut Images) -> Self {
        let mut evidence = Self::default();
        let bits = &batch.checks.bits;
        let outside = (0..bits.len()).filter(|&index| is_outside(bits[index]));
        let domain = batch.source.info.domain;
        if has_outside && batch.checker.is_own() {
            outside.clone().for_each(|index| evidence.see_rounding(batch, index));
            evidence.see_zero_frames(batch);
        }
        match domain {
            Domain::Plane => evidence.see_map(batch, outside),
            Domain::Pixels | Domain::Normalised => {
                let judged = (0..bits.len()).filter(|&i| bits[i] == 0 || is_outside(bits[i]));
                judged.for_each(|index| evidence.see_label(batch, index, images));
            }
            Domain::Page => {}
        }
        evidence
    }

    fn see_map(&mut self, batch: &Batch, outside: impl Iterator<Item = usize> + Clone) {
        for (_, problem) in &batch.records.problems {
            self.see(Sign::WestOfEast, problem.cause == Cause::Antimeridian);
        }
        let Some(outer) = batch.checker.extent() else { return };
        for inner in outside.take(SAMPLE).map(|index| batch.records.inners[index]) {
            self.see(Sign::Sampled, true);
            let may_be_swapped = looks_like_degrees(inner) || looks_like_degrees(swapped(inner));
            self.see(
                Sign::FitsSwapped,
                may_be_swapped && !fits(outer, inner) && fits(outer, swapped(inner)),
            );
            self.see(Sign::InMetres, looks_like_metres(inner));
            self.see(Sign::InDegrees, looks_like_degrees(inner));
        }
        if !batch.source.info.has_boxes && looks_like_degrees(outer) {
            for (inner, bits) in batch.records.inners.iter().zip(&batch.checks.bits) {
                let fails_only_sideways = (1..4).contains(bits);
                let spans_world = inner[2] - inner[0] > 340.0 && looks_like_degrees(*inner);
                self.see(
                    Sign::SpansWorld,
                    fails_only_sideways && spans_world && outer[2] - outer[0] < 340.0,
                );
            }
        }
    }

    fn see_label(&mut self, batch: &Batch, index: usize, images: &mut Images) {
        let (inner, [frame, widened]) = (batch.records.inners[index], batch.outer(index));
        self.see(Sign::NoArea, !has_area(&inner));
        if !batch.checker.is_own() {
            return;
        }
        if batch.source.info.domain == Domain::Normalised {
            return self.see(Sign::NotNormalised, inner[2].min(inner[3]) > 2.0);
        }
        if batch.records.written.get(index).is_some_and(|n| n.format == BoxFormat::Xywh) {
            let size = [inner[2] - inner[0], inner[3] - inner[1]];
            let as_corners = [inner[0], inner[1], size[0], size[1]];
            self.see(Sign::Sized, true);
            self.see(
                Sign::FitsAsCorners,
                has_area(&as_corners) && greatest_overshoot(&frame, &as_corners) < 1e-6,
            );
        }
        let Some(key) = batch.records.details.get(index).map(|details| details.image_key) else {
            return;
        };
        if !fits(swapped(widened), inner) {
            images.note(key, MISFITS_SWAPPED);
        } else if inner[2] > 1.05 * frame[2] || inner[3] > 1.05 * frame[3] {
            images.note(key, FAR_OUT);
            images.name(key, || batch.image_name(index));
        }
    }

    /// An overshoot is rounding if it is within the last printed digit, or within what `f32` and
    /// six significant digits lose.
    fn see_rounding(&mut self, batch: &Batch, index: usize) {
        let frame = batch.outer(index)[0];
        let overshoot = greatest_overshoot(&frame, &batch.records.inners[index]);
        let spans = batch.records.written.get(index).into_iter().flat_map(|numbers| numbers.spans);
        let places =
            spans.map(|span| number::places(span.of(&batch.chunk.text))).max().unwrap_or(0);
        let last_digit = if places >= 2 { 10_f64.powi(-places) } else { 0.0 };
        let size = (frame[2] - frame[0]).max(frame[3] - frame[1]);
        if overshoot <= 1.000_001 * last_digit.max(1e-6 * size) {
            self.see(Sign::Rounded, true);
            self.greatest_rounding = self.greatest_rounding.max(overshoot);
        }
    }

    fn see_zero_frames(&mut self, batch: &Batch) {
        for index in
            batch.records.marked(Mark::BadFrame).filter(|&i| is_outside(batch.checks.bits[i]))
        {
            self.see(Sign::InZeroFrame, true);
            self.zero_frame.get_or_insert_with(|| batch.image_name(index));
        }
    }

    pub fn add(&mut self, other: Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
        self.greatest_rounding = self.greatest_rounding.max(other.greatest_rounding);
        self.zero_frame = self.zero_frame.take().or(other.zero_frame);
        self.swapped_image = self.swapped_image.take().or(other.swapped_image);
        self.systems = self.systems.take().or(other.systems);
    }

    pub fn end_file(&mut self, images: &mut Images, source: &SourceFile, checker: &Checker) {
        let (count, name) = images.take(FAR_OUT);
        self.counts[Sign::SwappedImage as usize] += count;
        self.swapped_image = self.swapped_image.take().or(name);
        let outers = checker.outers().and_then(|outers| outers.list.crs.as_ref());
        if let Some((inner, outer)) = source.info.crs.as_ref().zip(outers)
            && !inner.is_like(outer)
        {
            self.systems.get_or_insert_with(|| (inner.to_string(), outer.to_string()));
        }
    }
}
