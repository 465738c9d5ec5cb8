//! Between `f64` and decimal text, for the few derived bounds that need it.
//!
//! The standard library does both. Its code and tables for that would be a third of the npm package, whose
//! build therefore sets `boxnest_host_numerals` and uses JavaScript's, which give the same results.

#[cfg(not(boxnest_host_numerals))]
pub use own::*;

#[cfg(boxnest_host_numerals)]
pub use borrowed::*;

#[cfg(not(boxnest_host_numerals))]
mod own {
    use core::fmt::{self, Write};

    /// The nearest `f64`.
    pub fn parse(text: &str) -> Option<f64> {
        text.parse().ok()
    }

    /// The fewest digits that give the same `f64` again, with an exponent.
    pub fn write_shortest(value: f64, text: &mut dyn Write) -> fmt::Result {
        write!(text, "{value:e}")
    }
}

#[cfg(boxnest_host_numerals)]
mod borrowed {
    use core::fmt::{self, Write};
    use std::sync::OnceLock;

    /// The two functions, as the host has them.
    pub type Host = (fn(&str) -> f64, fn(f64, &mut dyn Write) -> fmt::Result);

    /// The module sets this before anything else.
    pub static HOST: OnceLock<Host> = OnceLock::new();

    pub fn parse(text: &str) -> Option<f64> {
        HOST.get().map(|host| host.0(text))
    }

    pub fn write_shortest(value: f64, text: &mut dyn Write) -> fmt::Result {
        HOST.get().ok_or(fmt::Error)?.1(value, text)
    }
}
