//! Why the records of a map may all miss their outer: the two sides are not in the same terms.
//!
//! If the outer lies apart from every record, that is a doubt. If it is only most, it is a hint.

use boxnest::internal::are_apart;

use super::{Clue, Hint, Run, Seen};
use crate::check::CheckedIn;
use crate::model::{
    Bounds, Crs, Domain, Doubt, Message, Remark, failed_bits, is_box, looks_like_degrees,
    looks_like_metres, message, swapped, union,
};
use crate::report::systems::how_to_convert;
use crate::value::Number;

fn fits(outer: Bounds, inner: Bounds) -> bool {
    failed_bits(outer, inner) == 0
}

/// Tries the outside records of a map with the extent of the outers: all of them while no record
/// touches an outer, and else a sample.
fn try_records(seen: &Seen, clue: &mut Clue, is_sign: impl Fn(Bounds, Bounds) -> bool) {
    let Some(outer) = seen.batch.checker.extent().filter(|_| seen.domain() == Domain::Plane) else {
        return;
    };
    if seen.counts.disjoint < seen.counts.outside + seen.counts.contained {
        return seen.sampled_boxes().for_each(|inner| clue.note(is_sign(outer, inner)));
    }
    let boxes = seen.batch.records.inners.iter().copied().filter(|&inner| is_box(inner));
    boxes.clone().for_each(|inner| clue.note(is_sign(outer, inner)));
    clue.extent = boxes.reduce(union);
}

impl Run<'_> {
    fn touches_nothing(&self) -> bool {
        self.counts.contained + self.counts.straddling == 0
    }

    fn is_usual(&self, clue: &Clue) -> bool {
        self.counts.contained * 10 <= self.counts.outside && clue.signs > clue.against
    }

    /// Whether both sides declare their systems. The row [`TWO_SYSTEMS`] then says all there is to say.
    fn are_both_declared(&self) -> bool {
        let outers = self.checker.outers().and_then(|outers| outers.list.crs.as_ref());
        self.systems.first().is_some() && (outers.is_some() || self.request.tiles.is_some())
    }
}

fn doubt_or_hint(is_doubt: bool, doubt: Doubt, message: Message) -> Remark {
    if is_doubt { doubt.because(message) } else { Remark::hint(doubt.code(), message) }
}

pub const TWO_SYSTEMS: Hint = Hint {
    look: |_, _| {},
    say: |_, run| run.systems.doubt(run.checker, run.request),
    is_exclusive: true,
};

pub const TO_360: Hint = Hint {
    look: |seen, clue| {
        let moved = |b: Bounds, by: f64| [b[0] + by, b[1], b[2] + by, b[3]];
        let is_to_360 = |b: Bounds| b[0] >= 0.0 && looks_like_degrees(moved(b, -180.0));
        let are_longitudes = |outer: Bounds, inner: Bounds| match outer[2] > 181.0 {
            true => looks_like_degrees(inner) && is_to_360(outer),
            false => looks_like_degrees(outer) && is_to_360(inner),
        };
        let mut others = Clue::default();
        try_records(seen, &mut others, |outer, inner| !are_longitudes(outer, inner));
        if others.against > 0 {
            try_records(seen, clue, |outer, inner| {
                fits(outer, moved(inner, if outer[2] > 181.0 { 360.0 } else { -360.0 }))
            });
        }
        clue.against = others.signs;
    },
    say: |clue, run| {
        let why = message!(
            "One side seems to have longitudes from 0 to 360, and the other from -180 to 180. The \
             plane does not wrap: give both in one range."
        );
        (clue.signs > 0 && clue.against == 0)
            .then(|| doubt_or_hint(run.touches_nothing(), Doubt::TwoSystems, why))
    },
    is_exclusive: true,
};

pub const SWAPPED_AXES: Hint = Hint {
    look: |seen, clue| {
        try_records(seen, clue, |outer, inner| {
            let other = swapped(inner);
            let is_on_a_map = || {
                looks_like_degrees(inner) || looks_like_degrees(other) || looks_like_metres(inner)
            };
            fits(outer, other) && !fits(outer, inner) && is_on_a_map()
        })
    },
    say: |clue, run| {
        let (other, first) = match run.checker.extent().is_some_and(looks_like_metres) {
            true => ("northing, easting", "easting"),
            false => ("latitude, longitude", "longitude"),
        };
        let mut why = message!(
            "{} records would fit with x and y swapped. Is one side {}? The order is west, south, \
             east, north: {} first.",
            if clue.signs > clue.against { "Most" } else { "Some" },
            other,
            first
        );
        if let CheckedIn::One { outer, widened } = run.checker.target
            && run.touches_nothing()
            && run.request.tiles.is_none()
            && clue.signs > 0
            && clue.extent.is_some_and(|extent| are_apart(widened, extent))
        {
            let turned = swapped(outer).map(|bound| Number(bound).to_string()).join(",");
            why.append(message!(" That would be `--outer {}`.", turned));
            return Some(Doubt::SwappedAxes.because(why).with_choice("outer", turned));
        }
        run.is_usual(clue).then(|| Remark::hint(Doubt::SwappedAxes.code(), why))
    },
    is_exclusive: true,
};

/// One side is in degrees, and the other in metres.
pub const OTHER_UNITS: Hint = Hint {
    look: |seen, clue| {
        try_records(seen, clue, |outer, inner| match looks_like_degrees(outer) {
            true => looks_like_metres(inner),
            false => looks_like_degrees(inner) && looks_like_metres(outer),
        });
    },
    say: |clue, run| {
        let outer = run.checker.extent().filter(|_| !run.are_both_declared())?;
        let is_in_degrees = looks_like_degrees(outer);
        let declared = run.systems.first();
        let differs = match declared.map(|file| &file.crs) {
            // Such a file needs no record read to show it.
            Some(crs) if run.has_skipped && is_in_degrees => crs.is_projected(),
            Some(crs) if run.has_skipped => crs.is_geographic() && looks_like_metres(outer),
            Some(crs) if crs.is_projected() && !is_in_degrees => false,
            _ => run.is_usual(clue),
        };
        if !differs || run.counts.contained > 0 {
            return None;
        }
        let [records, outers] =
            if is_in_degrees { ["metres", "degrees"] } else { ["degrees", "metres"] };
        let mut why = message!(
            "The records look like {} and the outer like {}. Give both in one coordinate system",
            records,
            outers
        );
        let may_be_mercator = run.request.tiles.is_some() && is_in_degrees;
        match declared {
            Some(file) => {
                why.append(message!("; the records are in {}. ", file.crs));
                why.append(how_to_convert(&file.file, is_in_degrees.then_some("EPSG:4326")));
            }
            None if may_be_mercator => {
                why.append(message!("; `--mercator` puts a tile in the metres of Web Mercator."));
            }
            None => why.append(".".into()),
        }
        let remark = doubt_or_hint(run.touches_nothing(), Doubt::TwoSystems, why);
        Some(if may_be_mercator { remark.with_choice("mercator", "") } else { remark })
    },
    is_exclusive: true,
};

/// Degrees that are taken for metres all lie within 200 m of the map's centre, and so get a tile.
pub const DEGREES_IN_MERCATOR: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        if matches!(batch.checker.target, CheckedIn::One { .. }) {
            let mut boxes = batch.records.inners.iter().filter(|&&inner| is_box(inner)).peekable();
            if boxes.peek().is_some() {
                clue.note(boxes.take(super::SAMPLE).all(|&inner| looks_like_degrees(inner)));
            }
        }
    },
    say: |clue, run| {
        let is_in_metres = run.request.tiles.as_ref().is_some_and(Crs::is_projected);
        let why = message!(
            "The records look like degrees, and `--mercator` takes the tiles in metres. Leave it out."
        );
        (is_in_metres && !run.are_both_declared() && clue.signs > 0 && clue.against == 0)
            .then(|| Doubt::TwoSystems.because(why))
    },
    is_exclusive: true,
};
