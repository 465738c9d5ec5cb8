//! Joins the spliced portions of one file of text, in order.

use encoding_rs::Encoding;

use super::output::Output;
use super::portion::Portion;
use super::recount::Recount;
use super::splice::Pause;
use crate::model::{Editor, ListMarks, Result};
use crate::source::encode_again;

#[derive(Default)]
pub struct TextFile {
    encoding: Option<&'static Encoding>,
    marks: Option<ListMarks>,
    when_emptied: &'static str,
    recount: Recount,
    /// The last byte written that is not white space.
    last_byte: Option<u8>,
    /// How many records have been read so far, and how many of them written.
    read: usize,
    written: usize,
}

impl TextFile {
    pub fn new(editor: &dyn Editor, encoding: Option<&'static Encoding>) -> Self {
        let marks = editor.list_marks();
        Self { encoding, marks, when_emptied: editor.when_emptied(), ..Self::default() }
    }

    pub fn write(&mut self, portion: &mut Portion, output: &mut Output) -> Result<()> {
        let spliced = &mut portion.spliced;
        // The portion was spliced without knowing what would stand before it.
        let before = self.last_byte.as_slice();
        if let Some(stray) = self.marks.and_then(|it| it.stray_separator(before, &spliced.text)) {
            spliced.remove_byte(stray);
        }
        self.last_byte = spliced.text.trim_ascii_end().last().copied().or(self.last_byte);

        let mut start = 0;
        for (end, pause) in spliced.pauses.drain(..) {
            self.write_text(&spliced.text[start..end], output)?;
            start = end;
            match pause {
                Pause::Count => self.recount.leave_room(),
                Pause::End { written } => {
                    self.recount.end_document(self.written + written, output)?
                }
            }
        }
        self.read += portion.read;
        self.written += portion.written;
        self.write_text(&spliced.text[start..], output)
    }

    fn write_text(&mut self, text: &[u8], output: &mut Output) -> Result<()> {
        self.recount.write(&encode_again(text, self.encoding)?, output)
    }

    pub fn end(&self, output: &mut Output) -> Result<()> {
        let lost_its_only_record = self.read == 1 && self.written == 0;
        if lost_its_only_record { output.write(self.when_emptied.as_bytes()) } else { Ok(()) }
    }
}
