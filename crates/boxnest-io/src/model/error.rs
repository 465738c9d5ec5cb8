//! Faults that end a file or a run. A fault in one record is a `Problem`.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::choice::Choice;
use super::limits;
use super::message::Message;
use super::remark::{Level, Remark};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The input is damaged, or the options do not fit it.
    Input,
    /// No boxes were found in the file. In a folder, that is a fault only among files of its kind.
    Unrecognised,
    /// The file is known to hold something else, such as captions. In a folder it is passed over.
    NotLabels,
    /// The file holds no labels, but a filtered data set needs a copy of it.
    Companion,
    Io(#[serde(with = "io_kind")] io::ErrorKind),
    Cancelled,
}

/// A remark of the gravest level, with what the run needs to know of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    /// The byte of the current chunk at which the fault lies. The driver turns it into a line number.
    pub offset: Option<usize>,
    remark: Box<Remark>,
}

impl std::ops::Deref for Error {
    type Target = Remark;

    fn deref(&self) -> &Remark {
        &self.remark
    }
}

impl std::ops::DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Remark {
        &mut self.remark
    }
}

impl From<Remark> for Error {
    fn from(remark: Remark) -> Self {
        Self { kind: ErrorKind::Input, offset: None, remark: Box::new(remark) }
    }
}

impl Error {
    pub fn new(message: impl Into<Message>) -> Self {
        Self::of_kind(ErrorKind::Input, message)
    }

    pub fn of_kind(kind: ErrorKind, message: impl Into<Message>) -> Self {
        let code = match kind {
            ErrorKind::Input => "refused",
            ErrorKind::Unrecognised | ErrorKind::NotLabels | ErrorKind::Companion => "no-boxes",
            ErrorKind::Io(_) => "io",
            ErrorKind::Cancelled => "cancelled",
        };
        Self { kind, ..Remark::new(Level::Error, code, message.into()).into() }
    }

    pub fn unrecognised(message: impl Into<Message>) -> Self {
        Self::of_kind(ErrorKind::Unrecognised, message)
    }

    /// Gives it a code of its own, for a cause that a front end treats apart.
    pub fn coded(mut self, code: &'static str) -> Self {
        self.code = code.into();
        self
    }

    /// For a file that can be read in several ways.
    pub fn with_choices(mut self, choices: Vec<Choice>) -> Self {
        self.choices = choices;
        self.coded("several-readings")
    }

    /// Offers each of a file's layers or sheets as a choice.
    pub fn with_layers(self, names: &[String]) -> Self {
        let choices = names.iter().map(|name| Choice::of("layer", name)).collect();
        self.coded("several-layers").with_choices(choices)
    }

    pub fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }

    pub fn too_large() -> Self {
        let limit = limits::RECORD_BYTES >> 20;
        Self::new(format!(
            "a record is larger than the limit of {limit} MiB; look for a quote or bracket that \
             never closes, or split the file"
        ))
    }

    pub fn second_header() -> Self {
        Self::new("this is a second header, with other columns than the first; split the file here")
    }

    pub fn too_deep() -> Self {
        Self::new(format!("nesting is deeper than the limit of {} levels", limits::DEPTH))
    }

    pub fn too_many_regions() -> Self {
        let limit = limits::REGIONS;
        Self::new(format!(
            "an image has more than the limit of {limit} shapes; split it into tiles"
        ))
    }

    pub fn too_many_elements(limit: usize) -> Self {
        Self::new(format!("has more than the limit of {limit} elements; split it"))
    }

    /// Puts the file, or the place in it, before the message.
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.place = format!("{place}: {}", self.place);
        Self { offset: None, ..self }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let message = match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename => {
                "no such file or folder; check the path".to_owned()
            }
            io::ErrorKind::UnexpectedEof => "the file is cut short; get a whole copy".to_owned(),
            _ => error.to_string(),
        };
        Self::of_kind(ErrorKind::Io(error.kind()), message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.remark.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Names the file that a failed call was about.
pub trait InFile<T> {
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
