//! The encoding of a dBase table. Those of DOS are not among the web's, so they have their own library.

use std::borrow::Cow;

use encoding_rs::Encoding;
use oem_cp::code_table::{DECODING_TABLE_CP_MAP, ENCODING_TABLE_CP_MAP};

use crate::model::{Error, Result, message};
use crate::value::parse_encoding;

#[derive(Clone, Copy)]
pub enum CodePage {
    Web(&'static Encoding),
    Dos(u16),
    /// The table's language byte is not known. Its ASCII can be read, and nothing can be added to it.
    Unknown,
}

/// The code page of each language byte, as Esri and GDAL read it.
const LANGUAGES: [(u16, &[u8]); 22] = [
    (437, &[0x01, 0x09, 0x0b, 0x0d, 0x0f, 0x11, 0x15, 0x18, 0x19, 0x1b]),
    (737, &[0x6a, 0x86]),
    (850, &[0x02, 0x0a, 0x0e, 0x10, 0x12, 0x14, 0x16, 0x1a, 0x1d, 0x25, 0x37]),
    (852, &[0x1f, 0x22, 0x23, 0x40, 0x64, 0x87]),
    (857, &[0x6b, 0x88]),
    (860, &[0x24]),
    (861, &[0x67]),
    (863, &[0x1c, 0x6c]),
    (865, &[0x08, 0x17, 0x66]),
    (866, &[0x26, 0x65]),
    (874, &[0x50, 0x7c]),
    (932, &[0x13, 0x7b]),
    (936, &[0x4d, 0x7a]),
    (949, &[0x4e, 0x79]),
    (950, &[0x4f, 0x78]),
    (1250, &[0xc8]),
    (1251, &[0xc9]),
    (1252, &[0x03, 0x57, 0x58, 0x59]),
    (1253, &[0xcb]),
    (1254, &[0xca]),
    (1257, &[0xcc]),
    (65001, &[0x00]),
];

impl CodePage {
    /// From the text of a `.cpg` file.
    pub fn of_label(label: &str) -> Result<Self> {
        let label = label.trim();
        let number = label.trim_start_matches(|c: char| !c.is_ascii_digit());
        let by_number = |_| number.parse().map_or(Self::Unknown, Self::of_number);
        match parse_encoding(label).map_or_else(by_number, Self::Web) {
            Self::Unknown => Err(Error::new(message!(
                "its .cpg file names the unknown encoding \"{}\"; give `--encoding NAME`",
                label.chars().take(40).collect::<String>()
            ))),
            known => Ok(known),
        }
    }

    /// From byte 29 of a table's header.
    pub fn of_language(byte: u8) -> Self {
        let found = LANGUAGES.iter().find(|(_, bytes)| bytes.contains(&byte));
        found.map_or(Self::Unknown, |&(number, _)| Self::of_number(number))
    }

    fn of_number(number: u16) -> Self {
        match codepage::to_encoding_no_replacement(number) {
            Some(encoding) => Self::Web(encoding),
            None if DECODING_TABLE_CP_MAP.contains_key(&number) => Self::Dos(number),
            None => Self::Unknown,
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Web(encoding) => encoding.decode_without_bom_handling(bytes).0,
            Self::Dos(number) => DECODING_TABLE_CP_MAP[&number].decode_string_lossy(bytes).into(),
            Self::Unknown => String::from_utf8_lossy(bytes),
        }
    }

    /// `None` if the code page lacks a character of the text.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Web(encoding) => {
                let (bytes, _, has_lost) = encoding.encode(text);
                (!has_lost).then(|| bytes.into())
            }
            Self::Dos(number) => {
                oem_cp::encode_string_checked(text, ENCODING_TABLE_CP_MAP.get(&number)?)
            }
            Self::Unknown => None,
        }
    }
}
