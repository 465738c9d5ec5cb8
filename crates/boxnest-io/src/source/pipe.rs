//! A pipe that need not be waited for, so that a slow stream gets its results as it goes.

use std::fs::File;
use std::io::{self, Read};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::model::lock;

/// How long lines may gather before they are checked.
const PATIENCE: Duration = Duration::from_millis(15);

/// The time after which a pipe's reads fail as timed out, if there is one.
#[derive(Clone, Default)]
pub struct Deadline(Arc<Mutex<Option<Instant>>>);

impl Deadline {
    /// Runs `read`, which finds the pipe timed out after a short while.
    pub fn during<T>(&self, read: impl FnOnce() -> T) -> T {
        *lock(&self.0) = Some(Instant::now() + PATIENCE);
        let result = read();
        *lock(&self.0) = None;
        result
    }
}

pub struct Pipe {
    pub file: File,
    pub deadline: Deadline,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = lock(&self.deadline.0)
            .map(|deadline| deadline.saturating_duration_since(Instant::now()));
        match left {
            Some(left) if left.is_zero() || !has_more(&self.file, left)? => {
                Err(io::ErrorKind::TimedOut.into())
            }
            _ => self.file.read(buffer),
        }
    }
}

/// Standard input without its buffer, in which bytes could wait unseen.
#[cfg(unix)]
pub fn standard_input() -> io::Result<File> {
    std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().map(File::from)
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

/// Here a read waits for the next bytes, and only then is the time looked at.
#[cfg(windows)]
fn has_more(_: &File, _: Duration) -> io::Result<bool> {
    Ok(true)
}
