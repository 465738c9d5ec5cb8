//! Long work, without the GIL, that Ctrl-C can stop.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use boxnest_io::Watch;
use pyo3::prelude::*;

/// `work` must end soon after `watch` is cancelled. Short work is not worth a thread.
pub fn interruptible<T: Send>(
    py: Python,
    watch: &Watch,
    is_long: bool,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    if !is_long {
        return Ok(py.detach(work));
    }
    py.detach(|| {
        std::thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let work_and_hang_up = move || {
                let _until_the_work_ends = running;
                work()
            };
            let worker = std::thread::Builder::new().spawn_scoped(scope, work_and_hang_up)?;
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| watch.cancel())?;
            }
            worker.join().map_err(|_| {
                pyo3::exceptions::PyRuntimeError::new_err("boxnest has a bug; please report it")
            })
        })
    })
}
