//! What the formats say of files on disk: their names, their sidecars and their layers.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::interface::{Format, Probe, Sidecar};
use super::{FORMATS, foreign, has_extension, yolo};
use crate::model::{Error, Result};
use crate::source::{Entry, Purpose, Zip, extension, is_named_zip, is_picture};
use crate::value::Request;

const ZIP_MAGIC: &[u8] = b"PK";

/// Whether a name with this extension promises some format. `txt` promises none.
pub fn is_formats_extension(ending: &str) -> bool {
    let file = PathBuf::from(format!("file.{ending}"));
    let is_sidecar =
        |format: &Format| (format.purpose)(&Entry::new(file.clone(), 0)) == Some(Purpose::Sidecar);
    let is_known = has_extension(ending, None)
        || foreign::has_extension(ending)
        || is_picture(ending)
        || is_named_zip(&file)
        || FORMATS.iter().any(is_sidecar);
    is_known && ending != "txt"
}

fn named(name: &str) -> impl Iterator<Item = &'static Format> {
    FORMATS.iter().filter(move |format| format.name == name)
}

/// Refuses an output whose name would make other programs take it for another format than `format`.
pub fn refuse_unfit_name(format: &str, input: &Path, output: &Path) -> Result<()> {
    let Some(own) = named(format).last() else { return Ok(()) };
    let ending = extension(output);
    let fits = match own.written_only_as {
        [] if own.is_binary && ending == "txt" => false,
        [] => {
            has_extension(&ending, Some(format))
                || ending == extension(input)
                || !is_formats_extension(&ending)
        }
        only => only.contains(&&*ending),
    };
    if fits {
        return Ok(());
    }
    let wanted = own.written_only_as.iter().chain(own.extensions).next().unwrap_or(&"txt");
    Err(Error::new(format!(
        "the records of this {format} file are written as .{wanted}, and boxnest does not convert \
         them to other formats; name a .{wanted} file"
    )))
}

/// The extension for a new file of `format`: that of the input, if the format is written under it.
pub fn extension_for(format: &str, is_lines: bool, input: &Path) -> String {
    let own = extension(input);
    if !own.is_empty() && own != "zip" && refuse_unfit_name(format, input, input).is_ok() {
        return own;
    }
    let Some(format) = named(format).last() else { return own };
    let of_lines = format.extensions.iter().filter(|ending| is_lines && ending.ends_with("jsonl"));
    let mut endings = format.written_only_as.iter().chain(of_lines).chain(format.extensions);
    endings.next().map_or(own, |ending| (*ending).to_owned())
}

/// The path that a file of `format` gets in a new archive. `own` is the one that it has now.
pub fn name_in_archive(format: &str, own: Option<&Path>, archive: &Path) -> Result<PathBuf> {
    let ending = extension(archive);
    let is_for_it = |format: &&Format| format.archive.is_some_and(|(its, _)| its == ending);
    match FORMATS.iter().find(is_for_it) {
        Some(owner) if owner.name != format => Err(Error::new(format!(
            "a .{ending} holds only {}, and boxnest does not convert {format} to that; name a .zip",
            owner.name
        ))),
        Some(Format { archive: Some((_, name)), .. }) => Ok(name.into()),
        _ => {
            let ending = named(format).last().and_then(|format| format.extensions.first());
            let plain = || Path::new("records").with_extension(ending.unwrap_or(&"txt"));
            Ok(own.map_or_else(plain, PathBuf::from))
        }
    }
}

/// Whether a file of this format is of no use without the files beside it.
pub fn needs_sidecars(format: &str) -> bool {
    named(format).any(|format| format.written_only_as == format.extensions)
}

/// The files that belong to one of this name.
pub fn sidecars(path: &Path) -> Vec<Sidecar> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let its_formats = FORMATS.iter().filter(|format| format.extensions.contains(&&*ending));
    its_formats.flat_map(|format| (format.sidecars)(path)).collect()
}

/// The other files that may be read when this one is.
pub fn files_read_with(path: &Path) -> Vec<PathBuf> {
    let of_its_format = binary_format_of(path).map(|format| (format.sidecars)(path));
    let sidecars = of_its_format.into_iter().flatten().map(|sidecar| sidecar.path);
    sidecars.chain(yolo::descriptions_of(path)).collect()
}

/// The entries of an archive, or the layers of a file. One that cannot be read has none.
pub fn contents(path: &Path) -> BTreeSet<String> {
    if head_of(path).is_some_and(|head| head.starts_with(ZIP_MAGIC)) {
        let members = Zip::open(path).map(|zip| zip.members).unwrap_or_default();
        return members.into_iter().map(|member| member.name).collect();
    }
    let layers = binary_format_of(path).and_then(|format| (format.layers)(path).ok());
    layers.into_iter().flatten().collect()
}

fn binary_format_of(path: &Path) -> Option<&'static Format> {
    let head = head_of(path)?;
    let ending = extension(path);
    let request = Request::default();
    let probe = Probe::new(&head, &ending, &request);
    FORMATS.iter().find(|format| format.is_binary && (format.claims)(&probe))
}

/// `None` unless it is a regular file, since reading a pipe would take its bytes away.
fn head_of(path: &Path) -> Option<Vec<u8>> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut head = Vec::new();
    file.take(16).read_to_end(&mut head).ok()?;
    Some(head)
}
