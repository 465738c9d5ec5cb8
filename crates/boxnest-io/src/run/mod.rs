//! Takes a job through its files. This folder owns all threads, and the order of the output.

mod collector;
mod driver;
mod each;
mod job;
mod outlet;
mod steps;
mod turnstile;

pub use self::{collector::Receiver, each::for_each, job::*};
