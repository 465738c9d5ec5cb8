//! Makes a document's own count of its records true, though it may stand before them.

use std::io::{Seek, Write};

use super::output::Output;
use crate::model::{InFile, Result};
use crate::source::system_folder;
use tempfile::SpooledTempFile;

/// What waits in memory, before the rest goes to a temporary file.
const HELD_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Recount {
    /// The text after each count so far, which waits for the end of the document.
    held: Vec<SpooledTempFile>,
    /// The records that were written before the document.
    before: usize,
}

impl Recount {
    pub fn write(&mut self, bytes: &[u8], output: &mut Output) -> Result<()> {
        match self.held.last_mut() {
            Some(held) => held.write_all(bytes).in_file(&system_folder()),
            None => output.write(bytes),
        }
    }

    /// Notes that a count, which is not yet known, belongs at this place in the output.
    pub fn leave_room(&mut self) {
        self.held.push(SpooledTempFile::new_in(HELD_BYTES, system_folder()));
    }

    /// `written` counts the records of the whole file so far.
    pub fn end_document(&mut self, written: usize, output: &mut Output) -> Result<()> {
        let count = written - std::mem::replace(&mut self.before, written);
        for mut held in self.held.drain(..) {
            output.write(count.to_string().as_bytes())?;
            held.rewind()?;
            output.copy_from(held)?;
        }
        Ok(())
    }
}
