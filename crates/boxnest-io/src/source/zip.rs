//! Reads and writes the entries of zip files: archives, KMZ and workbooks.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use zip::result::ZipError;
use zip::unstable::read::ZipIterable;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::member::{Member, Packing};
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
        let mut members = Vec::new();
        let mut unclaimed = file_size;
        for number in 0..archive.len() {
            let entry = archive.by_index_data(number)?;
            // Entries that overlap, or lie about their size, get no more of the file than there is.
            let packed_size = entry.compressed_size().min(unclaimed);
            unclaimed -= packed_size;
            let name = with_forward_slashes(&entry.name()?, entry.name_raw());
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
        // A folder that is listed twice hides nothing.
        if archive.has_duplicate_names() && count_files(path)? > members.len() {
            return Err(Error::new(
                "has two entries of one name, so one would not be read; unpack it first",
            ));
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

/// Old programs on Windows part folders with backslashes. But in Shift-JIS and GBK that byte is also
/// the second half of some letters. Such a name has one character for each of its bytes.
fn with_forward_slashes(name: &str, bytes: &[u8]) -> String {
    if name.as_bytes() == bytes {
        return name.replace('\\', "/");
    }
    let mut follows_half = false;
    let each = |character: char| {
        let is_in_letter = std::mem::replace(&mut follows_half, !character.is_ascii());
        match character {
            '\\' if is_in_letter => '⧵',
            '\\' => '/',
            other => other,
        }
    };
    name.chars().map(each).collect()
}

/// Counts the entries that are no folders, namesakes too.
fn count_files(path: &Path) -> Result<usize> {
    let mut zip = ZipIterable::try_new(BufReader::new(File::open(path)?), Default::default())?;
    let mut count = 0;
    for entry in zip.files()? {
        let entry = entry?;
        let name = with_forward_slashes(&entry.name()?, entry.name_raw());
        count += usize::from(!name.ends_with('/'));
    }
    Ok(count)
}

/// Writes a zip. `original` is the one whose entries it copies or replaces.
pub fn pack(target: &Path, original: Option<&Path>, entries: &[Packing]) -> Result<()> {
    let mut writer = ZipWriter::new(BufWriter::new(File::create(target)?));
    let mut original = original.map(Zip::open).transpose()?;
    let plain = SimpleFileOptions::default().compression_level(Some(3));
    for entry in entries {
        match (entry, &mut original) {
            (Packing::New { name, file }, _) => add(&mut writer, name.as_bytes(), plain, file)?,
            (Packing::Replaced { number, file }, Some(zip)) => {
                let old = zip.archive.by_index_data(*number)?;
                let date = old.last_modified().filter(|date| date.is_valid());
                let options = date.map_or(plain, |date| plain.last_modified_time(date));
                add(&mut writer, old.name_raw(), options, file)?;
            }
            (Packing::Copied { number }, Some(zip)) => {
                let old = zip.archive.by_index_raw(*number)?;
                // A name in UTF-8 is flagged as that in every entry that is written anew. The copies
                // must be flagged too, or some programs would unpack them into another folder.
                match String::from_utf8(old.name_raw().into()) {
                    Ok(name) => writer.raw_copy_file_rename(old, name)?,
                    Err(_) => writer.raw_copy_file(old)?,
                }
            }
            (_, None) => return Err(ZipError::FileNotFound.into()),
        }
    }
    Ok(writer.finish()?.flush()?)
}

fn add(
    writer: &mut ZipWriter<BufWriter<File>>,
    name: &[u8],
    options: SimpleFileOptions,
    path: &Path,
) -> Result<()> {
    let mut file = File::open(path)?;
    let is_large = file.metadata()?.len() >= u64::from(u32::MAX) / 2;
    writer.start_file_with_options(options.large_file(is_large).name(name))?;
    io::copy(&mut file, writer)?;
    Ok(())
}
