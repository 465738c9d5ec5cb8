//! What each format says of itself.

use crate::decode::json::cursor::Cursor;
use crate::decode::json::records::first_members;
use crate::decode::markup::root_name;
use crate::model::{Error, Reader, Result};
use crate::source::{Entry, Input, Purpose};
use crate::value::Request;
use std::path::{Path, PathBuf};

pub struct Format {
    pub name: &'static str,
    /// The files in a folder that may be of this format.
    pub extensions: &'static [&'static str],
    pub is_binary: bool,
    /// Whether it is only the packed form of another format of its name, which takes what this does not claim.
    pub is_packed_form: bool,
    /// Whether `--mark` can add fields to it.
    pub can_be_marked: bool,
    pub can_be_sliced: bool,
    /// Which of the options in `effects.rs` make a difference to it.
    pub options: &'static [&'static str],
    pub claims: fn(&Probe) -> bool,
    /// Whether a file of a folder that it claims is there for some other reason than its boxes.
    pub is_aside: fn(&Probe, Purpose) -> bool,
    pub open: fn(Input, &Request) -> Result<Reader>,
    /// What a file in a folder is for, if this format's data sets have a place for it.
    pub purpose: fn(&Entry) -> Option<Purpose>,
    /// The extensions of which its output must have one, if not any name of its own will do.
    pub written_only_as: &'static [&'static str],
    /// The extension of a zip that holds nothing but this format, and the name of the file in it.
    pub archive: Option<(&'static str, &'static str)>,
    /// The files that belong to one of this format at this path, whether they exist or not.
    pub sidecars: fn(&Path) -> Vec<Sidecar>,
    /// The names of the layers of a file, if it can hold several and replacing it could lose some.
    pub layers: fn(&Path) -> Result<Vec<String>>,
}

/// A file that belongs to another beside it.
pub struct Sidecar {
    pub path: PathBuf,
    /// Whether people edit it, as they do a style. Any other is replaced or removed with its file.
    pub is_users_own: bool,
}

/// What a format is told from.
pub struct Probe<'a> {
    pub extension: &'a str,
    pub head: &'a [u8],
    /// The members of the first object, if the file is JSON.
    pub members: Vec<(Vec<u8>, Cursor<'a>)>,
    /// The name of the first element, if the file is markup.
    pub root: Option<String>,
    pub request: &'a Request,
}

impl<'a> Probe<'a> {
    pub fn new(head: &'a [u8], extension: &'a str, request: &'a Request) -> Self {
        Self { extension, head, members: first_members(head), root: root_name(head), request }
    }

    /// The head, from its first character that shows.
    pub fn start(&self) -> &[u8] {
        self.head.trim_ascii_start()
    }

    /// False if the user has said where in a document the boxes are.
    pub fn leaves_the_choice(&self) -> bool {
        self.request.read.columns.is_none() && self.request.read.key.is_empty()
    }

    pub fn has_root(&self, name: &str) -> bool {
        self.root.as_ref().is_some_and(|root| root.eq_ignore_ascii_case(name))
    }

    pub fn member(&self, name: &str) -> Option<Cursor<'_>> {
        self.members.iter().find(|(key, _)| key == name.as_bytes()).map(|(_, value)| value.clone())
    }
}

impl Format {
    /// What a format need not say.
    pub const DEFAULT: Self = Self {
        name: "",
        extensions: &[],
        is_binary: false,
        is_packed_form: false,
        can_be_marked: false,
        can_be_sliced: false,
        options: &[],
        claims: |_| false,
        open: |_, _| Err(Error::new("this format cannot be read")),
        purpose: |_| None,
        written_only_as: &[],
        archive: None,
        sidecars: |_| Vec::new(),
        layers: |_| Ok(Vec::new()),
        is_aside: |_, _| false,
    };
}
