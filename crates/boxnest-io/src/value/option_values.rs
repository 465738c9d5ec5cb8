//! Parsers for the values of options.

use encoding_rs::Encoding;

use super::number;

/// Takes the labels of the web, and the numbers of Windows' code pages.
pub fn parse_encoding(label: &str) -> Result<&'static Encoding, String> {
    let plain = label.trim().to_ascii_lowercase().replace("latin-", "latin");
    // Python writes its own spellings into an XML declaration.
    let plain = plain.trim_end_matches("-sig").replace("utf_", "utf-");
    let by_label = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    let number =
        plain.trim_start_matches("ansi ").trim_start_matches("oem ").trim_start_matches("cp");
    let by_number = || codepage::to_encoding_no_replacement(number.parse().ok()?);
    let by_standard = || by_label(&format!("iso{}", number.replace(['-', '_'], "")));
    by_label(&plain).or_else(by_number).or_else(by_standard).ok_or_else(|| {
        format!("\"{label}\" is not an encoding; use one such as utf-8, utf-16le or windows-1252")
    })
}

pub fn parse_share(text: &str) -> Result<f64, String> {
    let (digits, whole) =
        text.trim().strip_suffix('%').map_or((text, 1.0), |digits| (digits, 100.0));
    let share = number::whole(digits.trim().as_bytes()).map(|part| part / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| {
        format!("\"{text}\" is not a share from 0 to 1; write one such as 0.25 or 25%")
    })
}

pub fn parse_delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"\\t" | b"tab" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(format!("\"{text}\" is not a delimiter; give one character, or \"tab\"")),
    }
}

/// A length of `--min-size`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub amount: f64,
    /// If this is not set, it is in the boxes' own unit.
    pub is_in_pixels: bool,
}

pub fn parse_size(text: &str) -> Result<Size, String> {
    let pixels = super::tolerance::without_px(text.trim());
    let amount = number::whole(pixels.unwrap_or(text).trim().as_bytes());
    let amount = amount.filter(|amount| amount.is_finite() && *amount >= 0.0).ok_or_else(|| {
        format!("\"{text}\" is no size; give a number from 0 up, in the file's own units or as 2px")
    })?;
    Ok(Size { amount, is_in_pixels: pixels.is_some() })
}

pub fn parse_zoom(text: &str) -> Result<u8, String> {
    let deepest = boxnest::Tile::MAX_ZOOM;
    let zoom = text.trim().parse().ok().filter(|zoom| *zoom <= deepest);
    zoom.ok_or_else(|| format!("\"{text}\" is no zoom; give a whole number from 0 to {deepest}"))
}
