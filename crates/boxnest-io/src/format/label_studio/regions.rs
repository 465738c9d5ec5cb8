//! Makes records of an annotation's results. A region is all the results with one id: it counts once,
//! and stays or goes whole.

use rustc_hash::FxHashMap;

use super::result::{Item, PLACING, Role, items};
use super::shape::ShapeReader;
use crate::decode::json::cursor::{Cursor, Step};
use crate::decode::json::records::offer_members;
use crate::model::{Context, Link, Problem, Record, Records, Span, Unchecked, union_of_any};

pub struct Regions<'a> {
    pub shapes: &'a ShapeReader,
    pub text: &'a [u8],
    pub context: Context,
    pub records: &'a mut Records,
}

impl<'a> Regions<'a> {
    pub fn push_all(mut self, results: Vec<(Cursor<'a>, Span)>) -> Step<()> {
        let results = results.into_iter().map(|(json, span)| Item::read(json, span));
        let results = results.collect::<Step<Vec<_>>>()?;
        let mut by_id = FxHashMap::<_, Vec<&Item>>::default();
        for result in results.iter().filter(|result| !result.id.span.is_empty()) {
            by_id.entry(result.id.span.of(self.text)).or_default().push(result);
        }
        // For each id, these are the records of its region: one, or one for each keyframe.
        let mut regions = FxHashMap::<_, Vec<u32>>::default();
        for result in &results {
            let id = result.id.span.of(self.text);
            let lone = [result];
            let fellows = by_id.get(id).map_or(&lone[..], Vec::as_slice);
            let first = self.records.len();
            match result.role {
                Role::Shape if !regions.contains_key(id) => self.push_shape(result, fellows)?,
                Role::Video => self.push_keyframes(result)?,
                Role::Unknown => self.push_unknown(result),
                Role::Mask => self.records.common.unchecked.insert(Unchecked::Masks),
                Role::Shape | Role::Remark => {}
            }
            if matches!(result.role, Role::Shape | Role::Video) && !id.is_empty() {
                regions.entry(id).or_default().extend(first as u32..self.records.len() as u32);
            }
        }
        for result in &results {
            let [from, to] = result.ends;
            let own = [result.id.span.of(self.text), from, to].map(|id| (id, result.span));
            for (id, span) in own.into_iter().chain(result.parent) {
                regions.get(id).into_iter().for_each(|targets| self.tie(span, targets.clone()));
            }
        }
        Ok(())
    }

    /// Makes some text go with the last of these records.
    fn tie(&mut self, span: Span, targets: Vec<u32>) {
        let links = &mut self.records.common.links;
        let group = Some(links.len() as u32);
        links.push(Link { span, ..Link::default() });
        let member = |target| Link { targets: vec![target], group, ..Link::default() };
        links.extend(targets.into_iter().map(member));
    }

    fn push_unknown(&mut self, result: &Item) {
        let record = Record::new(result.span, Err(Problem::unknown_kind(result.kind)));
        self.records.push(Record { id: result.id, context: Some(self.context), ..record });
    }

    /// `fellows` are all the results of the region, with this one.
    fn push_shape(&mut self, result: &Item, fellows: &[&Item]) -> Step<()> {
        let Some(value) = result.value.clone() else { return Ok(()) };
        let mut record = self.shapes.read(value.clone(), result.span, result.size)?;
        let repeats = |other: &&&Item| other.role == Role::Shape && other.span != result.span;
        for other in fellows.iter().filter(repeats) {
            let Some(repeated) = other.value.clone() else { continue };
            if copies_between(value.clone(), repeated.clone())?.is_some() {
                continue;
            }
            // Its results disagree, so all must lie inside, and none can be cut.
            let other = self.shapes.read(repeated, other.span, other.size)?;
            record.inner = record.inner.and_then(|own| Ok(union_of_any(own, other.inner?)));
            record.written = None;
            record.parts = None;
        }
        let label = fellows.iter().map(|it| it.label).find(|label| !label.span.is_empty());
        record.id = result.id;
        record.context = Some(Context { label: label.unwrap_or_default(), ..self.context });
        let index = self.records.push(record);
        for fellow in fellows {
            let value = fellow.value.as_ref().map(|value| Span::from(value.at..value.at));
            for span in value.into_iter().chain([fellow.span]) {
                offer_members(self.text, span, index, self.records);
            }
        }
        Ok(())
    }

    /// A box lasts from one keyframe to the next, unless the first has `"enabled": false`.
    fn push_keyframes(&mut self, result: &Item) -> Step<()> {
        let first = self.records.len() as u32;
        let mut ending_before = None;
        for (keyframe, span) in items(result.sequence.clone())? {
            let mut record = self.shapes.read(keyframe.clone(), span, result.size)?;
            record.id = result.id;
            record.context = Some(Context { label: result.label, ..self.context });
            let index = self.records.push(record);
            offer_members(self.text, span, index, self.records);
            let targets = vec![index as u32];
            self.records.common.links.extend(ending_before.map(|link| Link { targets, ..link }));
            ending_before = ending(keyframe)?;
        }
        self.tie(result.span, (first..self.records.len() as u32).collect());
        Ok(())
    }
}

/// The edit that makes a box end at this keyframe.
fn ending(mut keyframe: Cursor) -> Step<Option<Link>> {
    if keyframe.peek() != b'{' {
        return Ok(None);
    }
    let inside = keyframe.at + 1;
    let (span, stand_in) = match keyframe.fields(["enabled"])? {
        [Some(mut flag)] => (flag.text()?.span, "false"),
        [None] => ((inside..inside).into(), "\"enabled\": false, "),
    };
    Ok(Some(Link { span, stand_in: stand_in.into(), ..Link::default() }))
}

/// The numbers that a region has twice: each copy, after the original that it must stay equal to.
pub fn copies_in(results: Vec<(Cursor, Span)>) -> Step<Vec<(Span, Span)>> {
    let mut originals = FxHashMap::default();
    let mut copies = Vec::new();
    for (json, span) in results {
        let text = json.text;
        let result = Item::read(json, span)?;
        let id = result.id.span.of(text);
        let Some(value) = result.value.filter(|_| result.role == Role::Shape && !id.is_empty())
        else {
            continue;
        };
        let original = originals.entry(id).or_insert_with(|| value.clone());
        if original.at != value.at {
            copies.extend(copies_between(original.clone(), value)?.into_iter().flatten());
        }
    }
    Ok(copies)
}

/// If two values have the very same shape, pairs each number of the first with its copy in the second.
fn copies_between(mut first: Cursor, mut second: Cursor) -> Step<Option<Vec<(Span, Span)>>> {
    let text = first.text;
    let mut copies = Vec::new();
    for (original, copy) in first.fields(PLACING)?.into_iter().zip(second.fields(PLACING)?) {
        let span_of = |json: Option<Cursor>| {
            json.map_or(Ok(Span::default()), |mut it| it.text().map(|it| it.span))
        };
        let original = span_of(original)?;
        let copy = span_of(copy)?;
        if original.of(text) != copy.of(text) {
            return Ok(None);
        }
        copies.push((original, copy));
    }
    Ok(Some(copies))
}
