//! What threads share.

use super::error::{Error, ErrorKind, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Lets another thread follow a run, and stop it.
#[derive(Debug, Default)]
pub struct Watch {
    pub bytes: AtomicU64,
    pub records: AtomicU64,
    /// The files that a command with many outputs has written.
    pub files_written: AtomicU64,
    cancelled: AtomicBool,
    /// If this is set, it is told of invalid records as they are met.
    pub tell_invalid: OnceLock<fn(String)>,
}

impl Watch {
    pub fn restart(&self) {
        self.bytes.store(0, Ordering::Relaxed);
        self.records.store(0, Ordering::Relaxed);
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn fail_if_cancelled(&self) -> Result<()> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Error::of_kind(ErrorKind::Cancelled, "interrupted")),
            false => Ok(()),
        }
    }
}

/// A panic is passed on when its worker is joined, so a poisoned lock needs no handling here.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
