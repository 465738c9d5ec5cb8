//! What the XML formats share: a file is one chunk, in the encoding that it declares.

use encoding_rs::Encoding;

use crate::error::Result;
use crate::input::Input;
use crate::record::{Decoder, Reader, Traits};
use crate::syntax::lines::CutAt;
use crate::syntax::markup::declared_encoding;

pub(super) fn open(
    mut input: Input,
    traits: Traits,
    decoder: impl Decoder + 'static,
) -> Result<Reader> {
    let traits = Traits { encoding: encoding(&mut input), ..traits };
    Ok(Reader {
        cutter: Box::new(CutAt::new(input, |_: &[u8]| None)),
        decoder: Box::new(decoder),
        traits,
    })
}

/// UTF-16 has become UTF-8 by now, so its declaration is made to say so.
pub(super) fn encoding(input: &mut Input) -> Option<&'static Encoding> {
    let label = declared_encoding(&input.window)?;
    let encoding = Encoding::for_label(label.of(&input.window))?;
    if !encoding.is_ascii_compatible() {
        input.window.splice(label.start()..label.end(), *b"UTF-8");
    }
    Some(encoding)
}
