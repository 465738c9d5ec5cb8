//! The end of a COCO file, where its categories mostly are.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::decode::json::cursor::Cursor;

/// Thousands of categories fit in this.
const ENDING_BYTES: u64 = 1 << 20;

/// The last members of the file's object, from `categories` on, as an object of their own.
///
/// What follows a comma, and reads as members up to a brace that ends the file, can only be members of
/// the outermost object. So there is no need to read what comes before.
pub fn from_categories_on(path: &Path) -> Option<Vec<u8>> {
    let mut file = File::open(path).ok()?;
    let len = file.metadata().ok()?.len();
    file.seek(SeekFrom::Start(len.saturating_sub(ENDING_BYTES))).ok()?;
    let mut ending = Vec::new();
    file.take(ENDING_BYTES).read_to_end(&mut ending).ok()?;
    let name = memchr::memmem::rfind(&ending, b"\"categories\"")?;
    let object = [b"{", &ending[name..]].concat();
    let mut json = Cursor::new(&object, 0);
    let is_whole = json.skip().is_ok() && json.is_at_end();
    (is_whole && ending[..name].trim_ascii_end().ends_with(b",")).then_some(object)
}
