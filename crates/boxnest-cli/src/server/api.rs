//! From the JSON of a request to that of its answer. `openapi.json` describes both.
//!
//! Values stay as they were written until a box is made of them, so that `1e999` is that field's
//! error and not the whole body's.

use std::fmt;
use std::ops::Range;

use axum::http::StatusCode;
use boxnest::Role;
use boxnest_io::{
    Answer, Bounds, BoxFormat, Code, Heights, Parsed, Problem, Tolerance, Value, four_of,
    heights_of, parse_box,
};
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

pub const BATCH_ITEMS: usize = 250_000;
pub const PART_BYTES: usize = 256 << 10;
/// What the answer to a batch starts with.
pub const RESULTS: &[u8] = b"{\"results\":[";
/// Far more than any box or tolerance that is written as text.
const TEXT_BYTES: usize = 8 << 10;

/// `None` is absent or null.
type Raw<'a> = Option<&'a RawValue>;

pub struct Reply {
    pub status: StatusCode,
    pub json: Vec<u8>,
}

impl Reply {
    fn new(status: StatusCode, value: &impl Serialize) -> Self {
        let mut json = Vec::with_capacity(512);
        // Writing these values to memory cannot fail.
        let _ = serde_json::to_writer(&mut json, value);
        Self { status, json }
    }

    pub fn refusal(status: StatusCode, code: &str, message: impl ToString) -> Self {
        Self::new(status, &json!({"errors": [{"code": code, "message": message.to_string()}]}))
    }

    fn unfit(message: impl ToString) -> Self {
        Self::refusal(StatusCode::UNPROCESSABLE_ENTITY, "bad_request", message)
    }
}

/// The body of either route, or one pair of a batch.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Request<'a> {
    outer: Raw<'a>,
    inner: Raw<'a>,
    outer_min_x: Raw<'a>,
    outer_min_y: Raw<'a>,
    outer_max_x: Raw<'a>,
    outer_max_y: Raw<'a>,
    inner_min_x: Raw<'a>,
    inner_min_y: Raw<'a>,
    inner_max_x: Raw<'a>,
    inner_max_y: Raw<'a>,
    inners: Raw<'a>,
    pairs: Raw<'a>,
    tolerance: Raw<'a>,
    y_down: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct NamedBounds<'a> {
    min_x: Raw<'a>,
    min_y: Raw<'a>,
    max_x: Raw<'a>,
    max_y: Raw<'a>,
}

pub fn check(body: &[u8]) -> Result<Reply, Reply> {
    let request = Request::of_body(body)?;
    let tolerance = request.tolerance().map_err(Reply::unfit)?;
    let heights = request.heights();
    let result = boxnest_io::check(request.outer(), request.inner(), tolerance);
    let result = result.and_then(|verdict| heights.vet(verdict, tolerance));
    let status = if result.is_ok() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
    Ok(Reply::new(status, &Answer::new(result, request.y_down == Some(true), heights.are_any())))
}

/// A batch that has been accepted, and whose answer is made part by part.
pub struct Batch {
    body: Vec<u8>,
    /// Where each item lies in the body. A null is nowhere.
    items: std::iter::Enumerate<std::vec::IntoIter<Range<usize>>>,
    /// The one outer of all items, and its heights.
    shared: Option<(Bounds, Option<[f64; 2]>)>,
    tolerance: Tolerance,
    y_down: bool,
}

impl Batch {
    pub fn new(body: Vec<u8>) -> Result<Self, Reply> {
        let request = Request::of_body(&body)?;
        let tolerance = request.tolerance().map_err(Reply::unfit)?;
        let y_down = request.y_down == Some(true);
        let usage =
            || Reply::unfit("give either \"outer\" and a list \"inners\", or a list \"pairs\"");
        let items =
            request.inners.xor(request.pairs).and_then(|list| first_items(list, BATCH_ITEMS + 1));
        let items = items.ok_or_else(usage)?;
        if items.len() > BATCH_ITEMS {
            let why = format!(
                "the batch has more than the limit of {BATCH_ITEMS} items; send fewer at a time"
            );
            return Err(Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, "too_large", why));
        }
        let shared = request
            .inners
            .map(|_| request.outer().map(|outer| (outer, heights_in(request.outer))))
            .transpose();
        let shared = shared.map_err(|errors| {
            Reply::new(StatusCode::UNPROCESSABLE_ENTITY, &Answer::Invalid { errors })
        })?;
        let place = |item: &RawValue| {
            let start = item.get().as_ptr().addr() - body.as_ptr().addr();
            start..start + item.get().len()
        };
        let items: Vec<_> = items.into_iter().map(|item| item.map_or(0..0, place)).collect();
        Ok(Self { body, items: items.into_iter().enumerate(), shared, tolerance, y_down })
    }

    /// Adds to `json` until that is worth sending. Returns whether there is more to come.
    pub fn write_part(&mut self, json: &mut Vec<u8>) -> bool {
        while json.len() < PART_BYTES {
            let Some((nth, place)) = self.items.next() else {
                json.extend(b"]}");
                return false;
            };
            json.extend((nth > 0).then_some(b','));
            let answer = self.answer(serde_json::from_slice(&self.body[place]).unwrap_or_default());
            // Writing an answer to memory cannot fail.
            let _ = serde_json::to_writer(&mut *json, &answer);
        }
        true
    }

    fn answer(&self, item: Raw) -> Answer {
        let (outer, inner, heights) = match self.shared {
            Some((outer, outer_heights)) => {
                let heights = Heights { outer: outer_heights, inner: heights_in(item) };
                (Ok(outer), read_box(Role::Inner, item, [None; 4]), heights)
            }
            None => {
                let pair = item.and_then(|item| Request::of(item.get()).ok()).unwrap_or_default();
                (pair.outer(), pair.inner(), pair.heights())
            }
        };
        let result = boxnest_io::check(outer, inner, self.tolerance);
        let result = result.and_then(|verdict| heights.vet(verdict, self.tolerance));
        Answer::new(result, self.y_down, heights.are_any())
    }
}

impl<'a> Request<'a> {
    fn of(json: &'a str) -> Result<Self, String> {
        // Serde would take an array for the fields in their order.
        if !json.trim_start().starts_with('{') {
            return Err(
                "send an object such as {\"outer\": [0, 0, 10, 10], \"inner\": [2, 2, 8, 8]}"
                    .into(),
            );
        }
        serde_json::from_str(json).map_err(|error| error.to_string())
    }

    fn of_body(body: &'a [u8]) -> Result<Self, Reply> {
        let not_json = |why: String| {
            Reply::refusal(
                StatusCode::BAD_REQUEST,
                "not_json",
                format!("the body is not JSON: {why}"),
            )
        };
        let json = str::from_utf8(body).map_err(|error| not_json(error.to_string()))?;
        let json = json.trim_start_matches('\u{feff}');
        Self::of(json).map_err(|why| match serde_json::from_str::<IgnoredAny>(json) {
            Ok(_) => Reply::unfit(why),
            Err(error) => not_json(error.to_string()),
        })
    }

    fn outer(&self) -> Parsed {
        read_box(
            Role::Outer,
            self.outer,
            [self.outer_min_x, self.outer_min_y, self.outer_max_x, self.outer_max_y],
        )
    }

    fn inner(&self) -> Parsed {
        read_box(
            Role::Inner,
            self.inner,
            [self.inner_min_x, self.inner_min_y, self.inner_max_x, self.inner_max_y],
        )
    }

    fn heights(&self) -> Heights {
        Heights { outer: heights_in(self.outer), inner: heights_in(self.inner) }
    }

    fn tolerance(&self) -> Result<Tolerance, String> {
        self.tolerance.map_or(Ok(Tolerance::default()), |raw| {
            raw.get()[..raw.get().floor_char_boundary(TEXT_BYTES)].trim_matches('"').parse()
        })
    }
}

fn heights_in(whole: Raw) -> Option<[f64; 2]> {
    let listed = whole.filter(|raw| !raw.get().starts_with('{'))?;
    heights_of(listed.get().trim_matches('"'))
}

/// Reads a box from one value, or else from four fields.
fn read_box(role: Role, whole: Raw, fields: [Raw; 4]) -> Parsed {
    let no_box = || {
        let why = format!("{role} is not a box; write [min_x, min_y, max_x, max_y]");
        Problem::of_record(Code::NotANumber, role, "box", why)
    };
    let value = |raw: Raw| {
        raw.map_or(Value::Missing, |raw| Value::of_text(raw.get().trim_matches('"').as_bytes()))
    };
    let bounds = match whole.map(|raw| (raw, raw.get().as_bytes()[0])) {
        None => fields,
        Some((raw, b'"')) if raw.get().len() > TEXT_BYTES => return Err(no_box()),
        Some((raw, b'"')) => {
            return parse_box(
                role,
                &serde_json::from_str::<String>(raw.get()).map_err(|_| no_box())?,
                false,
            );
        }
        Some((raw, b'{')) => {
            let named: NamedBounds = serde_json::from_str(raw.get()).map_err(|_| no_box())?;
            [named.min_x, named.min_y, named.max_x, named.max_y]
        }
        Some((raw, _)) => {
            four_of(role, first_items(raw, 7).ok_or_else(no_box)?, BoxFormat::Xyxy, value)?
        }
    };
    BoxFormat::Xyxy.read(role, &bounds.map(value))
}

/// At most `most` items, if this is a list.
fn first_items(list: &RawValue, most: usize) -> Option<Vec<Raw<'_>>> {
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
