//! Keeps a track true when some of its shapes go or change.
//!
//! CVAT imports only the shapes with `keyframe="1"`, and fills the frames between them with straight
//! motion. A track lasts until a keyframe with `outside="1"`. So the shapes beside a change must be
//! keyframes, and a gap must begin with such an end mark.

use super::{is_end_mark, shapes_of};
use crate::decode::markup::{Document, Element};
use crate::model::{Chunk, Edit, Editor, Records, edited, edits_within};

pub struct TrackMender;

/// A shape of a track, and what `filter` does to it.
#[derive(Clone, Copy)]
struct Step<'a> {
    shape: Element<'a>,
    is_kept: bool,
    /// Whether it is dropped or edited.
    is_touched: bool,
    is_end_mark: bool,
}

impl Step<'_> {
    fn is_shown(&self) -> bool {
        self.is_kept && !self.is_end_mark
    }
}

impl Editor for TrackMender {
    /// They are the end marks.
    fn needs_empty_records(&self) -> bool {
        true
    }

    fn mend(&self, chunk: &Chunk, records: &Records, keep: &[bool], edits: &mut Vec<Edit>) {
        let text = &chunk.text[..];
        let has_changes = keep.contains(&false) || !edits.is_empty();
        if !has_changes || memchr::memmem::find(text, b"<track").is_none() {
            return;
        }
        let Ok(document) = Document::xml(text) else { return };
        edits.sort_by_key(|(span, _)| span.start());
        let step = |shape| {
            let span = Element::span(shape);
            let index =
                records.spans.binary_search_by_key(&span.start(), |span| span.start()).ok()?;
            let is_touched = !keep[index] || !edits_within(edits, span).is_empty();
            Some(Step {
                shape,
                is_kept: keep[index],
                is_touched,
                is_end_mark: is_end_mark(shape, text),
            })
        };
        let mut more = Vec::new();
        for track in document.elements().filter(|element| element.is("track")) {
            let mut steps: Vec<_> = shapes_of(track).filter_map(step).collect();
            steps.sort_by_key(|step| frame_of(step.shape, text).parse::<u64>().ok());
            if !steps.iter().any(|step| step.is_touched) {
                continue;
            }
            if steps.iter().any(Step::is_shown) {
                mend_track(&steps, text, &mut more);
            } else {
                more.push((track.span(), String::new()));
            }
        }
        edits.append(&mut more);
    }
}

fn mend_track(steps: &[Step], text: &[u8], edits: &mut Vec<Edit>) {
    for (nth, step) in steps.iter().enumerate() {
        let before = nth.checked_sub(1).map(|earlier| steps[earlier]);
        let neighbourhood = &steps[nth.saturating_sub(1)..steps.len().min(nth + 2)];
        match before.filter(Step::is_shown) {
            Some(last_shown) if !step.is_kept => {
                edits.push((step.shape.span(), end_mark(last_shown.shape, step.shape, text)));
            }
            // The gap before this end mark has one already.
            None if step.is_kept && step.is_end_mark && before.is_some_and(|it| !it.is_kept) => {
                edits.push((step.shape.span(), String::new()));
            }
            _ if step.is_kept && neighbourhood.iter().any(|it| it.is_touched) => {
                let flags = with_joints(step.shape).filter_map(|it| it.values(["keyframe"])[0]);
                edits.extend(flags.map(|flag| (flag, "1".into())));
            }
            _ => {}
        }
    }
}

/// An end mark for the frame of a dropped shape. It repeats the last sound shape, since CVAT reads its
/// numbers too.
fn end_mark(last_shown: Element, dropped: Element, text: &[u8]) -> String {
    let mut edits = Vec::from_iter(set(last_shown, "frame", &frame_of(dropped, text)));
    for element in with_joints(last_shown) {
        edits.extend(set(element, "keyframe", "1"));
        if !element.is("skeleton") {
            edits.extend(set(element, "outside", "1"));
        }
    }
    edits.sort_by_key(|(span, _)| span.start());
    edited(text, last_shown.span(), &edits)
}

fn with_joints(shape: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    std::iter::once(shape).chain(shape.children().filter(|child| child.is("points")))
}

/// The number of a shape's frame. Only its digits are taken, since they are written again.
fn frame_of(shape: Element, text: &[u8]) -> String {
    let [frame] = shape.values(["frame"]);
    let digits = frame.unwrap_or_default().of(text).iter().filter(|byte| byte.is_ascii_digit());
    digits.map(|&digit| char::from(digit)).collect()
}

/// Gives an attribute a value, and adds the attribute if need be.
fn set(element: Element, name: &str, value: &str) -> Option<Edit> {
    if let Some(old) = element.attributes().find(|attribute| attribute.name == name) {
        return Some((old.value, value.into()));
    }
    let end = element.attributes().last()?.whole.end();
    Some(((end..end).into(), format!(" {name}=\"{value}\"")))
}
