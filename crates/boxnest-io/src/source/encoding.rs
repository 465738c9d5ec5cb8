//! Text and its encoding. In a file of boxes the byte order mark stays, so that a copy has it.

use std::borrow::Cow;

use encoding_rs::Encoding;

use crate::model::{Error, Result, message};

pub const BOM: &[u8] = b"\xef\xbb\xbf";

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(BOM).unwrap_or(text)
}

/// The text of a small file that is read whole, with the encoding that it was in, and whether some
/// bytes were not of that. A byte order mark overrules what is `given`.
pub fn decode<'a>(
    bytes: &'a [u8],
    given: Option<&'static Encoding>,
) -> (Cow<'a, str>, &'static Encoding, bool) {
    given.unwrap_or(encoding_rs::UTF_8).decode(bytes)
}

/// Text in the encoding that it came in, if that is not UTF-8.
pub fn encode_again<'a>(
    text: &'a [u8],
    encoding: Option<&'static Encoding>,
) -> Result<Cow<'a, [u8]>> {
    let Some(encoding) = encoding else { return Ok(text.into()) };
    match encoding.encode(&String::from_utf8_lossy(text)) {
        (bytes, _, false) => Ok(bytes.into_owned().into()),
        _ => Err(Error::new(message!(
            "the input is not all {}, so it cannot be written back; give the right `--encoding`",
            encoding.name()
        ))),
    }
}
