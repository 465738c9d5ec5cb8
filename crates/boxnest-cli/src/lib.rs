//! The `boxnest` command, as a function that the Python package can call too.
//!
//! **This library is internal to boxnest.** The command's flags and output are stable, and its Rust
//! API is not. The stable Rust API is the crate `boxnest`.

mod annotations;
mod args;
mod check;
mod filter;
mod html;
mod invalid;
mod join;
#[cfg(windows)]
mod patterns;
mod progress;
mod scan;
#[cfg(feature = "server")]
mod server;
mod signals;
mod slice;
mod split;
mod terminal;
mod tile;

use std::ffi::OsString;
use std::io;

use boxnest_io::{ErrorKind, Result, Spelling};
use clap::{CommandFactory, Parser};

use args::{Arguments, Command};
use signals::tidy_up_on_signals;

/// The manual's Rust is tested here, since the core crate must also test without `std`.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;

/// The exit status.
#[derive(Clone, Copy)]
enum Status {
    Fine = 0,
    Outside = 1,
    Failed = 2,
    /// The output is complete, but some records were invalid.
    SomeInvalid = 3,
    /// What a shell reports for SIGPIPE.
    PipeClosed = 141,
}

/// Runs the command line, whose first item is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    #[cfg(windows)]
    let arguments = with_patterns_expanded(arguments);
    let wants_json = arguments.command.wants_json();
    let status = dispatch(arguments).unwrap_or_else(|error| {
        if error.kind == ErrorKind::Io(io::ErrorKind::BrokenPipe) {
            return Status::PipeClosed;
        }
        terminal::remark(&error);
        if wants_json {
            let mut json = error.as_json(Spelling::Flags);
            json["type"] = "error".into();
            // The error has been said already, so a second one adds nothing.
            let _ = terminal::print_json(&json);
        }
        Status::Failed
    });
    status as u8
}

/// The command line's description, from which manuals and completions are made.
pub fn command() -> clap::Command {
    Arguments::command()
}

#[cfg(windows)]
fn with_patterns_expanded(mut arguments: Arguments) -> Arguments {
    match &mut arguments.command {
        Command::Scan(scan) => patterns::expand(&mut scan.paths),
        Command::Join(join) => patterns::expand(&mut join.paths),
        _ => {}
    }
    arguments
}

fn dispatch(arguments: Arguments) -> Result<Status> {
    let quiet = arguments.quiet;
    match arguments.command {
        Command::Check(arguments) => check::check(&arguments),
        Command::Tile(arguments) => tile::tile(&arguments, quiet),
        Command::Scan(arguments) => scan::scan(&arguments, quiet),
        Command::Filter(arguments) => filter::filter(&arguments, quiet),
        Command::Join(arguments) => join::join(&arguments, quiet),
        Command::Split(arguments) => split::split(&arguments, quiet),
        Command::Slice(arguments) => slice::slice(&arguments, quiet),
        #[cfg(feature = "server")]
        Command::Serve(arguments) => server::serve(&arguments).map(|()| Status::Fine),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "boxnest", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| Status::Fine)
        }
    }
}
