//! An answer that is sent whole.

use axum::http::StatusCode;
use serde::Serialize;
use serde_json::json;

pub struct Reply {
    pub status: StatusCode,
    pub json: Vec<u8>,
}

impl Reply {
    pub fn new(status: StatusCode, value: &impl Serialize) -> Self {
        let mut json = Vec::with_capacity(512);
        // Writing these values to memory cannot fail.
        let _ = serde_json::to_writer(&mut json, value);
        Self { status, json }
    }

    pub fn refusal(status: StatusCode, code: &str, message: impl ToString) -> Self {
        Self::new(status, &json!({"errors": [{"code": code, "message": message.to_string()}]}))
    }

    /// Puts the `id` of a request first in its answer.
    pub fn with_id(mut self, id: &[u8]) -> Self {
        self.json.splice(1..1, id.iter().copied());
        self
    }

    pub fn unfit(message: impl ToString) -> Self {
        Self::refusal(StatusCode::UNPROCESSABLE_ENTITY, "bad_request", message)
    }
}
