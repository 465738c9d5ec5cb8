//! The records of one chunk: what a format makes of a file, and all that later steps see of it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::bounds::{Bounds, NO_BOX, has_area, is_box};
use super::chunk::Chunk;
use super::column::{Column, OptionalColumn, SparseColumn};
use super::fields::Fields;
use super::parts::Parts;
use super::photo::{DescribedImage, Sighting};
use super::problem::Problem;
use super::record::{
    Context, Corner, Frame, Link, ListedRow, NotRectangle, PlainRecord, Record, Special, WrittenBox,
};
use super::span::{Escape, Span, Text};
use super::unchecked::UncheckedSet;
use boxnest::Role;

/// Each field of a [`Record`] is kept in a column, so that the kernel can run down the boxes.
#[derive(Debug)]
pub struct Records {
    /// A record that is empty or invalid has [`NO_BOX`] here.
    pub inners: Column<Bounds>,
    pub spans: Column<Span>,
    pub ids: Column<Text>,
    pub frames: OptionalColumn<Bounds>,
    pub written: OptionalColumn<WrittenBox>,
    pub contexts: OptionalColumn<Context>,
    pub problems: SparseColumn<Problem>,
    pub specials: SparseColumn<Special>,
    pub parts: SparseColumn<Parts>,
    pub corners: SparseColumn<Corner>,
    pub non_rectangles: SparseColumn<NotRectangle>,
    /// What became of the search for each record's image, if images are read.
    pub sightings: SparseColumn<Sighting>,
    pub fields: Fields,
    pub common: Common,
    /// Holds the strings that are not in the chunk as they stand.
    arena: Vec<u8>,
}

/// What a format says of a chunk as a whole.
#[derive(Debug, Default)]
pub struct Common {
    pub links: Vec<Link>,
    /// The rows, if they have lists of boxes.
    pub rows: Vec<ListedRow>,
    /// The items of the lists that run beside the boxes, each after the record that it goes with.
    pub beside: Vec<(u32, Span)>,
    /// The areas that records store, where a format has no text to read them from.
    pub areas: Vec<(usize, f64)>,
    /// The images that the chunk describes, whether or not it has labels for them. A format need list
    /// only those without labels, and only if the run reads images.
    pub images: Vec<DescribedImage>,
    /// What became of the search for each of those.
    pub sightings: Vec<Sighting>,
    /// The records that the format's own tool would refuse, each with what is wrong in it.
    pub unusable: Vec<(usize, &'static str)>,
    /// Whether the records are labels whose four numbers were taken for corners, with nothing to say so.
    pub has_bare_labels: bool,
    /// How many pages begin in the chunk.
    pub pages: u32,
    pub unchecked: UncheckedSet,
    /// The `--key` that would read the boxes within these records.
    pub nested_key: Option<String>,
    /// What some records' boxes were taken from, for people, where that is not what the file's are.
    pub other_readings: BTreeSet<String>,
}

impl Default for Records {
    fn default() -> Self {
        Self {
            inners: Column::default(),
            spans: Column::default(),
            ids: Column::default(),
            frames: OptionalColumn::new(NO_BOX),
            written: OptionalColumn::new(WrittenBox::default()),
            contexts: OptionalColumn::new(Context::default()),
            problems: SparseColumn::new(),
            specials: SparseColumn::new(),
            parts: SparseColumn::new(),
            corners: SparseColumn::new(),
            non_rectangles: SparseColumn::new(),
            sightings: SparseColumn::new(),
            fields: Fields::default(),
            common: Common::default(),
            arena: Vec::new(),
        }
    }
}

/// Adding records.
impl Records {
    /// Adds a record, and returns its index.
    #[inline(always)]
    pub fn push(&mut self, record: Record) -> usize {
        let index = self.len();
        let inner = match record.inner {
            Ok(Some(bounds)) => bounds,
            no_box => self.note_no_box(index, no_box.err()),
        };
        let frame = record.frame.map(|frame| self.bounds_of_frame(index, frame));
        let Record { span, id, written, context, .. } = record;
        self.push_plain(PlainRecord { span, id, inner, frame, written, context });
        self.specials.push(index, record.special);
        self.parts.push(index, record.parts);
        self.corners.push(index, record.corners);
        self.non_rectangles.push(index, record.not_rectangle);
        self.common.unchecked.extend(record.unchecked);
        index
    }

    /// The same, and quicker.
    #[inline(always)]
    pub fn push_plain(&mut self, record: PlainRecord) -> usize {
        let index = self.len();
        self.inners.0.push(record.inner);
        self.spans.0.push(record.span);
        self.ids.0.push(record.id);
        self.frames.push(index, record.frame);
        self.written.push(index, record.written);
        self.contexts.push(index, record.context);
        index
    }

    /// Adds many records that have a valid box, an id and nothing else. The ids are cells of a table.
    #[inline]
    pub fn push_boxes(&mut self, boxes: &[Bounds], spans: &[Span], ids: &[Span]) {
        let count = boxes.len().min(spans.len()).min(ids.len());
        self.inners.0.extend_from_slice(&boxes[..count]);
        self.spans.0.extend_from_slice(&spans[..count]);
        self.ids.0.extend(ids[..count].iter().map(|&id| Text::new(id, Escape::Cell)));
        let len = self.len();
        self.frames.pad(len);
        self.written.pad(len);
        self.contexts.pad(len);
    }

    /// Notes why a record has no box: it has these problems, or else it is empty.
    #[cold]
    fn note_no_box(&mut self, index: usize, problems: Option<Vec<Problem>>) -> Bounds {
        match problems {
            Some(problems) => self.problems.push(index, problems),
            None => self.specials.push(index, [Special::Empty]),
        }
        NO_BOX
    }

    /// Notes what is wrong with a frame, if anything, and returns what stands for it in the column.
    #[inline(always)]
    fn bounds_of_frame(&mut self, index: usize, frame: Frame) -> Bounds {
        if matches!(&frame, Frame::Shared(parsed) if !parsed.as_ref().is_ok_and(has_area)) {
            self.specials.push(index, [Special::BadFrame]);
        }
        let (Frame::Own(parsed) | Frame::Shared(parsed)) = frame;
        parsed.unwrap_or_else(|problems| self.note_no_box(index, Some(problems)))
    }

    /// Keeps a string that is not in the chunk.
    #[inline]
    pub fn store(&mut self, text: &[u8]) -> Text {
        let start = self.arena.len();
        self.arena.extend_from_slice(text);
        Text::new(start..self.arena.len(), Escape::Stored)
    }

    /// Takes back the records from index `len` on.
    pub fn truncate(&mut self, len: usize) {
        self.inners.0.truncate(len);
        self.spans.0.truncate(len);
        self.ids.0.truncate(len);
        self.frames.values.truncate(len);
        self.written.values.truncate(len);
        self.contexts.values.truncate(len);
        self.problems.truncate(len);
        self.specials.truncate(len);
        self.parts.truncate(len);
        self.corners.truncate(len);
        self.non_rectangles.truncate(len);
        self.sightings.truncate(len);
        self.fields.truncate(len);
    }

    /// Makes ready for the next chunk, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
        self.fields.names.clear();
        self.common = Common::default();
        self.arena.clear();
    }
}

/// Changing the last record, for a format that knows more of it than its row says.
impl Records {
    pub fn set_image_key(&mut self, image_key: u64) {
        if let Some(context) = self.contexts.values.last_mut() {
            context.image_key = image_key;
        }
    }

    pub fn set_storage(&mut self, storage: super::record::Storage) {
        if let Some(written) = self.written.values.last_mut() {
            written.storage = storage;
        }
    }

    /// Makes the nearest record around it that has a box its outer. With none, it only serves as one.
    pub fn nest_last(&mut self, parent: Option<usize>) {
        let len = self.len();
        let Some(index) = len.checked_sub(1) else { return };
        self.contexts.values.resize(len, Context::default());
        self.contexts.values[index].parent = parent.map(|parent| parent as u32);
        let outer = self.nearest_with_box(parent);
        self.contexts.values[index].outer_id =
            outer.map(|outer| self.ids[outer]).unwrap_or_default();
        self.replace_frame(index, outer.map_or(NO_BOX, |outer| self.inners[outer]));
        if outer.is_none() && self.has_box(index) {
            self.specials.push(index, [Special::Outermost]);
        }
    }
}

/// Changing records once their images have been looked for.
impl Records {
    /// Forgets what is wrong with the frames that the file declares, since others will replace them.
    pub fn forgive_frames(&mut self) {
        self.problems.0.retain(|(_, problem)| problem.role != Role::Outer);
        self.specials.0.retain(|(_, special)| *special != Special::BadFrame);
    }

    /// Gives a record another frame, and returns the one that it had.
    pub fn replace_frame(&mut self, index: usize, frame: Bounds) -> Bounds {
        let len = self.len();
        self.frames.values.resize(len, NO_BOX);
        std::mem::replace(&mut self.frames.values[index], frame)
    }

    /// Takes the sightings in the order of their records. A record whose image is lost becomes invalid.
    pub fn set_sightings(&mut self, sightings: Vec<(usize, Sighting)>) {
        for (index, sighting) in &sightings {
            if let Some(problems) = sighting.problems() {
                self.inners.0[*index] = NO_BOX;
                self.problems.push(*index, problems);
            }
        }
        self.problems.0.sort_by_key(|(index, _)| *index);
        self.sightings.0 = sightings;
    }
}

/// Reading records.
impl Records {
    pub fn len(&self) -> usize {
        self.inners.len()
    }

    /// Whether the record's box is neither empty nor invalid.
    pub fn has_box(&self, index: usize) -> bool {
        is_box(self.inners[index])
    }

    /// The indexes of the records that are special in this way.
    pub fn with_special(&self, wanted: Special) -> impl Iterator<Item = usize> {
        self.specials.iter().filter(move |(_, special)| *special == wanted).map(|&(index, _)| index)
    }

    /// The record that this one lies directly within.
    pub fn parent(&self, index: usize) -> Option<usize> {
        self.contexts.of(index).parent.map(|parent| parent as usize)
    }

    /// The first record that has a valid box, going outward from `start`.
    pub fn nearest_with_box(&self, start: Option<usize>) -> Option<usize> {
        let mut outward = std::iter::successors(start, |&index| self.parent(index));
        outward.find(|&index| self.has_box(index))
    }

    /// The nearest record around this one that has a valid box.
    pub fn outer_record(&self, index: usize) -> Option<usize> {
        self.nearest_with_box(self.parent(index))
    }

    /// A string as it is spelt in the file. `chunk` is the text of the chunk.
    pub fn bytes<'a>(&'a self, text: Text, chunk: &'a [u8]) -> &'a [u8] {
        text.span.of(if text.escape == Escape::Stored { &self.arena } else { chunk })
    }

    /// A string without its quotes and escapes.
    pub fn read<'a>(&'a self, text: Text, chunk: &'a Chunk) -> Option<Cow<'a, str>> {
        text.read(if text.escape == Escape::Stored { &self.arena } else { &chunk.text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_without_a_frame_does_not_shift_those_of_the_others() {
        let mut records = Records::default();
        let inner = [1.0, 1.0, 2.0, 2.0];
        let frame = [0.0, 0.0, 9.0, 9.0];
        let framed =
            || Record { frame: Some(Frame::Own(Ok(frame))), ..Record::new(0..0, Ok(Some(inner))) };
        records.push(Record::new(0..0, Ok(Some(inner))));
        records.push(framed());
        records.push_boxes(&[inner], &[Span::default()], &[Span::default()]);
        records.push(framed());
        records.push(Record::new(0..0, Ok(None)));
        let has_frame: Vec<_> = records.frames.iter().map(|&frame| is_box(frame)).collect();
        assert_eq!(has_frame, [false, true, false, true, false]);
    }
}
