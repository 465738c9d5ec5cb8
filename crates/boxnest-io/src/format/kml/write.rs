//! Writes a KMZ again, less the placemarks that go and the files that only they mention.
//!
//! A parcel is the text of a chunk, followed by the number of its document.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::kmz::Kmz;
use crate::model::{
    Appender, Changes, Chunk, Error, Parcel, Records, Result, Rewriter, Share, Stamp, lock,
};
use crate::source::{BOM, Packing, TemporaryFolder, encode_again, extension, pack};

impl Kmz {
    fn mentioned_in(&self, text: &[u8], document: usize) -> Vec<usize> {
        if self.entries.members.len() == self.documents.len() {
            return Vec::new();
        }
        self.entries.mentioned_in(text, self.documents[document].entry)
    }
}

impl Rewriter for Arc<Kmz> {
    fn parcels(
        &self,
        chunk: &Chunk,
        records: &Records,
        lists: &[Vec<u32>],
        _: &[Changes],
        _: &[Stamp],
    ) -> Result<Vec<Parcel>> {
        let mentioned = self.mentioned_in(&chunk.text, chunk.tag);
        lock(&self.mentioned).extend(mentioned);
        let parcel_of = |list: &Vec<u32>| {
            let mut parcel = Parcel::new();
            let mut kept = list.iter().peekable();
            let mut copied = 0;
            for (index, span) in (0..).zip(records.spans.iter()) {
                if kept.next_if_eq(&&index).is_none() {
                    parcel.extend_from_slice(&chunk.text[copied..span.start()]);
                    copied = span.end();
                }
            }
            parcel.extend_from_slice(&chunk.text[copied..]);
            parcel.extend(chunk.tag.to_ne_bytes());
            parcel
        };
        Ok(lists.iter().map(parcel_of).collect())
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Appender>> {
        let is_packed = extension(path) != "kml";
        if !is_packed && self.documents.len() > 1 {
            return Err(Error::new("the input has several documents; name a .kmz file"));
        }
        Ok(Box::new(NewKmz {
            source: self.clone(),
            path: path.into(),
            folder: is_packed.then(TemporaryFolder::new).transpose()?,
            current: None,
            mentioned: FxHashSet::default(),
        }))
    }

    fn has_lines(&self) -> bool {
        true
    }
}

struct NewKmz {
    source: Arc<Kmz>,
    path: PathBuf,
    /// Where the documents wait to be packed, unless the output is the only one of them itself.
    folder: Option<TemporaryFolder>,
    /// The number of the document that is being written, and its file.
    current: Option<(usize, BufWriter<File>)>,
    /// The entries that the new documents mention.
    mentioned: FxHashSet<usize>,
}

impl NewKmz {
    fn path_of(&self, document: usize) -> PathBuf {
        self.folder.as_ref().map_or(self.path.clone(), |folder| folder.join(document.to_string()))
    }

    fn end_document(&mut self) -> Result<()> {
        Ok(self.current.take().map_or(Ok(()), |(_, mut file)| file.flush())?)
    }
}

impl Appender for NewKmz {
    fn append(&mut self, parcel: Parcel) -> Result<()> {
        let Some((text, number)) = parcel.split_last_chunk() else { return Ok(()) };
        let document = usize::from_ne_bytes(*number);
        if self.current.as_ref().is_none_or(|(current, _)| *current != document) {
            self.end_document()?;
            let mut file = BufWriter::new(File::create(self.path_of(document))?);
            if self.source.documents[document].has_bom {
                file.write_all(BOM)?;
            }
            self.current = Some((document, file));
        }
        self.mentioned.extend(self.source.mentioned_in(text, document));
        if let Some((_, file)) = &mut self.current {
            file.write_all(&encode_again(text, self.source.documents[document].encoding)?)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &Share) -> Result<()> {
        self.end_document()?;
        if self.folder.is_none() {
            return Ok(());
        }
        let Kmz { entries, documents, mentioned, file, .. } = &*self.source;
        let mentioned_before = lock(mentioned).clone();
        let mut packing = Vec::new();
        for (entry, member) in entries.members.iter().enumerate() {
            let number = member.number;
            match documents.binary_search_by_key(&entry, |document| document.entry) {
                Ok(document) => {
                    packing.push(Packing::Replaced { number, file: self.path_of(document) })
                }
                Err(_) if mentioned_before.contains(&entry) && !self.mentioned.contains(&entry) => {
                }
                Err(_) => packing.push(Packing::Copied { number }),
            }
        }
        pack(&self.path, Some(&file.path), &packing)
    }
}
