//! The routes, and the limits on what they read.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::api::{self, Reply};

const CHECK_BYTES: usize = 64 << 10;
const BATCH_BYTES: usize = 64 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);
const JSON: &str = "application/json";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn router() -> Router {
    // Batches leave a processor free for everything else.
    let batch_workers = Arc::new(Semaphore::new((boxnest_io::thread_count(None) - 1).max(1)));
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
        .with_state(batch_workers)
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
        respond(self.status, JSON, self.json)
    }
}

fn fixed(kind: &'static str, text: &'static str) -> MethodRouter<Arc<Semaphore>> {
    get(async move || respond(StatusCode::OK, kind, text))
}

async fn read(mut body: Body, limit: usize) -> Result<Bytes, Reply> {
    let reading = async {
        if body.size_hint().lower() <= limit as u64 {
            match Limited::new(&mut body, limit).collect().await {
                Ok(whole) => return Ok(whole.to_bytes()),
                Err(error) if error.is::<LengthLimitError>() => {}
                Err(_) => {
                    return Err(Reply::refusal(
                        StatusCode::BAD_REQUEST,
                        "not_json",
                        "the body is cut short",
                    ));
                }
            }
        }
        // A client that is still sending would see a reset in place of the answer.
        let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(timeout(BODY_TIME, discard));
        let why =
            format!("the body is larger than the limit of {limit} bytes; send less at a time");
        Err(Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, "too_large", why))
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

async fn batch(State(workers): State<Arc<Semaphore>>, body: Body) -> Result<Reply, Reply> {
    let body = read(body, BATCH_BYTES).await?;
    let permit = workers.acquire_owned().await;
    let answer = tokio::task::spawn_blocking(move || (api::batch(&body), permit).0).await;
    answer.map_err(|_| {
        Reply::refusal(StatusCode::SERVICE_UNAVAILABLE, "stopping", "the server is stopping")
    })?
}
