//! Hints about coordinates.

use super::{Clue, Hint, Run, Seen, enough};
use crate::check::{Batch, Decoded, SourceFile};
use crate::model::{
    Bounds, Cause, Crs, Domain, Offer, failed_bits, greatest_overshoot, looks_like_degrees,
    looks_like_metres, message, shell_word, swapped,
};
use crate::value::count_of;

/// Tries each sampled record of a map, with the extent of the outers.
fn sample(seen: &Seen, clue: &mut Clue, is_sign: fn(Bounds, Bounds) -> bool) {
    if let Some(outer) = seen.batch.checker.extent().filter(|_| seen.domain() == Domain::Plane) {
        seen.sampled_boxes().for_each(|inner| clue.note(is_sign(outer, inner)));
    }
}

fn is_usual(clue: &Clue, Run { counts, .. }: &Run) -> bool {
    counts.contained * 10 <= counts.outside && clue.signs > clue.against
}

fn holds_nothing(run: &Run, looks: fn(Bounds) -> bool) -> bool {
    run.counts.contained == 0 && run.checker.extent().is_some_and(looks)
}

fn fits(outer: Bounds, inner: Bounds) -> bool {
    failed_bits(outer, inner) == 0
}

pub const NO_OUTERS: Hint = Hint {
    look: |_, _| {},
    say: |_, run| {
        let is_empty = run.checker.outers()?.list.boxes.is_empty();
        is_empty.then(|| {
            message!("The file of `--outers` has no outers in it, so nothing is contained.")
        })
    },
    is_exclusive: true,
};

pub const TWO_SYSTEMS: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        let outers = batch.checker.outers().and_then(|outers| outers.list.crs.as_ref());
        let differing = batch.source.info.crs.as_ref().zip(outers).filter(|(a, b)| !a.is_like(b));
        // The records are converted, since outers would not stay rectangles.
        clue.example = differing.map(|(inner, outer)| {
            format!(
                "The records are in {inner} and the outers in {outer}. {}",
                how_to_convert(batch.source, outer.code())
            )
        });
    },
    say: |clue, _| clue.example.clone().map(Into::into),
    is_exclusive: true,
};

/// `code` is that of the outers' system, if it is known.
fn how_to_convert(source: &SourceFile, code: Option<String>) -> String {
    let prefix = match &source.packed {
        Some(_) => "/vsizip/",
        None if source.name.starts_with('-') => "./",
        None => "",
    };
    let file = shell_word(&format!("{prefix}{}", source.name));
    let unknown = if code.is_none() { ", with the outers' own code" } else { "" };
    let code = shell_word(code.as_deref().unwrap_or("EPSG:CODE"));
    format!(
        "boxnest does not reproject; convert the records{unknown}: ogr2ogr -t_srs {code} converted.gpkg {file}"
    )
}

/// What the records declare, and how to bring them into another system.
fn note_system(seen: &Seen, clue: &mut Clue, is_it: fn(&Crs) -> bool, other: Option<&str>) {
    let source = seen.batch.source;
    let declared = source.info.crs.as_ref().filter(|crs| is_it(crs) && !seen.sample.is_empty());
    clue.example = declared.map(|crs| {
        format!("the records are in {crs}. {}", how_to_convert(source, other.map(String::from)))
    });
}

pub const TO_360: Hint = Hint {
    look: |seen, clue| {
        let Some(outer) = seen.batch.checker.extent().filter(|_| seen.domain() == Domain::Plane)
        else {
            return;
        };
        let moved = |b: Bounds, by: f64| [b[0] + by, b[1], b[2] + by, b[3]];
        let is_to_360 = |b: Bounds| b[0] >= 0.0 && looks_like_degrees(moved(b, -180.0));
        for inner in seen.sampled_boxes() {
            let (plain, wide, by) =
                if outer[2] > 181.0 { (inner, outer, 360.0) } else { (outer, inner, -360.0) };
            let are_longitudes = looks_like_degrees(plain) && is_to_360(wide);
            clue.signs += u64::from(are_longitudes && fits(outer, moved(inner, by)));
            clue.against += u64::from(!are_longitudes);
        }
    },
    say: |clue, _| {
        (clue.signs > 0 && clue.against == 0).then(|| message!(
            "One side seems to have longitudes from 0 to 360, and the other from -180 to 180. The \
             plane does not wrap: give both in one range."
        ))
    },
    is_exclusive: true,
};

pub const SWAPPED_AXES: Hint = Hint {
    look: |seen, clue| {
        sample(seen, clue, |outer, inner| {
            let other = swapped(inner);
            let is_on_a_map =
                looks_like_degrees(inner) || looks_like_degrees(other) || looks_like_metres(inner);
            is_on_a_map && !fits(outer, inner) && fits(outer, other)
        })
    },
    say: |clue, run| {
        let (other, first) = match run.checker.extent().is_some_and(looks_like_metres) {
            true => ("northing, easting", "easting"),
            false => ("latitude, longitude", "longitude"),
        };
        is_usual(clue, run).then(|| message!(
            "Most records would fit with x and y swapped. Is one side {}? The order is west, south, \
             east, north: {} first.", other, first
        ))
    },
    is_exclusive: true,
};

pub const METRES_IN_DEGREES: Hint = Hint {
    look: |seen, clue| {
        sample(seen, clue, |_, inner| looks_like_metres(inner));
        note_system(seen, clue, |crs| !crs.suits_tiles(), Some("EPSG:4326"));
    },
    say: |clue, run| {
        let mut hint = message!(
            "The records look like metres and the outer like degrees. Give both in one coordinate system"
        );
        hint.append(match &clue.example {
            Some(declared) => message!("; {}", declared),
            None => message!("; `--mercator` puts a tile in the metres of Web Mercator."),
        });
        (is_usual(clue, run) && holds_nothing(run, looks_like_degrees)).then_some(hint)
    },
    is_exclusive: true,
};

pub const DEGREES_IN_METRES: Hint = Hint {
    look: |seen, clue| {
        sample(seen, clue, |_, inner| looks_like_degrees(inner));
        note_system(seen, clue, Crs::is_geographic, None);
    },
    say: |clue, run| {
        let hint = message!(
            "The records look like degrees and the outer like metres. Give both in one coordinate system{}",
            clue.example.as_ref().map_or(".".to_owned(), |declared| format!("; {declared}"))
        );
        (is_usual(clue, run) && holds_nothing(run, looks_like_metres)).then_some(hint)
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
        (clue.signs > 0 && clue.against == 0).then(|| message!(
            "{} may cross the antimeridian. The plane does not wrap: split such a record at 180°, \
             and check each half.", count_of(clue.signs, "record")
        ))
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
            if overshoot <= noise {
                clue.greatest = clue.greatest.max(overshoot);
            }
        }
    },
    say: |clue, run| {
        (clue.greatest > 0.0 && run.checker.tolerance.is_zero()).then(|| message!(
            "Some records are outside only by float noise, as when two programs work out the same \
             edge. They pass with `--tolerance {}`.", enough(clue.greatest)
        ))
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
        (clue.signs > 0).then(|| message!(
            "{}{} of {} outside would pass with `--union`, since several outers cover them together.",
            if clue.against > 0 { "At least " } else { "" },
            count_of(clue.signs, ""),
            count_of(run.counts.outside, "")
        ))
    },
    is_exclusive: false,
};
