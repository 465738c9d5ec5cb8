//! The `boxnest` command.

fn main() -> std::process::ExitCode {
    boxnest_cli::run(std::env::args_os()).into()
}
