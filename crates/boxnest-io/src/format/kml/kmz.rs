//! A KMZ is a zip whose first `.kml` is the document. Its other entries are icons, images and models.

use std::path::Path;

use crate::format::xml::declared_encoding;
use crate::model::{Editor, Error, Packer, Reader, Result, Rewriting, Unchecked};
use crate::source::{Input, Stored, TemporaryFolder, Zip, extension, pack, refuse_bomb, unpack};
use crate::value::Request;

/// How to write a document back, as it is or as a KMZ.
#[derive(Default)]
pub struct Packing {
    source: Option<Source>,
}

/// The KMZ that a document came from.
struct Source {
    file: Stored,
    document_name: String,
    /// The numbers of its other entries.
    others: Vec<usize>,
    _unpacked: TemporaryFolder,
}

pub fn open(input: Input, request: &Request) -> Result<Reader> {
    let file = input.store()?;
    let mut zip = Zip::open(&file.path)?;
    let mut members = std::mem::take(&mut zip.members);
    let is_document =
        |name: &str| extension(Path::new(name)) == "kml" && !name.starts_with("__MACOSX/");
    let first = members.iter().position(|member| is_document(&member.name));
    let document = members.remove(
        first.ok_or_else(|| Error::new("has no .kml in it, so it is no KMZ; get a whole copy"))?,
    );
    refuse_bomb([&document].into_iter())?;
    let folder = TemporaryFolder::new()?;
    let path = folder.join("doc.kml");
    unpack(&mut zip, &document, &path, &request.watch)?;

    let input = Input::open(&path, &request.watch)?;
    let declared = request.read.encoding.or_else(|| declared_encoding(&input.window));
    let input = input.into_text(declared)?;
    let encoding = input.encoding_to_write();
    if input.ended && input.window.is_empty() {
        return Err(Error::new("its document is empty; get a whole copy"));
    }
    let mut reader = super::open(input, request)?;
    reader.info.encoding = encoding;
    if members.iter().any(|member| is_document(&member.name)) {
        reader.info.unchecked.insert(Unchecked::OtherBoxes);
    }
    let others = members.iter().map(|member| member.number).collect();
    let source = Source { file, document_name: document.name, others, _unpacked: folder };
    reader.info.rewriting = Rewriting::Text(Box::new(Packing { source: Some(source) }));
    Ok(reader)
}

impl Editor for Packing {
    fn packer(&self, extension: &str) -> Option<&dyn Packer> {
        let is_packed = extension == "kmz" || (self.source.is_some() && extension != "kml");
        is_packed.then_some(self)
    }
}

impl Packer for Packing {
    fn pack(&self, text: &Path, target: &Path) -> Result<()> {
        let name = self.source.as_ref().map_or("doc.kml", |source| &source.document_name);
        let others = self.source.as_ref().map(|source| (&*source.file.path, &source.others[..]));
        pack(target, &[(name.into(), text.into())], others)
    }
}
