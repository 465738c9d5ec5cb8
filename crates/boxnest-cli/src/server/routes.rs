//! The routes, and the limits on what they read.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use http_body_util::{BodyExt, Channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

use super::api::{self, BATCH_ITEMS, Batch, PART_BYTES, RESULTS, Reply};

const CHECK_BYTES: usize = 64 << 10;
const BATCH_BYTES: usize = 64 << 20;
/// What all batches together may hold. Parsing one can take twice its body again for a moment.
const BATCH_MEMORY: usize = 160 << 20;
/// How long a batch waits for its share of that.
const QUEUE_TIME: Duration = Duration::from_secs(10);
const BODY_TIME: Duration = Duration::from_secs(30);
const JSON: &str = "application/json";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// Large batches wait here for their turn, so that they cannot use up the processors or the memory.
struct Resources {
    workers: Semaphore,
    bytes: Arc<Semaphore>,
}

pub fn router() -> Router {
    // Batches leave a processor free for everything else.
    let workers = Semaphore::new((boxnest_io::thread_count(None) - 1).max(1));
    let resources = Arc::new(Resources { workers, bytes: Arc::new(Semaphore::new(BATCH_MEMORY)) });
    let style = concat!(include_str!("../theme.css"), include_str!("page.css"));
    let no_route = "there is no such route; see /openapi.json";
    let no_method = "this route does not take that method; see /openapi.json";
    Router::new()
        .route("/", fixed("text/html; charset=utf-8", include_str!("page.html")))
        .route("/assets/page.css", fixed("text/css; charset=utf-8", style))
        .route("/assets/page.js", fixed("text/javascript; charset=utf-8", include_str!("page.js")))
        .route(
            "/assets/picture.js",
            fixed("text/javascript; charset=utf-8", include_str!("picture.js")),
        )
        .route("/openapi.json", fixed(JSON, include_str!("openapi.json")))
        .route("/healthz", fixed(JSON, "{\"status\":\"ok\"}"))
        .route("/v1/check", post(check))
        .route("/v1/batch", post(batch))
        .fallback(async move || Reply::refusal(StatusCode::NOT_FOUND, "not_found", no_route))
        .method_not_allowed_fallback(async move || {
            Reply::refusal(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", no_method)
        })
        .with_state(resources)
}

fn respond(status: StatusCode, kind: &'static str, body: impl Into<Body>) -> Response {
    let mut response = (status, body.into()).into_response();
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, if kind == JSON { "default-src 'none'" } else { POLICY }),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, header::HeaderValue::from_static(value))));
    response
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let mut response = respond(self.status, JSON, self.json);
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response
                .headers_mut()
                .insert(header::RETRY_AFTER, header::HeaderValue::from_static("5"));
        }
        response
    }
}

fn fixed(kind: &'static str, text: &'static str) -> MethodRouter<Arc<Resources>> {
    get(async move || respond(StatusCode::OK, kind, text))
}

/// Lets the rest of a body pass. A client that is still sending would else see a reset, and not the refusal.
fn refuse(mut body: Body, status: StatusCode, code: &str, why: impl ToString) -> Reply {
    tokio::spawn(timeout(BODY_TIME, async move { while let Some(Ok(_)) = body.frame().await {} }));
    Reply::refusal(status, code, why)
}

fn too_large(body: Body, limit: usize) -> Reply {
    let why = format!("the body is larger than the limit of {limit} bytes; send less at a time");
    refuse(body, StatusCode::PAYLOAD_TOO_LARGE, "too_large", why)
}

async fn read(mut body: Body, limit: usize) -> Result<Vec<u8>, Reply> {
    let reading = async {
        let mut whole = Vec::with_capacity(limit.min(body.size_hint().lower() as usize));
        while whole.len() as u64 + body.size_hint().lower() <= limit as u64 {
            let Some(frame) = body.frame().await else { return Ok(whole) };
            let frame = frame.map_err(|_| {
                Reply::refusal(StatusCode::BAD_REQUEST, "not_json", "the body is cut short")
            })?;
            whole.extend_from_slice(&frame.into_data().unwrap_or_default());
        }
        Err(too_large(body, limit))
    };
    let too_slow = |_| {
        Reply::refusal(
            StatusCode::REQUEST_TIMEOUT,
            "too_slow",
            "the body took more than 30 seconds",
        )
    };
    timeout(BODY_TIME, reading).await.map_err(too_slow)?
}

async fn check(body: Body) -> Result<Reply, Reply> {
    api::check(&read(body, CHECK_BYTES).await?)
}

impl Resources {
    /// The memory for a body of this size, the places of its items, and the parts of its answer.
    async fn reserve(&self, body: usize) -> OwnedSemaphorePermit {
        let bytes = body + 32 * (body / 2).min(BATCH_ITEMS) + (400 * body).min(4 * PART_BYTES);
        loop {
            // Not in a queue, so that a small batch need not wait behind large ones.
            match self.bytes.clone().try_acquire_many_owned(bytes as u32) {
                Ok(permit) => return permit,
                Err(_) => sleep(Duration::from_millis(20)).await,
            }
        }
    }

    async fn work<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Reply> {
        let _worker = self.workers.acquire().await;
        let stopping = |_| {
            Reply::refusal(StatusCode::SERVICE_UNAVAILABLE, "stopping", "the server is stopping")
        };
        tokio::task::spawn_blocking(job).await.map_err(stopping)
    }
}

async fn batch(State(resources): State<Arc<Resources>>, body: Body) -> Result<Response, Reply> {
    let size = body.size_hint().exact().unwrap_or(BATCH_BYTES as u64);
    if size > BATCH_BYTES as u64 {
        return Err(too_large(body, BATCH_BYTES));
    }
    let Ok(memory) = timeout(QUEUE_TIME, resources.reserve(size as usize)).await else {
        let why = "other batches have all the memory that there is for them; try again";
        return Err(refuse(body, StatusCode::SERVICE_UNAVAILABLE, "busy", why));
    };
    // The permit goes where the batch does, also if its client leaves.
    let next_part = |mut held: (Batch, OwnedSemaphorePermit), mut json: Vec<u8>| {
        (held.0.write_part(&mut json).then_some(held), json)
    };
    let body = read(body, BATCH_BYTES).await?;
    let first = move || Batch::new(body).map(|batch| next_part((batch, memory), RESULTS.into()));
    let (mut rest, mut json) = resources.work(first).await??;
    if rest.is_none() {
        return Ok(respond(StatusCode::OK, JSON, json));
    }
    let (mut sender, parts) = Channel::<Bytes, std::io::Error>::new(1);
    tokio::spawn(async move {
        while sender.send_data(json.into()).await.is_ok()
            && let Some(held) = rest
        {
            let Ok(next) = resources.work(move || next_part(held, Vec::new())).await else {
                return sender.abort(std::io::ErrorKind::Interrupted.into());
            };
            (rest, json) = next;
        }
    });
    Ok(respond(StatusCode::OK, JSON, Body::new(parts)))
}
