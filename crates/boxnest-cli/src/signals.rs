//! Signals that end a run leave no unfinished file behind. Without a handler, a hidden folder would
//! be left and nothing harmed, so a failure to set one up is not reported.

#![cfg_attr(target_os = "wasi", allow(dead_code, reason = "it has no signals"))]

/// What a shell reports for SIGINT.
const INTERRUPTED: i32 = 130;

fn exit(status: i32) {
    boxnest_io::discard_unfinished_outputs(|| std::process::exit(status));
}

#[cfg(unix)]
pub fn tidy_up_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

    // Only Linux tells which signals are ignored without `unsafe`. Elsewhere, allow for nohup.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_heard = |signal: &i32| mask.unwrap_or(1 << (SIGHUP - 1)) >> (signal - 1) & 1 == 0;
    let heard = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ].into_iter().filter(is_heard);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(heard) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            match signal {
                // The write that passed the limit fails, and says so.
                SIGXFSZ => {}
                SIGQUIT | SIGXCPU => exit(128 + signal),
                _ => exit(INTERRUPTED),
            }
        }
    });
}

#[cfg(target_os = "wasi")]
pub fn tidy_up_on_signals() {}

#[cfg(windows)]
pub fn tidy_up_on_signals() {
    let _ = ctrlc::set_handler(|| exit(INTERRUPTED));
}
