//! Writes the man pages and the shells' completions into a folder, for `scripts/dist`.

use std::path::PathBuf;
use std::{env, fs, io};

use clap::ValueEnum;
use clap_complete::Shell;

fn main() -> io::Result<()> {
    let folder = PathBuf::from(env::args_os().nth(1).unwrap_or_default());
    let man = folder.join("man");
    fs::create_dir_all(&man)?;
    clap_mangen::generate_to(boxnest_cli::command().disable_help_subcommand(true), man)?;

    let completions = folder.join("completions");
    fs::create_dir_all(&completions)?;
    for &shell in Shell::value_variants() {
        clap_complete::generate_to(shell, &mut boxnest_cli::command(), "boxnest", &completions)?;
    }
    Ok(())
}
