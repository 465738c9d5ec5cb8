//! Takes the valid labels out of their batches, since those of one image may lie anywhere in a file.

use std::path::PathBuf;
use std::sync::Arc;

use crate::check::{Batch, SourceFile};
use crate::decode::json::cursor::Cursor;
use crate::model::{Error, Outcome, Result, Span, Unchecked, message};
use crate::run::Receiver;
use crate::sink::{Label, WrittenMask};
use crate::source::Entry;

/// All of one file of labels.
pub struct LabelFile {
    pub source: Arc<SourceFile>,
    pub labels: Vec<Label>,
    /// Its text without its records.
    pub surroundings: Vec<u8>,
    /// Its first chunk. A document of markup has no other.
    pub head: Arc<[u8]>,
}

impl LabelFile {
    /// Where it is written again in the new folder. It is not compressed there.
    pub fn place(&self) -> PathBuf {
        let own_name = || self.source.path.file_name().unwrap_or_default().into();
        let place = self.source.relative.clone().unwrap_or_else(own_name);
        match place.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("gz") => place.with_extension(""),
            _ => place,
        }
    }
}

/// What one batch has.
#[derive(Default)]
pub struct Piece {
    text: Arc<[u8]>,
    labels: Vec<Label>,
    surroundings: Vec<u8>,
    /// The records that are valid, and that no window can have.
    unusable: u64,
    faults: Vec<String>,
}

impl Piece {
    pub fn of(batch: &Batch, cuts_parts: bool) -> Result<Self> {
        let records = batch.records;
        let is_unknown = |what| matches!(what, Unchecked::OtherBoxes | Unchecked::Polygons);
        if cuts_parts && records.common.unchecked.iter().any(is_unknown) {
            return Err(Error::new(message!(
                "has shapes beside its boxes that slice cannot move into a window; remove them, or \
                 give `--no-parts` to copy them as they are"
            )));
        }
        let mut piece = Self { text: batch.chunk.text[..].into(), ..Self::default() };
        let mut copied = 0;
        for (index, span) in records.spans.iter().enumerate() {
            piece.surroundings.extend(piece.text.get(copied..span.start()).unwrap_or_default());
            copied = span.end();
            match batch.outcome(index) {
                Some(Outcome::Contained | Outcome::Outside) => piece.add(batch, index),
                Some(Outcome::Empty) => piece.unusable += 1,
                _ => {}
            }
        }
        piece.surroundings.extend(&piece.text[copied..]);
        Ok(piece)
    }

    fn add(&mut self, batch: &Batch, index: usize) {
        let records = batch.records;
        let span = records.spans[index];
        let mask = mask_in(&self.text, span).map(WrittenMask::read);
        if let Some(None) = mask {
            self.unusable += 1;
            self.faults.push(format!(
                "{}, line {}: the counts of the segmentation do not make a mask of its size; encode it again",
                batch.source.name,
                batch.line(index)
            ));
            return;
        }
        self.labels.push(Label {
            text: self.text.clone(),
            span,
            image: records.contexts.of(index).image.span,
            inner: records.inners[index],
            written: *records.written.of(index),
            parts: records.parts.of(index).cloned(),
            mask: mask.flatten().map(Box::new),
        });
    }
}

/// The run-length mask of an annotation in JSON, if it has one.
fn mask_in(text: &[u8], span: Span) -> Option<Cursor<'_>> {
    memchr::memmem::find(span.of(text), b"\"counts\"")?;
    let mut json = Cursor::new(text, span.start());
    json.eat(b',');
    let [segmentation] = json.fields(["segmentation"]).ok()?;
    segmentation.filter(|it| it.clone().peek() == b'{')
}

#[derive(Default)]
pub struct Gathered {
    pub files: Vec<LabelFile>,
    pub companions: Vec<Entry>,
    pub unusable: u64,
    pub faults: Vec<String>,
}

impl Receiver<Piece> for Gathered {
    fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        self.files.push(LabelFile {
            source: source.clone(),
            labels: Vec::new(),
            surroundings: Vec::new(),
            head: Arc::default(),
        });
        Ok(())
    }

    fn take(&mut self, piece: &mut Piece) -> Result<()> {
        let piece = std::mem::take(piece);
        self.unusable += piece.unusable;
        self.faults.extend(piece.faults);
        if let Some(file) = self.files.last_mut() {
            file.labels.extend(piece.labels);
            file.surroundings.extend(piece.surroundings);
            if file.head.is_empty() {
                file.head = piece.text;
            }
        }
        Ok(())
    }

    fn fail(&mut self, error: &Error) -> Result<()> {
        Err(error.clone())
    }

    fn companion(&mut self, file: &Entry) -> Result<()> {
        self.companions.push(file.clone());
        Ok(())
    }
}
