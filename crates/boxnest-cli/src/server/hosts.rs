//! Which names the server answers to.
//!
//! Any web page can have its own name lead to this machine, and a browser then takes the server for
//! part of that page, whatever `--allow-origin` says. The request's `Host` still has that name.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};

use super::reply::Reply;

/// For clap. A port may follow the name, and does not count.
pub fn parse_name(text: &str) -> Result<String, String> {
    let name = name_in(text.as_bytes()).filter(|name| !name.contains('*'));
    name.ok_or_else(|| {
        format!("\"{text}\" is not a host's name; write one such as maps.example.org")
    })
}

fn name_in(host: &[u8]) -> Option<String> {
    let authority = Authority::try_from(host).ok().filter(|_| !host.contains(&b'@'))?;
    Some(authority.host().trim_end_matches('.').to_ascii_lowercase())
}

/// On other addresses the server goes by names that it cannot know, unless it is told them.
pub fn guard(router: Router, address: IpAddr, names: &[String]) -> Router {
    if !address.to_canonical().is_loopback() && names.is_empty() {
        return router;
    }
    router.layer(middleware::from_fn_with_state(Arc::from(names), check))
}

async fn check(State(names): State<Arc<[String]>>, request: Request, next: Next) -> Response {
    let is_known = |name: String| {
        let is_address = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        is_address || name == "localhost" || names.contains(&name)
    };
    // Every browser sends the header.
    let mut hosts = request.headers().get_all(header::HOST).iter();
    if hosts.all(|host| name_in(host.as_bytes()).is_some_and(is_known)) {
        return next.run(request).await;
    }
    let why = "this server does not go by that name; start it with --allow-host NAME";
    Reply::refusal(StatusCode::FORBIDDEN, "wrong_host", why).into_response()
}
