//! From the JSON of a request to that of its answer. `openapi.json` describes both.
//!
//! Values stay as they were written until a box is made of them, so that `1e999` is that field's
//! error and not the whole body's.

use axum::http::StatusCode;
use boxnest::Role;
use boxnest_io::{Answer, Heights, Tolerance};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::batch::{Accepted, Batch, places_of_items};
use super::boxes::{Raw, SentBox, TEXT_BYTES};
use super::reply::Reply;

/// The body of any route, or one pair of a batch.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Request<'a> {
    pub outer: Raw<'a>,
    pub inner: Raw<'a>,
    outer_min_x: Raw<'a>,
    outer_min_y: Raw<'a>,
    outer_max_x: Raw<'a>,
    outer_max_y: Raw<'a>,
    inner_min_x: Raw<'a>,
    inner_min_y: Raw<'a>,
    inner_max_x: Raw<'a>,
    inner_max_y: Raw<'a>,
    pub inners: Raw<'a>,
    pairs: Raw<'a>,
    id: Raw<'a>,
    pub key: Raw<'a>,
    pub tolerance: Raw<'a>,
    y_down: Option<bool>,
}

pub fn check(body: &[u8]) -> Result<Reply, Reply> {
    let request = Request::of_body(body)?;
    let id = request.id_member()?;
    let tolerance = request.tolerance().map_err(|why| Reply::unfit(why).with_id(&id))?;
    let answer = judge(request.outer(), request.inner(), tolerance, request.y_down == Some(true));
    let is_invalid = matches!(answer, Answer::Invalid { .. });
    let status = if is_invalid { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    Ok(Reply::new(status, &answer).with_id(&id))
}

fn judge(outer: SentBox, inner: SentBox, tolerance: Tolerance, y_down: bool) -> Answer {
    let heights = Heights { outer: outer.heights, inner: inner.heights };
    let result = boxnest_io::check(outer.bounds, inner.bounds, tolerance);
    Answer::new(
        result.and_then(|verdict| heights.vet(verdict, tolerance)),
        y_down,
        heights.are_any(),
    )
}

/// Gives the `id` of a request back, whatever becomes of it. `accept` sets that once it has read it.
pub fn giving_the_id_back(
    accept: impl FnOnce(&mut Vec<u8>) -> Result<Accepted, Reply>,
) -> Result<Accepted, Reply> {
    let mut id = Vec::new();
    match accept(&mut id) {
        Ok(Accepted::Answered(reply)) => Ok(Accepted::Answered(reply.with_id(&id))),
        Ok(Accepted::Batch(batch)) => Ok(Accepted::Batch(batch.with_id(id))),
        Err(refusal) => Err(refusal.with_id(&id)),
    }
}

pub fn batch(body: Vec<u8>) -> Result<Accepted, Reply> {
    giving_the_id_back(|id| accept_batch(body, id))
}

fn accept_batch(body: Vec<u8>, id: &mut Vec<u8>) -> Result<Accepted, Reply> {
    let request = Request::of_body(&body)?;
    *id = request.id_member()?;
    let tolerance = request.tolerance().map_err(Reply::unfit)?;
    let y_down = request.y_down == Some(true);
    let usage = "give either \"outer\" and a list \"inners\", or a list \"pairs\"";
    let items = places_of_items(request.inners.xor(request.pairs), &body, usage)?;
    let shared = request.inners.map(|_| request.outer());
    if let Some(SentBox { bounds: Err(errors), .. }) = shared {
        return Err(Reply::new(StatusCode::UNPROCESSABLE_ENTITY, &Answer::Invalid { errors }));
    }
    Ok(Accepted::Batch(Batch::new(body, items, move |item| {
        let (outer, inner) = match &shared {
            Some(outer) => (outer.clone(), SentBox::read(Role::Inner, item, false)),
            None => {
                let pair = item.and_then(|item| Request::of(item.get()).ok()).unwrap_or_default();
                (pair.outer(), pair.inner())
            }
        };
        judge(outer, inner, tolerance, y_down)
    })))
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

    pub fn of_body(body: &'a [u8]) -> Result<Self, Reply> {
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

    /// The member of an answer that gives the `id` back, with a comma after it. It is empty if there is none.
    pub fn id_member(&self) -> Result<Vec<u8>, Reply> {
        match self.id.map(|id| id.get()) {
            Some(id) if id.len() > TEXT_BYTES => {
                Err(Reply::unfit(format!("the id has more than {TEXT_BYTES} bytes; shorten it")))
            }
            Some(id) => Ok(format!("\"id\":{id},").into()),
            None => Ok(Vec::new()),
        }
    }

    fn outer(&self) -> SentBox {
        let fields = [self.outer_min_x, self.outer_min_y, self.outer_max_x, self.outer_max_y];
        SentBox::read_either(Role::Outer, self.outer, fields, false)
    }

    fn inner(&self) -> SentBox {
        self.inner_with_tiles_in(false)
    }

    pub fn inner_with_tiles_in(&self, metres: bool) -> SentBox {
        let fields = [self.inner_min_x, self.inner_min_y, self.inner_max_x, self.inner_max_y];
        SentBox::read_either(Role::Inner, self.inner, fields, metres)
    }

    fn tolerance(&self) -> Result<Tolerance, String> {
        self.tolerance.map_or(Ok(Tolerance::default()), |raw| {
            raw.get()[..raw.get().floor_char_boundary(TEXT_BYTES)].trim_matches('"').parse()
        })
    }
}
