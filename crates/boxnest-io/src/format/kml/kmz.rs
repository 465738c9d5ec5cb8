//! A KMZ is a zip of KML documents, with their icons, photos and models. All its documents are read,
//! one after another, and a chunk's tag is the number of its own.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use encoding_rs::Encoding;
use rustc_hash::FxHashSet;

use super::KML;
use super::entries::Entries;
use crate::decode::markup::{self, Element};
use crate::format::xml::{self, features};
use crate::model::{Chunk, Cutter, Decoder, Error, Records, Result, Watch};
use crate::source::{Input, Stored, TemporaryFolder, Zip, refuse_bomb, unpack};
use crate::value::Request;

pub struct Kmz {
    pub file: Stored,
    pub entries: Entries,
    pub documents: Vec<Document>,
    /// The entries that the documents mention, as far as they have been read for rewriting.
    pub mentioned: Mutex<FxHashSet<usize>>,
    _unpacked: TemporaryFolder,
}

pub struct Document {
    /// Its place among [`Entries::members`].
    pub entry: usize,
    /// Where it has been unpacked to.
    path: PathBuf,
    /// What it is written back in, if that is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    pub has_bom: bool,
}

impl Kmz {
    pub fn open(input: Input, request: &Request) -> Result<Arc<Self>> {
        let file = input.store()?;
        let mut zip = Zip::open(&file.path)?;
        let entries = Entries::new(std::mem::take(&mut zip.members));
        let folder = TemporaryFolder::new()?;
        let all = (0..entries.members.len()).filter(|&entry| entries.is_document(entry));
        refuse_bomb(all.clone().map(|entry| &entries.members[entry]))?;
        let mut documents = Vec::new();
        for entry in all {
            let path = folder.join(format!("{entry}.kml"));
            unpack(&mut zip, &entries.members[entry], &path, &request.watch)?;
            let text = text_of(&path, request, &Arc::default())?;
            let encoding = text.encoding_to_write();
            documents.push(Document { entry, path, encoding, has_bom: text.had_bom });
        }
        if documents.is_empty() {
            return Err(Error::new("has no .kml in it, so it is no KMZ; get a whole copy"));
        }
        Ok(Arc::new(Self {
            file,
            entries,
            documents,
            mentioned: Mutex::default(),
            _unpacked: folder,
        }))
    }

    /// Whether an element is a link to another document of this archive, which is read in its own turn.
    fn links_within(&self, element: Element, chunk: &Chunk) -> bool {
        let leads_to = || {
            let link = element.child("Link").or(element.child("Url"))?;
            let address = markup::text(Some(link.child("href")?.content())).read(&chunk.text)?;
            self.entries.find(&address, self.documents[chunk.tag].entry)
        };
        element.is("NetworkLink") && leads_to().is_some_and(|entry| self.entries.is_document(entry))
    }
}

fn text_of(path: &std::path::Path, request: &Request, watch: &Arc<Watch>) -> Result<Input> {
    let input = xml::into_text(Input::open(path, watch)?, request.read.encoding)?;
    if input.ended && input.window.is_empty() {
        return Err(Error::new("a document in it is empty; get a whole copy"));
    }
    Ok(input)
}

pub struct Documents {
    kmz: Arc<Kmz>,
    request: Request,
    /// How many have been begun, and the cutter of the last of those.
    begun: usize,
    current: Option<Box<dyn Cutter>>,
}

impl Documents {
    pub fn new(kmz: Arc<Kmz>, request: &Request) -> Self {
        Self { kmz, request: request.clone(), begun: 0, current: None }
    }
}

impl Cutter for Documents {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        loop {
            if let Some(cutter) = &mut self.current
                && cutter.cut(chunk)?
            {
                chunk.tag = self.begun - 1;
                return Ok(true);
            }
            chunk.clear();
            let Some(next) = self.kmz.documents.get(self.begun) else { return Ok(false) };
            let input = text_of(&next.path, &self.request, &self.request.watch)?;
            self.current = Some(features::cutter(input, &KML));
            self.begun += 1;
        }
    }
}

pub struct Placemarks {
    kmz: Arc<Kmz>,
    features: features::Features,
}

impl Placemarks {
    pub fn new(kmz: Arc<Kmz>, request: &Request) -> Self {
        Self { kmz, features: features::Features { vocabulary: &KML, request: request.clone() } }
    }
}

impl Decoder for Placemarks {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        self.features.decode_but(chunk, records, |element| self.kmz.links_within(element, chunk))
    }
}
