//! Which web pages a browser lets call the server.

use std::time::Duration;

use axum::http::{HeaderValue, Method, Uri, header};
use boxnest_io::{Error, Result};
use tower_http::cors::{AllowOrigin, CorsLayer};

/// `None` if no origin is allowed.
pub fn layer(origins: &[String]) -> Result<Option<CorsLayer>> {
    let allowed = match origins {
        [] => return Ok(None),
        _ if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
        _ => AllowOrigin::list(
            origins.iter().map(|origin| as_browsers_send(origin)).collect::<Result<Vec<_>>>()?,
        ),
    };
    let layer = CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE])
        .expose_headers([header::RETRY_AFTER])
        .max_age(Duration::from_secs(600));
    Ok(Some(layer))
}

/// An origin is compared letter by letter, so it is brought into the form that browsers send.
fn as_browsers_send(origin: &str) -> Result<HeaderValue> {
    let plain = || {
        let address: Uri = origin.to_ascii_lowercase().parse().ok()?;
        let scheme = address.scheme_str()?;
        let host = address.host().filter(|host| !host.contains('*'))?;
        let usual_port = if scheme == "https" { 443 } else { 80 };
        let port =
            address.port_u16().filter(|&port| port != usual_port).map(|port| format!(":{port}"));
        let has_no_path = address.path() == "/" && address.query().is_none();
        HeaderValue::try_from(format!("{scheme}://{host}{}", port.unwrap_or_default()))
            .ok()
            .filter(|_| has_no_path)
    };
    plain().ok_or_else(|| {
        Error::new(format!("--allow-origin: \"{origin}\" is not an origin; write one such as https://map.example.org, with no path, or * for all"))
    })
}
