//! Joins the spliced portions of one file of text, in order.

use std::io::{Seek, Write};

use encoding_rs::Encoding;
use tempfile::SpooledTempFile;

use super::output::Output;
use super::portion::{Pause, Portion};
use crate::model::{
    Editor, FileInfo, InFile, ListMarks, PlainText, Restate, Result, Rewriting, Share,
};
use crate::source::{BOM, encode_again, system_folder};

/// What waits in memory after a summary, before the rest goes to a temporary file.
const HELD_BYTES: usize = 1 << 20;

pub struct TextFile {
    output: Output,
    encoding: Option<&'static Encoding>,
    /// Whether a byte order mark has yet to be written.
    needs_bom: bool,
    marks: Option<ListMarks>,
    when_emptied: &'static str,
    restate: Option<Restate>,
    /// Each summary of the current document, with the text after it. A summary may stand before
    /// its records, so these wait for the end of the document.
    held: Vec<(String, SpooledTempFile)>,
    /// The last byte written that is not white space.
    last_byte: Option<u8>,
    /// The records so far of the current document, and of the whole file.
    of_document: Share,
    of_file: Share,
}

impl TextFile {
    pub fn new(info: &FileInfo, output: Output) -> Self {
        let editor: &dyn Editor = match &info.rewriting {
            Rewriting::Text(editor) => &**editor,
            Rewriting::Binary(_) => &PlainText,
        };
        Self {
            output,
            encoding: info.encoding,
            needs_bom: info.has_bom,
            marks: editor.list_marks(),
            when_emptied: editor.when_emptied(),
            restate: editor.summaries(),
            held: Vec::new(),
            last_byte: None,
            of_document: Share::default(),
            of_file: Share::default(),
        }
    }

    pub fn append(&mut self, portion: &mut Portion) -> Result<()> {
        if std::mem::take(&mut self.needs_bom) {
            self.output.write(BOM)?;
        }
        // The portion was spliced without knowing what would stand before it.
        let before = self.last_byte.as_slice();
        if let Some(stray) = self.marks.and_then(|it| it.stray_separator(before, &portion.bytes)) {
            portion.remove_byte(stray);
        }
        self.last_byte = portion.bytes.trim_ascii_end().last().copied().or(self.last_byte);

        let mut start = 0;
        let mut since_last_end = portion.share;
        for (at, pause) in portion.pauses.drain(..) {
            self.write(&portion.bytes[start..at])?;
            start = at;
            match pause {
                Pause::Summary { len } => {
                    start += len;
                    let summary = String::from_utf8_lossy(&portion.bytes[at..start]).into();
                    let after = SpooledTempFile::new_in(HELD_BYTES, system_folder());
                    self.held.push((summary, after));
                }
                Pause::End { before, after } => {
                    self.of_document.add(before);
                    self.end_document()?;
                    since_last_end = after;
                }
            }
        }
        self.of_document.add(since_last_end);
        self.of_file.add(portion.share);
        self.write(&portion.bytes[start..])
    }

    fn write(&mut self, text: &[u8]) -> Result<()> {
        let bytes = encode_again(text, self.encoding)?;
        match self.held.last_mut() {
            Some((_, after)) => after.write_all(&bytes).in_file(&system_folder()),
            None => self.output.write(&bytes),
        }
    }

    fn end_document(&mut self) -> Result<()> {
        let share = std::mem::take(&mut self.of_document);
        for (old, mut after) in std::mem::take(&mut self.held) {
            let new = self.restate.map(|restate| restate(&old, &share)).unwrap_or(old);
            self.write(new.as_bytes())?;
            after.rewind()?;
            self.output.copy_from(after)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Output> {
        self.end_document()?;
        let lost_its_only_record = self.of_file.read == 1 && self.of_file.written == 0;
        if lost_its_only_record {
            self.output.write(self.when_emptied.as_bytes())?;
        }
        Ok(self.output)
    }
}
