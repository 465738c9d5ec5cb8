//! One result of an annotation: a shape, something said about a shape, or a relation between two.

use crate::decode::json::cursor::{Cursor, Step, unquoted};
use crate::format::json::holds_shape;
use crate::model::{Span, Text};
use crate::value::Value;

/// The types of result that have no place on an image: they classify, relate, or mark text and time.
const NOT_SHAPES: [&str; 18] = [
    "choices",
    "textarea",
    "rating",
    "taxonomy",
    "number",
    "datetime",
    "relation",
    "pairwise",
    "ranker",
    "labels",
    "hypertext",
    "hypertextlabels",
    "paragraphlabels",
    "timeserieslabels",
    "timelinelabels",
    "chatmessage",
    "list",
    "text",
];
/// The tools that draw regions, and those that paint masks. Each also has a type that ends in "labels".
const SHAPES: [&str; 6] =
    ["rectangle", "ellipse", "polygon", "keypoint", "vector", "videorectangle"];
const MASKS: [&str; 3] = ["brush", "bitmask", "magicwand"];

/// The members of a value that say where its shape is.
pub const PLACING: [&str; 9] =
    ["x", "y", "width", "height", "radiusX", "radiusY", "rotation", "points", "vertices"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Shape,
    /// It has a list of keyframes, each of them a shape.
    Video,
    Mask,
    /// It has no place of its own.
    Remark,
    Unknown,
}

pub struct Item<'a> {
    pub span: Span,
    pub role: Role,
    pub kind: &'a [u8],
    pub id: Text,
    pub value: Option<Cursor<'a>>,
    pub sequence: Option<Cursor<'a>>,
    pub label: Text,
    /// The size of the image in pixels.
    pub size: Option<[f64; 2]>,
    /// The ids at the ends of a relation.
    pub ends: [&'a [u8]; 2],
    /// The id of the region that it lies in, and the bytes of that whole member.
    pub parent: Option<(&'a [u8], Span)>,
}

pub fn number(json: Option<Cursor>) -> Step<(Value, Span)> {
    json.map_or(Ok(Default::default()), |mut json| json.value())
}

pub fn items(json: Option<Cursor>) -> Step<Vec<(Cursor, Span)>> {
    json.map_or(Ok(Vec::new()), |mut json| json.items())
}

impl<'a> Item<'a> {
    pub fn read(mut json: Cursor<'a>, span: Span) -> Step<Self> {
        let mut item = Self {
            span,
            role: Role::Unknown,
            kind: b"",
            id: Text::default(),
            value: None,
            sequence: None,
            label: Text::default(),
            size: None,
            ends: [b""; 2],
            parent: None,
        };
        if json.peek() != b'{' {
            item.kind = json.skip()?;
            return Ok(item);
        }
        let mut size = [None; 2];
        let mut member_start = json.at + 1;
        json.members(|json, key| {
            match key {
                b"type" => item.kind = unquoted(json.skip()?),
                b"id" => item.id = json.text()?,
                b"original_width" => size[0] = json.value()?.0.number(),
                b"original_height" => size[1] = json.value()?.0.number(),
                b"from_id" => item.ends[0] = json.skip()?,
                b"to_id" => item.ends[1] = json.skip()?,
                b"parentID" => item.parent = Some((json.skip()?, (member_start..json.at).into())),
                b"value" => {
                    json.peek();
                    item.value = Some(json.clone());
                    json.skip_unchecked()?;
                }
                _ => json.skip_unchecked()?,
            }
            member_start = json.at;
            Ok(())
        })?;
        item.size = size[0].zip(size[1]).map(Into::into);
        item.label = item.value.clone().map(label_in).unwrap_or_default();
        item.role = item.find_role()?;
        Ok(item)
    }

    fn is_among(&self, types: &[&str]) -> bool {
        let tool = self.kind.strip_suffix(b"labels").unwrap_or(self.kind);
        types.iter().any(|name| name.as_bytes() == self.kind || name.as_bytes() == tool)
    }

    /// A remark of a known type may repeat the shape that it is about, as in OCR projects.
    fn find_role(&mut self) -> Step<Role> {
        let is_known = [&NOT_SHAPES[..], &SHAPES, &MASKS].iter().any(|types| self.is_among(types));
        if !is_known && !self.kind.is_empty() {
            return Ok(Role::Unknown);
        }
        let Some(mut value) = self.value.clone() else { return Ok(Role::Remark) };
        let start = value.at;
        let [sequence, mask, placing @ ..] =
            value.fields(["sequence", "rle", "x", "y", "height", "points", "vertices"])?;
        self.sequence = sequence;
        let hides_shape =
            || self.kind.is_empty() && holds_shape(b"value", &value.text[start..value.at]);
        Ok(if mask.is_some() || self.is_among(&MASKS) {
            Role::Mask
        } else if self.sequence.is_some() {
            Role::Video
        } else if placing.iter().any(Option::is_some) {
            Role::Shape
        } else if self.is_among(&SHAPES) || hides_shape() {
            Role::Unknown
        } else {
            Role::Remark
        })
    }
}

/// The first of the region's list of labels, which is named for the tool that drew it.
fn label_in(mut value: Cursor) -> Text {
    let mut label = Text::default();
    let _as_far_as_it_goes = value.members(|json, key| {
        let mut list = json.clone();
        if key.ends_with(b"labels") && list.eat(b'[') && list.peek() == b'"' {
            label = list.text()?;
        }
        json.skip_unchecked()
    });
    label
}
