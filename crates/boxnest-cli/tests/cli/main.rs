//! The command, as users run it.

mod annotations;
mod cases;
mod check;
mod coco;
mod filter;
mod hints;
mod join;
mod json;
mod labels;
mod layout;
mod maps;
mod marks;
mod output;
mod planted;
mod properties;
mod readings;
mod scan;
mod tables;
mod tools;
mod unchecked;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;

/// A folder to work in.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn folder<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Folder {
    let folder = Folder(tempfile::tempdir().unwrap());
    files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
    folder
}

/// Runs a command on one file, whose name is its first argument.
fn on_file(line: &str, text: impl AsRef<[u8]>) -> Ran {
    folder(&[(line.split(' ').nth(1).unwrap(), text)]).run(line)
}

impl Folder {
    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    fn command(&self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_boxnest"));
        command.args(words).current_dir(&self.0);
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> Ran {
        Ran::of(self.command(line.split(' ')).output().unwrap())
    }

    /// Gives the command its input through a pipe, with a pause after each piece.
    #[track_caller]
    fn run_piped(&self, line: &str, pieces: &[&[u8]]) -> Ran {
        let mut command = self.command(line.split(' '));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || {
                for piece in pieces {
                    // A command that refuses its input may stop reading it.
                    let _ = pipe.write_all(piece);
                    std::thread::sleep(Duration::from_millis(40));
                }
            });
            child.wait_with_output().unwrap()
        });
        Ran::of(output)
    }
}

impl Ran {
    /// Fails if the command panicked or was ended by a signal, whatever the test goes on to ask.
    #[track_caller]
    fn of(output: Output) -> Self {
        let out = String::from_utf8_lossy(&output.stdout).into_owned();
        let err = String::from_utf8_lossy(&output.stderr).into_owned();
        let status = output.status.code().unwrap_or_else(|| panic!("ended by a signal: {err}"));
        assert!(status != 101 && !err.contains("panicked"), "{err}");
        Self { status, out, err }
    }

    fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Contained, outside, invalid and empty.
    #[track_caller]
    fn counts(&self) -> [u64; 4] {
        let summary = self.lines().pop().unwrap_or_else(|| panic!("{self:?}"));
        assert!(summary.get("unreadable").is_none(), "{self:?}");
        ["contained", "outside", "invalid", "empty"].map(|key| summary[key].as_u64().unwrap())
    }

    #[track_caller]
    fn says(&self, status: i32, words: &[&str]) {
        let text = format!("{}{}", self.out, self.err);
        assert!(
            self.status == status && words.iter().all(|word| text.contains(word)),
            "wanted {status} and {words:?}: {self:#?}"
        );
    }
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}
