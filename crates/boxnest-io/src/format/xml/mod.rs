//! What the XML formats share. A file is in the encoding that it declares, and mostly is one chunk.

mod cutter;
pub mod features;
pub mod references;
pub mod vocabulary;

use encoding_rs::Encoding;

use crate::decode::lines::CutAt;
use crate::decode::markup;
use crate::model::{Decoder, Error, FileInfo, Reader, Result, message};
use crate::source::Input;
use crate::value::parse_encoding;

pub fn open(input: Input, info: FileInfo, decoder: impl Decoder + 'static) -> Result<Reader> {
    let cutter = Box::new(CutAt::new(input, |_: &[u8]| None));
    Ok(Reader { cutter, decoder: Box::new(decoder), info })
}

/// Makes UTF-8 of a file of any text format. Its byte order mark counts first, then the encoding
/// that is `given`, and then its XML declaration, if it has one.
pub fn into_text(input: Input, given: Option<&'static Encoding>) -> Result<Input> {
    let is_told = given.is_some() || Encoding::for_bom(&input.window).is_some();
    let encoding = if is_told { given } else { declared_encoding(&input.window)? };
    let mut input = input.into_text(encoding)?;
    // UTF-16 is written back as UTF-8, so its declaration is made to say so.
    if let Some(label) = markup::encoding_label(&input.window)
        && Encoding::for_label(label.of(&input.window)).is_some_and(|it| !it.is_ascii_compatible())
        && input.encoding_to_write().is_none()
    {
        input.window.splice(label.start()..label.end(), *b"UTF-8");
    }
    Ok(input)
}

fn declared_encoding(head: &[u8]) -> Result<Option<&'static Encoding>> {
    let Some(label) = markup::encoding_label(head) else { return Ok(None) };
    let label = String::from_utf8_lossy(label.of(head));
    let unknown = |_| {
        Error::new(message!("declares the unknown encoding \"{}\"; give `--encoding NAME`", label))
    };
    // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
    Ok(Some(parse_encoding(&label).map_err(unknown)?.output_encoding()))
}
