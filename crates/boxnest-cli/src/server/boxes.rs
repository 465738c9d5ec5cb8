//! The ways to write a box in a request.
//!
//! Values stay as they were written until a box is made of them, so that `1e999` is that field's
//! error and not the whole body's.

use std::collections::BTreeMap;
use std::fmt;

use boxnest::Role;
use boxnest_io::{
    BoxFormat, Code, Parsed, Problem, Value, check_heights, four_of, heights_of, is_tile,
    parse_box, read_field, read_table,
};
use serde::Deserializer;
use serde::de::{SeqAccess, Visitor};
use serde_json::value::RawValue;

/// Far more than any box or tolerance that is written as text.
pub const TEXT_BYTES: usize = 8 << 10;

/// Names that need no search, since they are all that the object has.
const USUAL_NAMES: [[&str; 4]; 4] = [
    ["min_x", "min_y", "max_x", "max_y"],
    ["lon", "lat", "lon", "lat"],
    ["lng", "lat", "lng", "lat"],
    ["x", "y", "x", "y"],
];

/// `None` is absent or null.
pub type Raw<'a> = Option<&'a RawValue>;

#[derive(Clone)]
pub struct SentBox {
    pub bounds: Parsed,
    /// Its ends on a third axis, if it has one.
    pub heights: Option<[f64; 2]>,
    pub is_tile: bool,
}

impl From<Parsed> for SentBox {
    fn from(bounds: Parsed) -> Self {
        Self { bounds, heights: None, is_tile: false }
    }
}

fn value(raw: Raw) -> Value {
    raw.map_or(Value::Missing, |raw| read_field(raw.get().trim_matches('"')))
}

fn no_box(role: Role, why: impl fmt::Display) -> SentBox {
    Err(Problem::of_record(Code::NotANumber, role, "box", format!("{role} is not a box; {why}")))
        .into()
}

impl SentBox {
    /// Reads a box from one value, or else from four fields. Tiles are in degrees or in `metres`.
    pub fn read_either(role: Role, whole: Raw, fields: [Raw; 4], metres: bool) -> Self {
        let Some(whole) = whole else {
            return BoxFormat::Xyxy.read(role, &fields.map(value)).into();
        };
        let json = whole.get();
        let read = match json.as_bytes()[0] {
            b'"' if json.len() > TEXT_BYTES => None,
            b'"' => serde_json::from_str::<String>(json)
                .ok()
                .map(|text| Self::of_text(role, &text, metres)),
            b'{' => serde_json::from_str(json).ok().map(|members| Self::of_object(role, &members)),
            _ => first_items(whole, 7).map(|items| Self::of_list(role, items)),
        };
        read.unwrap_or_else(|| no_box(role, "write [min_x, min_y, max_x, max_y]"))
    }

    pub fn read(role: Role, whole: Raw, metres: bool) -> Self {
        Self::read_either(role, whole, [None; 4], metres)
    }

    /// Reads a box in an address, where it may be written as in JSON or as on the command line.
    pub fn of_query(role: Role, text: &str, metres: bool) -> Self {
        let is_point = text.split(',').count() == 2
            && text.split(',').all(|part| part.trim().parse::<f64>().is_ok());
        match serde_json::from_str(text) {
            Ok(json) => Self::read(role, json, metres),
            Err(_) if is_point => Self::of_text(role, &format!("point:{text}"), metres),
            Err(_) => Self::of_text(role, text, metres),
        }
    }

    fn of_text(role: Role, text: &str, metres: bool) -> Self {
        Self {
            bounds: parse_box(role, text, metres),
            heights: heights_of(text),
            is_tile: is_tile(text),
        }
    }

    fn of_list(role: Role, items: Vec<Raw>) -> Self {
        let heights = match items[..] {
            [x, y] => return BoxFormat::Xyxy.read(role, &[x, y, x, y].map(value)).into(),
            [_, _, min, _, _, max] => value(min).number().zip(value(max).number()).map(Into::into),
            _ => None,
        };
        let four = four_of(role, items, BoxFormat::Xyxy, value);
        Self {
            bounds: four.and_then(|four| BoxFormat::Xyxy.read(role, &four.map(value))),
            heights,
            is_tile: false,
        }
    }

    fn of_object(role: Role, members: &BTreeMap<String, Raw>) -> Self {
        let by_names = |names: [&str; 4]| -> Self {
            let values = names.map(|name| value(members.get(name).copied().flatten()));
            BoxFormat::Xyxy.read_named(role, &values, names).into()
        };
        let are_all = |names: &&[&str; 4]| {
            members.keys().all(|key| names.contains(&key.as_str()))
                && names.iter().all(|name| members.contains_key(*name))
        };
        if let Some(names) = USUAL_NAMES.iter().find(are_all) {
            return by_names(*names);
        }
        if let Some(point) = Self::of_geojson(role, members) {
            return point;
        }
        let has_own_names = USUAL_NAMES[0].iter().all(|name| members.contains_key(*name));
        let is_searched =
            members.len() <= MOST_MEMBERS && (!has_own_names || members.contains_key("min_z"));
        let found = if is_searched { Self::as_in_a_file(role, members) } else { None };
        found.unwrap_or_else(|| by_names(USUAL_NAMES[0]))
    }

    /// Reads a GeoJSON Point, or a Feature that has one. `None` if the object is no GeoJSON geometry.
    fn of_geojson(role: Role, members: &BTreeMap<String, Raw>) -> Option<Self> {
        fn member<'a>(members: &BTreeMap<String, Raw<'a>>, name: &str) -> Raw<'a> {
            members.get(name).copied().flatten()
        }
        let is_a = |members: &BTreeMap<String, Raw>, kind: &str| {
            member(members, "type").is_some_and(|it| it.get().trim_matches('"') == kind)
        };
        let of_feature = member(members, "geometry").filter(|_| is_a(members, "Feature"));
        let of_feature = of_feature.and_then(|it| serde_json::from_str(it.get()).ok());
        let geometry = of_feature.as_ref().unwrap_or(members);
        let position = first_items(member(geometry, "coordinates")?, 4)?;
        Some(match position[..] {
            [x, y] if is_a(geometry, "Point") => Self::of_list(role, vec![x, y]),
            [x, y, z] if is_a(geometry, "Point") => Self::of_list(role, vec![x, y, z, x, y, z]),
            _ => no_box(
                role,
                "of GeoJSON, send a Point with its position, or the box around a shape",
            ),
        })
    }

    /// Reads an object as a table of one row. `None` if its names hold no box.
    fn as_in_a_file(role: Role, members: &BTreeMap<String, Raw>) -> Option<Self> {
        let names: Vec<_> = members.keys().cloned().collect();
        let cells: Vec<_> = members.values().copied().collect();
        let values_in = |column: usize| match cells[column].and_then(|cell| first_items(cell, 7)) {
            Some(items) => items.into_iter().map(value).collect(),
            None => vec![value(cells[column])],
        };
        let sample = |column| vec![values_in(column).iter().filter_map(Value::number).collect()];
        let reading = match read_table(names.clone(), role, None, sample) {
            Ok(reading) => reading?,
            Err(error) => return Some(no_box(role, error)),
        };
        let bounds = match reading.columns[..] {
            [whole] => {
                four_of(role, values_in(whole), reading.format, |value| value).and_then(|four| {
                    reading.format.read(role, &reading.order.map(|nth| four[nth].clone()))
                })
            }
            [a, b, c, d] => {
                let columns = [a, b, c, d];
                reading.format.read_named(
                    role,
                    &columns.map(|it| value(cells[it])),
                    columns.map(|it| &names[it][..]),
                )
            }
            _ => {
                envelope(role, reading.columns.iter().map(|&column| value(cells[column])).collect())
            }
        };
        let Some(columns) = reading.heights else { return Some(bounds.into()) };
        let [min, max] = columns.map(|column| value(cells[column]));
        let heights = min.number().zip(max.number()).map(Into::into);
        let soundness = check_heights(role, [min, max], columns.map(|column| &names[column][..]));
        Some(Self { is_tile: false, bounds: soundness.and(bounds), heights })
    }
}

/// An object with more members than this is not searched for other names than the usual ones.
const MOST_MEMBERS: usize = 64;

/// The box around corners, whose values are x and y in turn.
fn envelope(role: Role, values: Vec<Value>) -> Parsed {
    let corner = |[x, y]: &[Value; 2]| BoxFormat::Xyxy.read(role, &[x, y, x, y].map(Value::clone));
    let corners: Result<Vec<_>, _> = values.as_chunks().0.iter().map(corner).collect();
    Ok(corners?.into_iter().reduce(boxnest_io::union).unwrap_or_default())
}

/// At most `most` items, if this is a list.
pub fn first_items(list: &RawValue, most: usize) -> Option<Vec<Raw<'_>>> {
    struct First(usize);
    impl<'de> Visitor<'de> for First {
        type Value = Vec<Raw<'de>>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = list.next_element::<Raw>()? {
                items.extend((items.len() < self.0).then_some(item));
            }
            Ok(items)
        }
    }
    list.deserialize_seq(First(most)).ok()
}
