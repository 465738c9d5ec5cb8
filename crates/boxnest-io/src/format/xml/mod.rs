//! What the XML formats share. A file is in the encoding that it declares, and mostly is one chunk.

mod cutter;
pub mod features;
pub mod references;
pub mod vocabulary;

use crate::decode::lines::CutAt;
use crate::decode::markup;
use crate::model::{Decoder, FileInfo, Reader, Result};
use crate::source::Input;
use encoding_rs::Encoding;

pub fn open(mut input: Input, info: FileInfo, decoder: impl Decoder + 'static) -> Result<Reader> {
    declare_utf8(&mut input);
    let cutter = Box::new(CutAt::new(input, |_: &[u8]| None));
    Ok(Reader { cutter, decoder: Box::new(decoder), info })
}

/// A declaration that can be read byte by byte is not in UTF-16, whatever it says.
pub fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_label(markup::encoding_label(head)?.of(head)).map(Encoding::output_encoding)
}

/// UTF-16 is written back as UTF-8, so its declaration is made to say so.
pub fn declare_utf8(input: &mut Input) {
    let Some(label) = markup::encoding_label(&input.window) else { return };
    if Encoding::for_label(label.of(&input.window)).is_some_and(|it| it.output_encoding() != it) {
        input.window.splice(label.start()..label.end(), *b"UTF-8");
    }
}
