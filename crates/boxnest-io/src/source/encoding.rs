//! Text and its encoding.

use std::borrow::Cow;

use encoding_rs::Encoding;

use crate::model::{Error, Result, message};

/// The byte order mark of UTF-8. Readers never see it, and a copy of a file that had it gets it again.
pub const BOM: &[u8] = b"\xef\xbb\xbf";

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
