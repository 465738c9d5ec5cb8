//! A zip archive, as the folder that it holds. What is to be read is unpacked into a temporary folder.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::gitignore::Gitignore;

use super::folder::{Contents, Entry, Packed, Purpose, is_hidden_name};
use super::member::{Member, refuse_bomb};
use super::temporary::TemporaryFolder;
use super::zip::Zip;
use crate::model::{Error, InFile, Result, Watch, lock, message};

/// As much of a file of an unknown kind as shows whether it is worth unpacking.
const HEAD_BYTES: u64 = 1024;

/// GDAL's `.shz` is a zip of one Shapefile.
pub fn is_named_zip(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("zip") || ending.eq_ignore_ascii_case("shz")
}

/// An archive, or a file or folder within one, as in `parcels.zip/north/parcels.shp`.
pub struct ArchivePath<'a> {
    pub archive: &'a Path,
    pub within: &'a Path,
}

impl<'a> ArchivePath<'a> {
    pub fn of(path: &'a Path) -> Option<Self> {
        let archive = path.ancestors().find(|above| is_named_zip(above) && above.is_file())?;
        Some(Self { archive, within: path.strip_prefix(archive).ok()? })
    }

    /// What to call a file of the archive. Within a zip, slashes lean forward on every system.
    fn name_of(&self, inner: &Path) -> PathBuf {
        let mut name = self.archive.as_os_str().to_owned();
        for part in inner {
            name.push("/");
            name.push(part);
        }
        name.into()
    }
}

/// False for a pipe.
pub fn can_be_read_again(path: &Path) -> bool {
    path.is_file() || path.is_dir() || ArchivePath::of(path).is_some()
}

/// The archives of one run. Nothing is unpacked twice, and all of it goes when this is dropped.
#[derive(Debug, Default)]
pub struct Archives(Mutex<HashMap<PathBuf, Unpacked>>);

#[derive(Debug)]
struct Unpacked {
    /// The folder that stands for the archive. It has the archive's name.
    root: PathBuf,
    /// The numbers of the entries that are in it.
    done: HashSet<usize>,
    _folder: TemporaryFolder,
}

/// What to make of an archive's files.
pub struct Wanted<'a> {
    pub excluded: &'a Gitignore,
    pub purpose: &'a dyn Fn(&Entry) -> Purpose,
    pub watch: &'a Watch,
}

impl Archives {
    /// The folder that stands for an archive.
    pub fn root(&self, archive: &Path) -> Result<PathBuf> {
        self.with(archive, |unpacked| Ok(unpacked.root.clone()))
    }

    fn with<T>(&self, archive: &Path, work: impl FnOnce(&mut Unpacked) -> Result<T>) -> Result<T> {
        let key = archive.canonicalize()?;
        let mut all = lock(&self.0);
        let mut unpacked = all.remove(&key).map_or_else(|| Unpacked::new(archive), Ok)?;
        let result = work(&mut unpacked);
        all.insert(key, unpacked);
        result
    }

    /// Lists the files at a path in an archive, and unpacks those that will be read. `found_as` is the
    /// archive's own path within a folder that the user named, if that is how it was found.
    pub fn list(
        &self,
        path: &ArchivePath,
        found_as: Option<&Path>,
        wanted: &Wanted,
    ) -> Result<Contents> {
        let list = |unpacked: &mut Unpacked| {
            let mut zip = Zip::open(path.archive)?;
            let members = std::mem::take(&mut zip.members);
            let root = unpacked.root.clone();
            let mut listing = Listing {
                zip,
                path,
                root,
                found_as,
                wanted,
                contents: Contents::default(),
                needed: Vec::new(),
            };
            for member in members {
                wanted.watch.fail_if_cancelled()?;
                listing.add(member);
            }
            listing.finish(unpacked)
        };
        self.with(path.archive, list).in_file(path.archive)
    }
}

impl Unpacked {
    fn new(archive: &Path) -> Result<Self> {
        let folder = TemporaryFolder::new()?;
        let root = folder.join(archive.file_name().unwrap_or_default());
        fs::create_dir(&root)?;
        Ok(Self { root, done: HashSet::new(), _folder: folder })
    }
}

struct Listing<'a> {
    zip: Zip,
    path: &'a ArchivePath<'a>,
    root: PathBuf,
    found_as: Option<&'a Path>,
    wanted: &'a Wanted<'a>,
    contents: Contents,
    /// The members to unpack, each with its place on disk.
    needed: Vec<(Member, PathBuf)>,
}

impl Listing<'_> {
    fn add(&mut self, member: Member) {
        let Some(inner) = member.path() else {
            return self.refuse(&member, Error::new("its name leads out of the archive, so it was not unpacked; pack the files anew"));
        };
        let below = inner.strip_prefix(self.path.within).ok();
        if let Some(below) = below.filter(|below| !self.is_excluded(below)) {
            self.contents.members.push((member.number, below.into()));
        }
        if inner.parent().is_some_and(|folders| folders.iter().any(is_hidden_name)) {
            return;
        }
        let mut entry =
            Entry::new(self.root.join(&inner), below.unwrap_or(&inner).components().count());
        entry.packed = Some(Packed {
            name: self.path.name_of(&inner),
            found_as: self.found_as.map(PathBuf::from),
        });
        entry.purpose = (self.wanted.purpose)(&entry);
        let Some(below) = below else { return self.add_neighbour(member, entry) };
        if !entry.is_in_folder() {
            entry.purpose = Purpose::MayHoldBoxes;
        } else if self.is_excluded(below) {
            entry.purpose = Purpose::Excluded;
        }
        if entry.purpose == Purpose::Unknown && !self.may_be_json_or_markup(&member) {
            entry.purpose = Purpose::Other;
        }
        if member.is_link && entry.purpose != Purpose::Excluded {
            let why = message!(
                "is a link, which is not followed; pack the file itself, or leave it out with `--exclude GLOB`"
            );
            return self.refuse(&member, Error::new(why));
        } else if is_named_zip(&inner) && entry.purpose != Purpose::Excluded {
            let why = message!(
                "is an archive within an archive, which is not read; unpack the outer one, or leave it out with `--exclude GLOB`"
            );
            return self.refuse(&member, Error::new(why));
        }
        if !matches!(entry.purpose, Purpose::Other | Purpose::Excluded) {
            self.needed.push((member, entry.path.clone()));
        }
        self.contents.add_entry(entry);
    }

    /// A file outside the part that the user named may yet be needed to read that part.
    fn add_neighbour(&mut self, member: Member, entry: Entry) {
        let named = self.root.join(self.path.within).with_extension("");
        let is_its_sidecar = entry.purpose == Purpose::Sidecar
            && entry.path.to_string_lossy().starts_with(&*named.to_string_lossy());
        if !member.is_link && (is_its_sidecar || entry.purpose == Purpose::Companion) {
            self.needed.push((member, entry.path));
        }
    }

    fn is_excluded(&self, below: &Path) -> bool {
        let path = self.found_as.unwrap_or(Path::new("")).join(below);
        self.wanted.excluded.matched_path_or_any_parents(path, false).is_ignore()
    }

    /// A member that cannot be read is kept, so that unpacking it gives the error.
    fn may_be_json_or_markup(&mut self, member: &Member) -> bool {
        let mut head = Vec::new();
        let read = self.zip.copy_start(member, HEAD_BYTES, &mut head);
        // Byte order marks, white space, and the zeros of UTF-16 may come first.
        let first = head.iter().find(|byte| !b"\xef\xbb\xbf\xff\xfe\0 \t\r\n\x1e".contains(byte));
        read.is_err() || first.is_some_and(|first| b"{[<\x1f".contains(first))
    }

    fn refuse(&mut self, member: &Member, why: Error) {
        self.contents.errors.push(why.within(format_args!(
            "{}/{}",
            self.path.archive.display(),
            member.name
        )));
    }

    fn finish(mut self, unpacked: &mut Unpacked) -> Result<Contents> {
        refuse_bomb(self.needed.iter().map(|(member, _)| member))?;
        let mut failed = HashSet::new();
        for (member, place) in std::mem::take(&mut self.needed) {
            if unpacked.done.contains(&member.number) {
                continue;
            }
            match unpack(&mut self.zip, &member, &place, self.wanted.watch) {
                Ok(()) => drop(unpacked.done.insert(member.number)),
                Err(why) => {
                    self.wanted.watch.fail_if_cancelled()?;
                    self.refuse(&member, why);
                    failed.insert(place);
                }
            }
        }
        let mut contents = self.contents;
        contents.files.retain(|file| !failed.contains(&file.path));
        contents.files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let is_missing = contents.members.is_empty()
            && contents.files.is_empty()
            && contents.errors.is_empty()
            && contents.passed_over.total() == 0;
        if is_missing && self.path.within != Path::new("") {
            return Err(Error::new(format!(
                "has nothing called {}; check the path",
                self.path.within.display()
            )));
        }
        Ok(contents)
    }
}

/// Writes a member to a new file. Whatever the member really holds, no more is written than the zip declares.
pub fn unpack(zip: &mut Zip, member: &Member, place: &Path, watch: &Watch) -> Result<()> {
    place.parent().map(fs::create_dir_all).transpose()?;
    let file = File::create_new(place).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            Error::new("another entry has the same path; pack the files anew")
        }
        _ => error.into(),
    })?;
    let mut writer = io::BufWriter::with_capacity(1 << 16, Watched { file, watch });
    let copied = zip.copy_start(member, member.size.saturating_add(1), &mut writer);
    let result = match copied {
        Ok(len) if len == member.size => Ok(writer.flush()?),
        Ok(_) => Err(Error::new("has another size than the zip declares; get a whole copy")),
        Err(error) => Err(error),
    };
    drop(writer);
    result.inspect_err(|_| drop(fs::remove_file(place)))
}

/// A file that takes no more once the run is cancelled.
struct Watched<'a> {
    file: File,
    watch: &'a Watch,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch.fail_if_cancelled().map_err(io::Error::other)?;
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
