//! The entries of a KMZ, and which of them a piece of KML mentions.

use std::path::Path;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use crate::source::{Member, extension};

pub struct Entries {
    pub members: Vec<Member>,
    /// The place of each, by its name in lower case.
    places: FxHashMap<String, usize>,
}

impl Entries {
    pub fn new(members: Vec<Member>) -> Self {
        let names = members.iter().map(|member| plain_path(&member.name));
        Self { places: names.zip(0..).collect(), members }
    }

    pub fn is_document(&self, entry: usize) -> bool {
        let name = &self.members[entry].name;
        extension(Path::new(name)) == "kml" && !name.starts_with("__MACOSX/")
    }

    /// The entry that an address in a document leads to. Some programs start from the document's
    /// folder, as they should, and some from the archive's root.
    pub fn find(&self, address: &str, document: usize) -> Option<usize> {
        let folder = self.members[document].name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let address = address.trim();
        let decoded = percent_decode_str(address.split(['#', '?']).next()?).decode_utf8_lossy();
        let look_up = |address: &str| {
            let from_folder = self.places.get(&plain_path(&format!("{folder}/{address}")));
            from_folder.or_else(|| self.places.get(&plain_path(address))).copied()
        };
        look_up(address).or_else(|| look_up(&decoded))
    }

    /// The entries that some text of a document names: in a link, or in the HTML of a description,
    /// which may be escaped.
    pub fn mentioned_in(&self, text: &[u8], document: usize) -> Vec<usize> {
        let mut text = String::from_utf8_lossy(text).into_owned();
        for mark in ["&quot;", "&#34;", "&apos;", "&#39;", "&lt;", "&gt;", "<![CDATA[", "]]>"] {
            if text.contains(mark) {
                text = text.replace(mark, "\"");
            }
        }
        let text = text.replace("&amp;", "&");
        // A name may have an apostrophe or a space in it, or stand between such.
        let phrases = text.split(['"', '<', '>']).filter(|phrase| may_be_name(phrase));
        let words = |phrase| str::split(phrase, ['=', ' ', '\n', '\r', '\t', '(', ')', '\'']);
        let candidates =
            phrases.flat_map(|it| [it].into_iter().chain(it.split('\'')).chain(words(it)));
        candidates.filter(|it| may_be_name(it)).filter_map(|it| self.find(it, document)).collect()
    }
}

/// Whether it has an extension, or lies in a folder. Coordinates, which are most of the text, have neither.
fn may_be_name(text: &str) -> bool {
    text.as_bytes().windows(2).any(|two| b"./".contains(&two[0]) && two[1].is_ascii_alphabetic())
}

/// A path in lower case, with `.` and `..` worked out.
fn plain_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/").to_lowercase()
}
