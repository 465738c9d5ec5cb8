//! A list of items, whose answer is made and sent part by part.

use std::ops::Range;

use axum::http::StatusCode;
use serde::Serialize;
use serde_json::value::RawValue;

use super::boxes::{Raw, first_items};
use super::reply::Reply;

pub const BATCH_ITEMS: usize = 250_000;
pub const PART_BYTES: usize = 256 << 10;

/// What becomes of a request that is not refused.
pub enum Accepted {
    Answered(Reply),
    Batch(Batch),
}

type WriteAnswer = dyn Fn(Raw, &mut Vec<u8>) + Send;

pub struct Batch {
    body: Vec<u8>,
    /// Where each item lies in the body. A null is nowhere.
    items: Vec<Range<usize>>,
    answered: usize,
    /// The member that gives the request's `id` back.
    id: Vec<u8>,
    write_answer: Box<WriteAnswer>,
}

/// `usage` is what to say if there is no list.
pub fn places_of_items(list: Raw, body: &[u8], usage: &str) -> Result<Vec<Range<usize>>, Reply> {
    let items = list.and_then(|list| first_items(list, BATCH_ITEMS + 1));
    let items = items.ok_or_else(|| Reply::unfit(usage))?;
    if items.len() > BATCH_ITEMS {
        let why = format!(
            "the batch has more than the limit of {BATCH_ITEMS} items; send fewer at a time"
        );
        return Err(Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, "too_large", why));
    }
    let place = |item: &RawValue| {
        let start = item.get().as_ptr().addr() - body.as_ptr().addr();
        start..start + item.get().len()
    };
    Ok(items.into_iter().map(|item| item.map_or(0..0, place)).collect())
}

impl Batch {
    pub fn new<A: Serialize>(
        body: Vec<u8>,
        items: Vec<Range<usize>>,
        answer: impl Fn(Raw) -> A + Send + 'static,
    ) -> Self {
        // Writing an answer to memory cannot fail.
        let write_answer =
            move |item: Raw, json: &mut Vec<u8>| drop(serde_json::to_writer(json, &answer(item)));
        Self { body, items, answered: 0, id: Vec::new(), write_answer: Box::new(write_answer) }
    }

    pub fn with_id(self, id: Vec<u8>) -> Self {
        Self { id, ..self }
    }

    /// As much of the answer as is worth sending, and whether there is more to come.
    pub fn next_part(&mut self) -> (Vec<u8>, bool) {
        let mut json = Vec::new();
        if self.answered == 0 {
            json.push(b'{');
            json.extend(&self.id);
            json.extend(b"\"results\":[");
        }
        while json.len() < PART_BYTES {
            let Some(place) = self.items.get(self.answered) else {
                json.extend(b"]}");
                return (json, false);
            };
            json.extend((self.answered > 0).then_some(b','));
            (self.write_answer)(
                serde_json::from_slice(&self.body[place.clone()]).unwrap_or_default(),
                &mut json,
            );
            self.answered += 1;
        }
        (json, true)
    }
}
