//! Faults that end a file or a run. A fault in one record is a [`Problem`](crate::Problem).

use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::limits;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The input is damaged, or the options do not fit it.
    Input,
    /// No boxes were found in the file. In a folder, that is a fault only among files of its kind.
    Unrecognised,
    /// The file is known to hold something else, such as captions. In a folder it is passed over.
    NotLabels,
    Io(#[serde(with = "io_kind")] io::ErrorKind),
    Cancelled,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    message: String,
    /// Where in the chunk at hand, until the driver turns that into a line.
    pub(crate) offset: Option<usize>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Input, message)
    }

    pub(crate) fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), offset: None }
    }

    pub(crate) fn unrecognised(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Unrecognised, message)
    }

    pub(crate) fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }

    pub(crate) fn too_large() -> Self {
        let limit = limits::RECORD_BYTES >> 20;
        Self::new(format!(
            "a record is larger than the limit of {limit} MiB; look for a quote or bracket that \
             never closes, or split the file"
        ))
    }

    pub(crate) fn too_deep() -> Self {
        Self::new(format!("nesting is deeper than the limit of {} levels", limits::DEPTH))
    }

    pub(crate) fn too_many_elements() -> Self {
        Self::new(format!(
            "has more than the limit of {} elements; split it by page",
            limits::ELEMENTS
        ))
    }

    /// For advice that names these flags, where those with another prefix apply.
    pub fn renaming(self, flags: &[&str], prefix: &str) -> Self {
        let rename =
            |text: String, flag| text.replace(&format!("--{flag}"), &format!("{prefix}{flag}"));
        Self { message: flags.iter().fold(self.message, rename), ..self }
    }

    /// Puts the file, or the place in it, before the message.
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self::of_kind(self.kind, format!("{place}: {}", self.message))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let message = match error.kind() {
            io::ErrorKind::NotFound => "no such file or folder; check the path".to_owned(),
            io::ErrorKind::UnexpectedEof => "the file is cut short; get a whole copy".to_owned(),
            _ => error.to_string(),
        };
        Self::of_kind(ErrorKind::Io(error.kind()), message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the file that a failed call was about.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &std::path::Path) -> Result<T>;
}

impl<T, E: Into<Error>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &std::path::Path) -> Result<T> {
        self.map_err(|error| error.into().within(path.display()))
    }
}

/// The kinds that callers tell apart survive a trip to another process.
mod io_kind {
    use std::io::ErrorKind::{self, NotFound, Other, PermissionDenied, UnexpectedEof};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    const KINDS: [ErrorKind; 3] = [NotFound, PermissionDenied, UnexpectedEof];

    pub fn serialize<S: Serializer>(kind: &ErrorKind, serializer: S) -> Result<S::Ok, S::Error> {
        KINDS.iter().position(|known| known == kind).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ErrorKind, D::Error> {
        Ok(Option::<usize>::deserialize(deserializer)?
            .and_then(|nth| KINDS.get(nth).copied())
            .unwrap_or(Other))
    }
}
