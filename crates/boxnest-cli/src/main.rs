//! The `boxnest` command.

fn main() -> std::process::ExitCode {
    // A program under WASI starts at the root, so its host says where paths start from.
    if let Some(folder) = std::env::var_os("PWD").filter(|_| cfg!(target_os = "wasi")) {
        let _ = std::env::set_current_dir(folder);
    }
    boxnest_cli::run(std::env::args_os()).into()
}
