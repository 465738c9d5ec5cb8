//! A pipe that need not be waited for, so that a slow stream gets its results as it goes.

use std::fs::File;
use std::io::{self, Read};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::model::lock;

/// How long the first lines may gather, since they show how the stream is to be read.
const PATIENCE: Duration = Duration::from_millis(15);

/// How long a pipe's reads wait, before they fail as timed out.
#[derive(Clone, Copy, Default)]
pub enum Waiting {
    #[default]
    Forever,
    Until(Instant),
    /// The next read waits for its bytes, and those after it not at all.
    Once,
    Never,
}

impl Waiting {
    pub fn a_short_while() -> Self {
        Self::Until(Instant::now() + PATIENCE)
    }
}

/// Tells a pipe how to wait, through any readers that are wrapped around it.
#[derive(Clone, Default)]
pub struct Patience(Arc<Mutex<Waiting>>);

impl Patience {
    pub fn during<T>(&self, waiting: Waiting, read: impl FnOnce() -> T) -> T {
        *lock(&self.0) = waiting;
        let result = read();
        *lock(&self.0) = Waiting::Forever;
        result
    }
}

pub struct Pipe {
    pub file: File,
    pub patience: Patience,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut waiting = lock(&self.patience.0);
        let is_ready = match *waiting {
            Waiting::Forever => true,
            Waiting::Until(deadline) => {
                let left = deadline.saturating_duration_since(Instant::now());
                !left.is_zero() && has_more(&self.file, left)?
            }
            Waiting::Once => {
                *waiting = Waiting::Never;
                true
            }
            Waiting::Never => has_more(&self.file, Duration::ZERO)?,
        };
        if is_ready { self.file.read(buffer) } else { Err(io::ErrorKind::TimedOut.into()) }
    }
}

/// Standard input without its buffer, in which bytes could wait unseen.
#[cfg(unix)]
pub fn standard_input() -> io::Result<File> {
    std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().map(File::from)
}

#[cfg(target_os = "wasi")]
pub fn standard_input() -> io::Result<File> {
    Err(io::Error::other("there is no standard input here; name a file"))
}

#[cfg(windows)]
pub fn standard_input() -> io::Result<File> {
    std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned().map(File::from)
}

#[cfg(unix)]
fn has_more(file: &File, within: Duration) -> io::Result<bool> {
    use rustix::event::{PollFd, PollFlags, poll};
    let within = within.try_into().map_err(io::Error::other)?;
    Ok(poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&within))? > 0)
}

/// Here it cannot be known, so a read that may wait at all waits for the next bytes.
#[cfg(not(unix))]
fn has_more(_: &File, within: Duration) -> io::Result<bool> {
    Ok(!within.is_zero())
}
