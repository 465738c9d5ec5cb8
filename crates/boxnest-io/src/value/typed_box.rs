//! The ways to write one box in a line of text.

use std::ops::Range;

use boxnest::{Role, Tile};

use super::copied::as_typed_by_hand;
use super::field::{Value, check_heights};
use crate::model::{BoxFormat, Code, FIELDS, Parsed, Problem, Span, excerpt};

/// Reads corners, `xywh:`, `cxcywh:`, `point:` or a tile, whose bounds are metres if `mercator` is set.
pub fn parse_box(role: Role, text: &str, mercator: bool) -> Parsed {
    let text = as_typed_by_hand(text);
    let (prefix, rest) = text.split_once(':').unwrap_or(("xyxy", &text));
    let prefix = prefix.trim().to_ascii_lowercase();
    let refuse = |why: String| Problem::of_box(Code::NotANumber, role, "box", why);
    if let Some(tile) = parse_tile(&prefix, rest.trim()) {
        let tile = tile.map_err(|why| refuse(format!("{}: {why}", excerpt(text.as_bytes()))))?;
        return Ok(if mercator { tile.mercator_bounds() } else { tile.bounds() }.to_array());
    }
    if prefix == "point" {
        let parts = split_numbers(rest.as_bytes());
        let [x, y] = &parts[..] else {
            return Err(refuse("is not two numbers; write point:x,y, with decimal points".into()));
        };
        let values = [x, y, x, y].map(|part| Value::of_text(&rest.as_bytes()[part.clone()]));
        let read = BoxFormat::Xyxy.read_named(role, &values, ["x", "y", "x", "y"]);
        return read.map_err(|problems| {
            problems.into_iter().filter(|problem| FIELDS[..2].contains(&problem.field)).collect()
        });
    }
    let format: BoxFormat = prefix.parse().map_err(|_| {
        refuse(format!(
            "starts with \"{prefix}:\"; write four corners as min_x,min_y,max_x,max_y, or start with xywh:, cxcywh:, point:, tile:, tms: or quadkey:"
        ))
    })?;
    if order_after_word(rest.as_bytes()).is_none() {
        return Err(refuse(format!(
            "{} is not a spelling whose order boxnest knows; write four corners as min_x,min_y,max_x,max_y",
            excerpt(rest.as_bytes())
        )));
    }
    let parts = split_numbers(rest.as_bytes());
    // Typed by hand, six numbers are more often two decimal commas than a box with heights.
    if parts.len() > 4 && !rest.contains(['[', '(']) {
        return Err(too_many(role, format));
    }
    let value = |part: Range<usize>| Value::of_text(&rest.as_bytes()[part]);
    format.read(role, &four_of(role, parts, format, value)?.map(value))
}

/// Whether a box that [`parse_box`] takes is a tile.
pub fn is_tile(text: &str) -> bool {
    let (prefix, rest) = text.split_once(':').unwrap_or_default();
    parse_tile(&prefix.trim().to_ascii_lowercase(), rest.trim()).is_some()
}

/// `None` if `prefix` names no kind of tile.
fn parse_tile(prefix: &str, text: &str) -> Option<Result<Tile, boxnest::InvalidTile>> {
    match prefix {
        "tile" => Some(text.parse()),
        "tms" => Some(text.parse::<Tile>().and_then(|t| Tile::from_tms(t.z(), t.x(), t.y()))),
        "quadkey" => Some(Tile::from_quadkey(text)),
        _ => None,
    }
}

const CORNERS: [usize; 4] = [0, 1, 2, 3];

/// The words that may stand before a bracket, and where they have min x, min y, max x and max y.
const WORDS: [(&[&str], [usize; 4]); 3] = [
    (&["", "box", "box2d", "box3d", "bbox", "bounds", "st_makeenvelope"], CORNERS),
    // Solr and CQL have west, east, north, south.
    (&["envelope"], [0, 3, 1, 2]),
    // R has west, east, south, north.
    (&["ext", "extent"], [0, 2, 1, 3]),
];

/// Words that say only that a list follows, as Python and R print them.
const LIST_WORDS: [&str; 5] = ["array", "np.array", "tensor", "list", "c"];

/// `None` if the text before the first bracket may give the numbers another meaning.
fn order_after_word(text: &[u8]) -> Option<[usize; 4]> {
    let Some(open) = text.iter().position(|byte| b"[({".contains(byte)) else {
        return Some(CORNERS);
    };
    let before = str::from_utf8(&text[..open]).ok()?;
    // PostGIS may put `SRID=4326;` first.
    let word = before.rsplit(';').next().filter(|_| before.starts_with("SRID=")).unwrap_or(before);
    let word = word.trim_matches([' ', '"', '\'']);
    let is_among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let known = WORDS.iter().find(|(words, _)| is_among(words)).map(|(_, order)| *order);
    known.or(is_among(&LIST_WORDS).then_some(CORNERS))
}

/// Where the numbers are in `1,2,3,4`, `1 2 3 4`, `[1, 2, 3, 4]` or `BOX(1 2,3 4)`, in the order of
/// corners. After a word that is not known, all the text is one part, and so is no number.
pub fn split_numbers(text: &[u8]) -> Vec<Range<usize>> {
    match (order_after_word(text), parts_as_written(text)) {
        (Some(CORNERS), parts) => parts,
        (Some(order), parts) if parts.len() == 4 => order.map(|nth| parts[nth].clone()).into(),
        _ => std::iter::once(0..text.len()).collect(),
    }
}

fn parts_as_written(text: &[u8]) -> Vec<Range<usize>> {
    let start = text.iter().position(|byte| b"[({".contains(byte)).map_or(0, |open| open + 1);
    let mut parts = Vec::new();
    let mut part_start = start;
    let mut after_comma = true;
    for (at, byte) in text.iter().chain(b" ").enumerate().skip(start) {
        let is_comma = b",;".contains(byte);
        if is_comma || byte.is_ascii_whitespace() || b"[](){}".contains(byte) {
            // Nothing between two commas is a number left out.
            if at > part_start || (is_comma && after_comma) {
                parts.push(part_start..at);
                after_comma = false;
            }
            after_comma |= is_comma;
            part_start = at + 1;
        }
        if parts.len() > 8 {
            break;
        }
    }
    parts
}

/// Each of several numbers in `cell`, a slice of `text`, and where in `text` it is written.
pub fn values_in(text: &[u8], cell: &[u8]) -> Vec<(Value, Span)> {
    let value = |part: &[u8]| (Value::of_text(part), Span::within(text, part));
    split_numbers(cell).into_iter().map(|part| value(&cell[part])).collect()
}

/// The four that count, of a list of numbers. Six corners have a z after each y, which must be sound.
pub fn four_of<T: Default>(
    role: Role,
    mut parts: Vec<T>,
    format: BoxFormat,
    value: impl Fn(T) -> Value,
) -> Result<[T; 4], Vec<Problem>> {
    if parts.len() == 6 && format == BoxFormat::Xyxy {
        check_heights(role, [parts.remove(2), parts.remove(4)].map(value), ["min_z", "max_z"])?;
    } else if parts.len() > 4 {
        return Err(too_many(role, format));
    }
    let mut parts = parts.into_iter();
    Ok([(); 4].map(|()| parts.next().unwrap_or_default()))
}

/// The least and the greatest z of a box that [`parse_box`] takes, if it has a third axis.
pub fn heights_of(text: &str) -> Option<[f64; 2]> {
    let text = as_typed_by_hand(text);
    let parts = split_numbers(text.as_bytes());
    let [_, _, min, _, _, max] = &parts[..] else { return None };
    let number = |part: &Range<usize>| {
        Value::of_text(text[part.clone()].trim_matches('"').as_bytes()).number()
    };
    Some([number(min)?, number(max)?])
}

fn too_many(role: Role, format: BoxFormat) -> Vec<Problem> {
    let names = format.names().join(",");
    let message = format!("has more than four numbers; write {names}, with decimal points");
    Problem::of_box(Code::NotANumber, role, "box", message)
}
