//! Hints about the rows of a table.

use super::{Hint, Seen};
use crate::model::{Cause, Domain, Outcome, message, shell_word};
use crate::value::count_of;

pub const SIZE_IN_CELL: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        for problems in batch.records.problems.chunk_by(|a, b| a.0 == b.0) {
            let (_, first) = &problems[0];
            clue.note(first.cause == Cause::MayBeSize);
        }
    },
    say: |clue, run| {
        (clue.signs > clue.against && clue.signs * 10 >= run.counts.total).then(|| message!(
            "{} with inverted corners would be sound as x, y, width, height. If that is what the \
             cell holds, give `--box-format xywh`.", count_of(clue.signs, "box")
        ))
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
        Some(message!(
            "The last row, {}, looks like totals and not like a box. Take it out of the file.",
            clue.example.as_ref()?
        ))
    },
    is_exclusive: false,
};

pub const NESTED: Hint = Hint {
    look: |Seen { batch, .. }, clue| clue.example.clone_from(&batch.records.common.nested_key),
    say: |clue, _| {
        Some(message!(
            "The records hold further boxes, which were not checked. Read those with `--key {}`.",
            shell_word(clue.example.as_ref()?)
        ))
    },
    is_exclusive: false,
};

pub const UNUSED_KEY: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        let Some(key) = batch.checker.outers().and_then(|outers| outers.list.unused_key) else {
            return;
        };
        let context = &batch.records.contexts;
        let info = &batch.source.info;
        let has_several = context.windows(2).any(|two| two[0].image_key != two[1].image_key)
            || batch.place.pages + u64::from(batch.records.common.pages) > 1;
        clue.signs += u64::from(
            has_several || info.columns.iter().any(|name| name.eq_ignore_ascii_case(key)),
        );
        // Each file of labels is an image or a page.
        clue.against += u64::from(info.domain == Domain::Plane);
    },
    say: |clue, run| {
        let key = run.checker.outers()?.list.unused_key?;
        (clue.signs > 0 || (run.files > 1 && clue.against == 0)).then(|| message!(
            "Both sides have several {}s, and each record was checked in the outers of all of them. \
             Keep to its own with `--on {}`.", key, key
        ))
    },
    is_exclusive: false,
};

pub const NO_KEY_MATCHES: Hint = Hint {
    look: |Seen { batch, .. }, clue| {
        let Some(keying) = batch.checker.outers().and_then(|outers| outers.keying) else { return };
        clue.against = batch.checks.groups.iter().flatten().count() as u64;
        let first =
            (0..batch.records.len()).find_map(|index| batch.key(index, keying.is_file_name));
        clue.example = first.map(String::from);
    },
    say: |clue, run| {
        let keys = &run.checker.outers()?.list.keys;
        let (of_outer, _) =
            keys.iter().min_by_key(|(_, group)| **group).filter(|_| clue.against == 0)?;
        Some(message!(
            "With `--on`, no key of the records matches one of the outers: a record has \"{}\", and \
             an outer has \"{}\". Make them alike, or join on another field.",
            clue.example.as_ref()?,
            of_outer
        ))
    },
    is_exclusive: true,
};
