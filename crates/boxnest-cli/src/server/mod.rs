//! `serve`: connections, their time limits, and a clean stop.

mod api;
mod args;
mod batch;
mod boxes;
mod held;
mod hosts;
mod origins;
mod reply;
mod routes;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use boxnest_io::{Error, Result};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;

use crate::terminal;
pub use args::Serve;
use held::Held;

/// How long a client may idle, take over its headers, or leave an answer unread.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a stop waits for the answers that are under way.
const GRACE: Duration = Duration::from_secs(3);

pub fn serve(arguments: &Serve) -> Result<()> {
    let origins = origins::layer(&arguments.allow_origin)?;
    let held = arguments.many.outers.clone().map(|path| Held::load(path, arguments.options()));
    let held = held.transpose()?.map(Arc::new);
    let mut router = routes::router(held.clone());
    if let Some(origins) = origins {
        router = router.layer(origins);
    }
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let result = runtime.block_on(listen(arguments, router, held));
    runtime.shutdown_background();
    result
}

async fn listen(arguments: &Serve, router: Router, held: Option<Arc<Held>>) -> Result<()> {
    let address = &arguments.bind;
    let mut stop = std::pin::pin!(stop_signal()?);
    let listener = TcpListener::bind(address).await.map_err(|error| {
        Error::new(format!(
            "cannot listen on {address}: {error}; give --bind another, such as 127.0.0.1:8081"
        ))
    })?;
    if let Some(held) = &held {
        load_again_on_hangup(held.clone())?;
    }
    terminal::say(format!("Serving on http://{}/ (Ctrl-C stops it)", listener.local_addr()?));
    held.iter().for_each(|held| held.announce());

    let router = hosts::guard(router, listener.local_addr()?.ip(), &arguments.allow_host);
    let service = TowerToHyperService::new(router);
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(64 << 10);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let Ok((stream, _)) = accepted else {
            // Most likely there are no file handles left, until some client times out.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(PATIENCE));
        let connection = http.serve_connection(TokioIo::new(Box::pin(stream)), service.clone());
        tokio::spawn(connections.watch(connection));
    }
    drop(listener);
    let _ = timeout(GRACE, connections.shutdown()).await;
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// Signals that come during a load cause one more load after it.
#[cfg(unix)]
fn load_again_on_hangup(held: Arc<Held>) -> Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::spawn(async move {
        while hangup.recv().await.is_some() {
            let held = held.clone();
            let _ = tokio::task::spawn_blocking(move || held.load_again()).await;
        }
    });
    Ok(())
}

#[cfg(not(unix))]
fn load_again_on_hangup(_: Arc<Held>) -> Result<()> {
    Ok(())
}
