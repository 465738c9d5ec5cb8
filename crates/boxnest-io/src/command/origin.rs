//! Finds out what a command that rewrites its input has been given.

use std::path::Path;

use crate::format;
use crate::model::Result;
use crate::run::Job;
use crate::sink::{Origin, OriginArchive};
use crate::source::ArchivePath;

/// An archive is unpacked here, to see whether it has one file of boxes or several.
pub fn origin_of(path: &Path, job: &Job) -> Result<Origin> {
    let Some(packed) = ArchivePath::of(path) else {
        return Ok(Origin { name: path.into(), path: path.into(), archive: None });
    };
    let mut contents = job.unpack(job.list(&[path.into()])?)?;
    if let Some(error) = contents.errors.into_iter().next() {
        return Err(error);
    }
    contents.files.retain(|file| file.is_in_folder());
    let with_boxes =
        contents.files.iter().filter(|file| format::may_have_boxes(file, &job.request));
    let is_whole = packed.within == Path::new("");
    let archive = OriginArchive {
        path: packed.archive.into(),
        members: if is_whole { contents.members } else { Vec::new() },
        files: with_boxes.take(2).map(|file| file.name().into()).collect(),
        has_companions: !contents.companions.is_empty(),
    };
    let on_disk = job.archives.root(packed.archive)?.join(packed.within).components().collect();
    Ok(Origin { name: path.into(), path: on_disk, archive: Some(archive) })
}
