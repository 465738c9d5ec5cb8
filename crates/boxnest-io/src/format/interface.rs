//! What each format says of itself.

use crate::decode::json::cursor::Cursor;
use crate::decode::json::records::first_members;
use crate::decode::markup::root_name;
use crate::model::{Error, Reader, Result};
use crate::source::{Entry, Input, Purpose, without_bom};
use crate::value::Request;
use std::path::Path;

pub struct Format {
    pub name: &'static str,
    /// The files in a folder that may be of this format.
    pub extensions: &'static [&'static str],
    pub is_binary: bool,
    /// Whether it is only the packed form of another format of its name, which takes what this does not claim.
    pub is_packed_form: bool,
    /// Which of the options in `effects.rs` make a difference to it.
    pub options: &'static [&'static str],
    pub claims: fn(&Probe) -> bool,
    /// Whether a file of a folder that it claims is there for some other reason than its boxes.
    pub is_aside: fn(&Probe, Purpose) -> bool,
    pub open: fn(Input, &Request) -> Result<Reader>,
    /// What a file in a folder is for, if this format's data sets have a place for it.
    pub purpose: fn(&Entry) -> Option<Purpose>,
    /// The text of such a file once its data set has moved from one folder to another, if that changes it.
    pub relocate: fn(&Entry, &Path, &Path) -> Result<Option<String>>,
    /// Where trainers look for images within this folder, if it is laid out as this format's data sets are.
    pub folder_for_images: fn(&Path) -> Option<&'static Path>,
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
        without_bom(self.head).trim_ascii_start()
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
        options: &[],
        claims: |_| false,
        open: |_, _| Err(Error::new("this format cannot be read")),
        purpose: |_| None,
        relocate: |_, _, _| Ok(None),
        folder_for_images: |_| None,
        is_aside: |_, _| false,
    };
}
