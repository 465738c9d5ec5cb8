//! The driver, which owns threads and order.

mod driver;
mod turnstile;

pub use self::driver::*;
