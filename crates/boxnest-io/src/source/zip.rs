//! Reads and writes the entries of zip files: archives, KMZ and workbooks.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use zip::result::ZipError;
use zip::unstable::read::ZipIterable;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::member::Member;
use crate::model::{Error, Result, limits};
use crate::value::count_of;

impl From<ZipError> for Error {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            ZipError::InvalidArchive(_) => {
                Self::new(format!("the zip is damaged or cut short ({error}); get a whole copy"))
            }
            _ => Self::new(format!("the zip cannot be read ({error}); unpack it first")),
        }
    }
}

pub struct Zip {
    archive: ZipArchive<BufReader<File>>,
    /// The files, without the folders.
    pub members: Vec<Member>,
}

impl Zip {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let file_size = file.get_ref().metadata()?.len();
        // The entries are counted before any is held in memory.
        if ZipIterable::try_new(&mut file, Default::default())?.len() > limits::ZIP_ENTRIES {
            let limit = count_of(limits::ZIP_ENTRIES as u64, "");
            return Err(Error::new(format!(
                "has more than the limit of {limit} entries; unpack it first"
            )));
        }
        let archive = ZipArchive::new(file)?;
        if archive.has_duplicate_names() {
            return Err(Error::new(
                "has two entries of one name, so one would not be read; unpack it first",
            ));
        }
        let mut members = Vec::new();
        let mut unclaimed = file_size;
        for number in 0..archive.len() {
            let entry = archive.by_index_data(number)?;
            // Entries that overlap, or lie about their size, get no more of the file than there is.
            let packed_size = entry.compressed_size().min(unclaimed);
            unclaimed -= packed_size;
            let name = entry.name()?.replace('\\', "/");
            if !name.ends_with('/') {
                let is_link = entry.is_symlink();
                members.push(Member {
                    number,
                    name,
                    size: entry.size(),
                    packed_size,
                    is_link,
                    has_password: entry.encrypted(),
                });
            }
        }
        Ok(Self { archive, members })
    }

    /// Copies the first `len` bytes of a member.
    pub fn copy_start(&mut self, member: &Member, len: u64, to: &mut impl Write) -> Result<u64> {
        if member.has_password {
            return Err(Error::new("has a password; unpack it first"));
        }
        Ok(io::copy(&mut self.archive.by_index(member.number)?.take(len), to)?)
    }
}

/// Writes a zip of `files`, each under its name, and after them the entries of another zip that have these numbers.
pub fn pack(
    target: &Path,
    files: &[(String, PathBuf)],
    copied: Option<(&Path, &[usize])>,
) -> Result<()> {
    let mut writer = ZipWriter::new(BufWriter::new(File::create(target)?));
    for (name, path) in files {
        let mut file = File::open(path)?;
        let is_large = file.metadata()?.len() >= u64::from(u32::MAX) / 2;
        writer.start_file(
            name,
            SimpleFileOptions::default().compression_level(Some(3)).large_file(is_large),
        )?;
        io::copy(&mut file, &mut writer)?;
    }
    if let Some((path, numbers)) = copied {
        let mut old = Zip::open(path)?.archive;
        for &number in numbers {
            writer.raw_copy_file(old.by_index_raw(number)?)?;
        }
    }
    Ok(writer.finish()?.flush()?)
}
