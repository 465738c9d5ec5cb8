//! Hints about the rows of a table.

use boxnest::Aabb;

use super::labels::MANY;
use super::{Hint, Seen};
use crate::check::{Batch, Keying, plain_key};
use crate::model::{
    Bounds, BoxFormat, Cause, Domain, Doubt, Message, Outcome, Remark, failed_bits, has_verdict,
    message, shell_word,
};
use crate::value::count_of;

fn doubt_about_order(mut why: Message) -> Remark {
    why.append(message!(
        " Say which they are: `--box-format xyxy` for corners, `--box-format xywh` for an origin \
         and a size, or `--box-format cxcywh` for a centre and a size."
    ));
    let with_format = |doubt: Remark, format: &str| doubt.with_choice("box-format", format);
    ["xyxy", "xywh", "cxcywh"].into_iter().fold(Doubt::BoxOrder.because(why), with_format)
}

pub const SIZE_IN_CELL: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        for problems in batch.records.problems.chunk_by(|a, b| a.0 == b.0) {
            let (_, first) = &problems[0];
            clue.note(first.cause == Cause::MayBeSize);
        }
        clue.greatest = f64::from(batch.records.common.has_bare_labels);
    },
    say: |clue, run| {
        let inverted = message!(
            "{} with inverted corners would be sound as x, y, width, height.",
            count_of(clue.signs, "box")
        );
        let are_labels = clue.greatest > 0.0;
        let is_telling = clue.signs * 2 > run.counts.total || run.counts.total < MANY;
        if clue.signs > 0 && are_labels && is_telling {
            return Some(doubt_about_order(inverted));
        }
        let mut why = inverted;
        why.append(message!(" If that is what the cell holds, give `--box-format xywh`."));
        (clue.signs > clue.against && clue.signs * 10 >= run.counts.total)
            .then(|| Remark::hint("size-in-cell", why).with_choice("box-format", "xywh"))
    },
    is_exclusive: false,
};

/// Whether a record would be contained if it had these bounds.
fn would_be_contained(batch: &Batch, index: usize, inner: Aabb) -> bool {
    match (batch.checker.outers(), batch.among_outers(index)) {
        (Some(outers), Some((group, _))) => {
            outers.place(group, &inner, crate::check::Search::First).bits == 0
        }
        _ => failed_bits(batch.outer(index).widened, inner.to_array()) == 0,
    }
}

/// Among many boxes, a size would somewhere be less than its origin. Among few, it need not be.
pub const FEW_BARE_LABELS: Hint = Hint {
    look: |seen @ Seen { batch, .. }, clue| {
        if !batch.records.common.has_bare_labels || seen.counts.total >= MANY {
            return;
        }
        for index in (0..batch.records.len()).filter(|&index| has_verdict(batch.checks.bits[index]))
        {
            let own_box = batch.records.parts.of(index).and_then(|parts| parts.own);
            let numbers: Bounds = own_box.unwrap_or(batch.records.inners[index]);
            let others = [BoxFormat::Xywh, BoxFormat::Cxcywh].map(|format| format.to_box(numbers));
            let is_contained = batch.checks.bits[index] == 0;
            let changes = |other: Aabb| would_be_contained(batch, index, other) != is_contained;
            clue.note(others.into_iter().flatten().any(changes));
        }
    },
    say: |clue, run| {
        let why = message!(
            "The labels' four numbers were taken for corners, but nothing shows their order, and \
             another would change the outcome for {}.",
            count_of(clue.signs, "box")
        );
        (clue.signs > 0 && run.counts.total < MANY).then(|| doubt_about_order(why))
    },
    is_exclusive: false,
};

pub const TOTALS: Hint = Hint {
    look: |seen @ Seen { batch, .. }, clue| {
        let is_end = batch.chunk.is_last && batch.source.decoder.is_spreadsheet();
        let Some((last, others)) = batch.records.inners.split_last().filter(|_| is_end) else {
            return;
        };
        let index = others.len();
        if !matches!(batch.outcome(index), Some(Outcome::Outside | Outcome::Invalid)) {
            return;
        }
        let row = batch.records.spans[index].of(&batch.chunk.text);
        let mut words =
            row.split(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty()).take(2);
        let is_named = words.any(|word| {
            ["total", "totals", "sum", "summe", "gesamt"]
                .iter()
                .any(|it| it.as_bytes().eq_ignore_ascii_case(word))
        });
        let is_sum = |i: usize| {
            (others.iter().map(|other| other[i]).sum::<f64>() - last[i]).abs()
                <= 1e-9 * last[i].abs()
        };
        if is_named || (others.len() > 1 && (0..4).all(is_sum)) {
            clue.example = Some(seen.place(index));
        }
    },
    say: |clue, _| {
        let why = message!(
            "The last row, {}, looks like totals and not like a box. Take it out of the file.",
            clue.example.as_ref()?
        );
        Some(Remark::hint("totals", why))
    },
    is_exclusive: false,
};

pub const NESTED: Hint = Hint {
    look: |Seen { batch, .. }, clue| clue.example.clone_from(&batch.records.common.nested_key),
    say: |clue, _| {
        let key = clue.example.as_ref()?;
        let why = message!(
            "The records hold further boxes, which were not checked. Read those with `--key {}`.",
            shell_word(key)
        );
        Some(Remark::hint("nested", why).with_choice("key", key))
    },
    is_exclusive: false,
};

/// Whether a record names an image or a page in this field, and the two sides name several between them.
fn mixes(batch: &Batch, key: &str, of_outers: &[String]) -> bool {
    let Some(nth) = batch.records.fields.wanted.iter().rposition(|name| name == key) else {
        return false;
    };
    let is_another =
        |own: &str| of_outers.iter().any(|outer| outer != plain_key(own, key != "page"));
    let mut named = (0..batch.records.len()).filter_map(|index| batch.field(index, nth));
    named.any(|own| !own.is_empty() && is_another(&own))
}

pub const UNUSED_KEY: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        let keys = batch.checker.outers().map_or(&[][..], |outers| &outers.list.unused_keys);
        let mixed = keys.iter().find(|(key, of_outers)| mixes(batch, key, of_outers));
        clue.example = mixed.map(|(key, _)| (*key).to_owned());
        // A file of labels that names no image stands for one by its own name.
        clue.against = u64::from(batch.source.info.domain == Domain::Plane);
    },
    say: |clue, run| {
        let keys = &run.checker.outers()?.list.unused_keys;
        let by_file =
            keys.iter().find(|(key, _)| *key != "page" && run.files > 1 && clue.against == 0);
        let on = clue.example.clone().or(by_file.map(|(key, _)| format!("file={key}")))?;
        let why = message!(
            "The two sides name several {}s, and each record was checked in the outers of all of \
             them. Keep to its own with `--on {}`.",
            if on == "page" { "page" } else { "image" },
            on
        );
        Some(Doubt::MixedImages.because(why).with_choice("on", on))
    },
    is_exclusive: false,
};

pub const NO_KEY_MATCHES: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        let Some(keying) = batch.checker.outers().and_then(|outers| outers.keying.as_ref()) else {
            return;
        };
        clue.against = batch.checks.groups.iter().flatten().count() as u64;
        let first = (0..batch.records.len()).find_map(|index| keying.key(batch, index));
        clue.example = first.map(|key| Keying::for_people(&key));
    },
    say: |clue, run| {
        let keys = &run.checker.outers().filter(|outers| outers.keying.is_some())?.list.keys;
        if clue.against > 0 || run.counts.outside == 0 {
            return None;
        }
        let first =
            keys.iter().min_by_key(|(_, group)| **group).map(|(key, _)| Keying::for_people(key));
        let why = message!(
            "With `--on`, no key of the records matches one of the outers: a record has \"{}\", and \
             an outer has \"{}\". Make them alike, or join on another field.",
            clue.example.as_deref().unwrap_or_default(),
            first.unwrap_or_default()
        );
        Some(Doubt::NoKeyMatches.because(why))
    },
    is_exclusive: true,
};
