//! Boxes as people copy them out of other programs.

/// What other programs call a box of four corners.
const LABELS: [&str; 4] = ["bbox", "bounds", "extent", "box"];

/// A typographic minus, or the dash that a word processor makes of one, as the plain sign.
pub fn with_plain_minus(text: &str) -> String {
    text.replace(['−', '–'], "-")
}

/// The same box without its label, and with a comma between its two corners.
pub(super) fn as_typed_by_hand(text: &str) -> String {
    let text = with_plain_minus(text.trim());
    if let Some((numbers, _)) = text.split_once("[EPSG:").filter(|_| text.ends_with(']')) {
        // The extent field of QGIS has the order of R's `ext`.
        return format!("ext({numbers})");
    }
    let text = without_wrapping(&text).to_owned();
    let text = without_label(&text)
        .map_or(text.clone(), |rest| rest.replace("%2C", ",").replace("%2c", ","));
    two_corners(&text).unwrap_or(text)
}

/// Takes off the quotes around a whole box, or the braces of an object with one member.
fn without_wrapping(text: &str) -> &str {
    let within = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    let member = within('{', '}').filter(|member| member.matches(':').count() == 1);
    let quoted =
        ['"', '\''].into_iter().find_map(|mark| within(mark, mark).filter(|it| !it.contains(mark)));
    member.or(quoted).unwrap_or(text).trim()
}

/// What follows `"bbox":`, `bbox=` or `Extent:`, less the comma or `&` before the next thing.
fn without_label(text: &str) -> Option<&str> {
    let (label, rest) = text.split_once([':', '='])?;
    let label = label.trim_matches(['"', '\'', ' ', '?', '&']);
    LABELS
        .iter()
        .any(|known| known.eq_ignore_ascii_case(label))
        .then(|| rest.trim().trim_end_matches([',', '&']))
}

/// Reads QGIS's `2,2 : 12,8` and ogrinfo's `(2, 2) - (12, 8)`.
fn two_corners(text: &str) -> Option<String> {
    let (first, second) = text.split_once(':').or_else(|| {
        let (first, rest) = text.split_once(')')?;
        Some((first, rest.trim_start().strip_prefix('-')?))
    })?;
    let corners = [first, second].map(|corner| corner.trim().trim_matches(['(', ')']));
    corners.iter().all(|corner| corner.matches(',').count() == 1).then(|| corners.join(","))
}
