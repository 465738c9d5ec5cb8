//! Whether a file that no format can read seems to hold boxes, so that passing it over would hide some.
//!
//! The readers' own search needs a syntax that they know. This one takes any text, such as YAML or
//! another tool's XML, and so goes only by words and numbers.

use std::collections::VecDeque;

use crate::model::{Chunk, Result};
use crate::source::Input;
use crate::value::number;

/// Names that four numbers or more follow, in a file of boxes.
const LIST_ENDINGS: [&str; 15] = [
    "box",
    "boxes",
    "rect",
    "bounds",
    "polygon",
    "poly",
    "points",
    "pointsx",
    "coords",
    "coordinates",
    "poslist",
    "segmentation",
    "vertices",
    "exterior",
    "arcs",
];
/// Names that one number each follows.
const FIELDS: [[&[&str]; 4]; 2] = [
    [
        &["x", "left", "xmin", "x0", "x1", "xtl", "cx", "minx", "hpos"],
        &["y", "top", "ymin", "y0", "y1", "ytl", "cy", "miny", "vpos"],
        &["w", "width", "right", "xmax", "x2", "xbr", "maxx"],
        &["h", "height", "bottom", "ymax", "y2", "ybr", "maxy"],
    ],
    [&["lat"], &["lon"], &["lat"], &["lon"]],
];

/// Whether text of any syntax has numbers under the names that boxes go by, or begins with a row of them.
pub fn seems_to_hold_boxes(mut input: Input) -> Result<bool> {
    let is_number =
        |word: &[u8]| word.last().is_some_and(u8::is_ascii_digit) && number::whole(word).is_some();
    let mut name = String::new();
    let mut numbers = 0;
    let mut recent = VecDeque::new();
    // Only a table begins with its numbers.
    let may_be_table = !matches!(input.window.trim_ascii_start(), [b'{' | b'[' | b'<', ..]);
    let mut first_lines = if may_be_table { 3 } else { 0 };
    let mut chunk = Chunk::default();
    let is_break = |byte: &u8| !(byte.is_ascii_alphanumeric() || b"._-".contains(byte));
    while input.cut(&mut chunk, |text| text.iter().rposition(is_break).map(|at| at + 1))? {
        for part in chunk.text.split_inclusive(is_break) {
            let word = part.split(is_break).next().unwrap_or_default();
            if is_number(word) {
                numbers += 1;
                if numbers == 1 {
                    recent.truncate(7);
                    recent.push_front(name.clone());
                }
                let has = |names: &&[&str]| recent.iter().any(|name| names.contains(&&name[..]));
                let is_list = first_lines > 0
                    || (name != "viewbox" && LIST_ENDINGS.iter().any(|end| name.ends_with(end)));
                let has_vertices =
                    || recent.iter().filter(|name| ["x", "y"].contains(&&name[..])).count() >= 6;
                if (numbers == 4 && is_list)
                    || (numbers == 1
                        && (FIELDS.iter().any(|fields| fields.iter().all(has)) || has_vertices()))
                {
                    return Ok(true);
                }
            } else if !word.is_empty() {
                let letters = word.iter().take(40).filter(|byte| byte.is_ascii_alphanumeric());
                name = letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
                numbers = 0;
            }
            if first_lines > 0 && part.ends_with(b"\n") {
                // Numbers under a header are a table of something else.
                first_lines =
                    if numbers == 0 && input.extension() != "txt" { 0 } else { first_lines - 1 };
                numbers = 0;
            }
        }
        chunk.clear();
    }
    Ok(false)
}
