//! The routes, and the limits on what they read.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Path, RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use boxnest::Role;
use boxnest_io::read_pasted;
use http_body_util::{BodyExt, Channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

use super::api;
use super::batch::{Accepted, BATCH_ITEMS, Batch, PART_BYTES};
use super::held::Held;
use super::reply::Reply;

const CHECK_BYTES: usize = 64 << 10;
const BATCH_BYTES: usize = 64 << 20;
/// What all batches together may hold. Parsing one can take twice its body again for a moment.
const BATCH_MEMORY: usize = 160 << 20;
/// How long a batch waits for its share of that.
const QUEUE_TIME: Duration = Duration::from_secs(10);
const BODY_TIME: Duration = Duration::from_secs(30);
const NO_OUTERS: &str = "this server holds no outers; start it with --outers FILE";
const BUSY: &str = "other batches have all the memory that there is for them; try again";
const JSON: &str = "application/json";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// Large batches wait here for their turn, so that they cannot use up the processors or the memory.
struct Resources {
    workers: Semaphore,
    bytes: Arc<Semaphore>,
    held: Option<Arc<Held>>,
}

pub fn router(held: Option<Arc<Held>>) -> Router {
    // Batches leave a processor free for everything else.
    let workers = Semaphore::new((boxnest_io::thread_count(None) - 1).max(1));
    let resources =
        Arc::new(Resources { workers, bytes: Arc::new(Semaphore::new(BATCH_MEMORY)), held });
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
        .route(
            "/assets/backend.js",
            fixed("text/javascript; charset=utf-8", include_str!("backend.js")),
        )
        .route(
            "/assets/address.js",
            fixed("text/javascript; charset=utf-8", include_str!("address.js")),
        )
        .route(
            "/assets/dragging.js",
            fixed("text/javascript; charset=utf-8", include_str!("dragging.js")),
        )
        .route("/assets/pasted/{role}", post(pasted))
        .route("/openapi.json", fixed(JSON, include_str!("openapi.json")))
        .route("/healthz", fixed(JSON, "{\"status\":\"ok\"}"))
        .route("/v1/check", post(check))
        .route("/v1/batch", post(batch))
        .route("/v1/locate", get(locate_query).post(locate))
        .route("/v1/outers", get(outers))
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

/// This serves the page alone, and is no part of the API.
async fn pasted(Path(role): Path<Role>, body: Body) -> Result<Reply, Reply> {
    let text = read(body, CHECK_BYTES).await?;
    Ok(Reply::new(StatusCode::OK, &read_pasted(role, &String::from_utf8_lossy(&text))))
}

async fn outers(State(resources): State<Arc<Resources>>) -> Result<Reply, Reply> {
    Ok(resources.held.as_ref().ok_or_else(no_outers)?.describe())
}

async fn locate_query(
    State(resources): State<Arc<Resources>>,
    RawQuery(query): RawQuery,
) -> Result<Reply, Reply> {
    resources.held.as_ref().ok_or_else(no_outers)?.locate_query(&query.unwrap_or_default())
}

async fn locate(State(resources): State<Arc<Resources>>, body: Body) -> Result<Response, Reply> {
    let Some(held) = &resources.held else {
        return Err(refuse(body, StatusCode::NOT_FOUND, "not_found", NO_OUTERS));
    };
    let is_small = body.size_hint().exact().is_some_and(|size| size <= CHECK_BYTES as u64);
    if !is_small {
        let held = held.clone();
        return answer_in_parts(resources, body, move |body| held.locate(body)).await;
    }
    // One box is answered at once, without waiting for a turn.
    let body = read(body, CHECK_BYTES).await?;
    let size = body.len();
    match held.locate(body)? {
        Accepted::Answered(reply) => Ok(reply.into_response()),
        Accepted::Batch(batch) => {
            let memory = timeout(QUEUE_TIME, resources.reserve(size)).await;
            let memory = memory
                .map_err(|_| Reply::refusal(StatusCode::SERVICE_UNAVAILABLE, "busy", BUSY))?;
            send_parts(resources, batch, memory).await
        }
    }
}

fn no_outers() -> Reply {
    Reply::refusal(StatusCode::NOT_FOUND, "not_found", NO_OUTERS)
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
    answer_in_parts(resources, body, api::batch).await
}

async fn answer_in_parts(
    resources: Arc<Resources>,
    body: Body,
    accept: impl FnOnce(Vec<u8>) -> Result<Accepted, Reply> + Send + 'static,
) -> Result<Response, Reply> {
    let size = body.size_hint().exact().unwrap_or(BATCH_BYTES as u64);
    if size > BATCH_BYTES as u64 {
        return Err(too_large(body, BATCH_BYTES));
    }
    let Ok(memory) = timeout(QUEUE_TIME, resources.reserve(size as usize)).await else {
        return Err(refuse(body, StatusCode::SERVICE_UNAVAILABLE, "busy", BUSY));
    };
    let body = read(body, BATCH_BYTES).await?;
    // The permit goes where the body does, also if its client leaves.
    let (accepted, memory) = resources.work(move || (accept(body), memory)).await?;
    match accepted? {
        Accepted::Answered(reply) => Ok(reply.into_response()),
        Accepted::Batch(batch) => send_parts(resources, batch, memory).await,
    }
}

async fn send_parts(
    resources: Arc<Resources>,
    batch: Batch,
    memory: OwnedSemaphorePermit,
) -> Result<Response, Reply> {
    let next_part = |mut held: (Batch, OwnedSemaphorePermit)| {
        let (json, has_more) = held.0.next_part();
        (has_more.then_some(held), json)
    };
    let (mut rest, mut json) = resources.work(move || next_part((batch, memory))).await?;
    if rest.is_none() {
        return Ok(respond(StatusCode::OK, JSON, json));
    }
    let (mut sender, parts) = Channel::<Bytes, std::io::Error>::new(1);
    tokio::spawn(async move {
        while sender.send_data(json.into()).await.is_ok()
            && let Some(held) = rest
        {
            let Ok(next) = resources.work(move || next_part(held)).await else {
                return sender.abort(std::io::ErrorKind::Interrupted.into());
            };
            (rest, json) = next;
        }
    });
    Ok(respond(StatusCode::OK, JSON, Body::new(parts)))
}
