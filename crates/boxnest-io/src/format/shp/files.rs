//! Walks the three files of a Shapefile in step, and gives each record's bytes as they are.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::code_page::CodePage;

use crate::format::binary::damaged;
use crate::model::{Error, InFile, Result, Span, limits};

pub const MAGIC: [u8; 4] = 9994_u32.to_be_bytes();
pub const HEADER_LEN: usize = 100;

pub struct Files {
    pub header: Vec<u8>,
    pub table: Option<DbaseTable>,
    /// Is set once any have been passed over.
    pub has_deleted_rows: Arc<AtomicBool>,
    shapes: BufReader<File>,
    /// An edited file has gaps and records out of order, so the index leads if there is one.
    index: Option<BufReader<File>>,
    at: u64,
    len: u64,
}

/// The `.dbf` file.
pub struct DbaseTable {
    pub header: Vec<u8>,
    rows: BufReader<File>,
    row_len: usize,
    left: u32,
}

/// The file beside `path` with this extension, in either letter case.
pub fn sidecar(path: &Path, extension: &str) -> Option<PathBuf> {
    [extension, &extension.to_uppercase()]
        .map(|ending| path.with_extension(ending))
        .into_iter()
        .find(|path| path.is_file())
}

/// Appends `len` bytes, which are not allocated before they are found.
fn read(file: &mut BufReader<File>, len: usize, bytes: &mut Vec<u8>) -> Result<Span> {
    let start = bytes.len();
    while bytes.len() < start + len {
        let buffer = file.fill_buf()?;
        let taken = buffer.len().min(start + len - bytes.len());
        if taken == 0 {
            return Err(damaged("it or a sidecar file ends too early"));
        }
        bytes.extend_from_slice(&buffer[..taken]);
        file.consume(taken);
    }
    Ok((start..start + len).into())
}

fn open(path: &Path, header_len: usize) -> Result<(BufReader<File>, Vec<u8>)> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut header = Vec::new();
    read(&mut file, header_len, &mut header)?;
    Ok((file, header))
}

/// Two counts of 16-bit words, as bytes.
fn lengths(file: &mut impl Read) -> Result<[u64; 2]> {
    let mut words = [[0; 4]; 2];
    file.read_exact(words.as_flattened_mut())?;
    Ok(words.map(|words| 2 * u64::from(u32::from_be_bytes(words))))
}

impl Files {
    /// The shapes are in `path`, and the sidecars beside `name`.
    pub fn open(path: &Path, name: &Path) -> Result<Self> {
        let (shapes, header) = open(path, HEADER_LEN)?;
        let [_, len] = lengths(&mut &header[20..])?;
        if !header.starts_with(&MAGIC) || shapes.get_ref().metadata()?.len() < len {
            return Err(damaged("its header does not fit it"));
        }
        let index =
            sidecar(name, "shx").map(|path| open(&path, HEADER_LEN).in_file(&path)).transpose()?;
        if let Some((index, header)) = &index
            && index.get_ref().metadata()?.len() < lengths(&mut &header[20..])?[1]
        {
            return Err(damaged("its .shx file ends too early"));
        }
        let table =
            sidecar(name, "dbf").map(|path| DbaseTable::open(&path).in_file(&path)).transpose()?;
        Ok(Self {
            header,
            table,
            has_deleted_rows: Arc::default(),
            shapes,
            index: index.map(|(index, _)| index),
            at: HEADER_LEN as u64,
            len,
        })
    }

    /// Appends the next shape and its row, and says where they are. Rows that are marked as deleted
    /// are passed over, as GIS programs do.
    pub fn next(&mut self, bytes: &mut Vec<u8>) -> Result<Option<[Span; 2]>> {
        loop {
            match self.next_stored(bytes)? {
                Some([shape, row]) if row.of(bytes).starts_with(b"*") => {
                    self.has_deleted_rows.store(true, Ordering::Relaxed);
                    bytes.truncate(shape.start())
                }
                parts => return Ok(parts),
            }
        }
    }

    fn next_stored(&mut self, bytes: &mut Vec<u8>) -> Result<Option<[Span; 2]>> {
        let start = match &mut self.index {
            Some(index) => (!index.fill_buf()?.is_empty())
                .then(|| lengths(index))
                .transpose()?
                .map(|[start, _]| start),
            None => Some(self.at).filter(|&at| at < self.len),
        };
        if self.table.as_ref().is_some_and(|table| (table.left > 0) != start.is_some()) {
            return Err(damaged("its .dbf file does not have one row for each shape"));
        }
        if start.is_none() && self.shapes.get_ref().metadata()?.len() < self.len {
            return Err(damaged("it shrank while it was read"));
        }
        let Some(start) = start else { return Ok(None) };
        self.shapes.seek_relative(start as i64 - self.at as i64)?;
        let [_, len] = lengths(&mut self.shapes)?;
        if len > limits::RECORD_BYTES as u64 {
            return Err(Error::too_large());
        }
        self.at = start + 8 + len;
        let shape = read(&mut self.shapes, len as usize, bytes)?;
        let Some(table) = &mut self.table else { return Ok(Some([shape, Span::default()])) };
        table.left -= 1;
        Ok(Some([shape, read(&mut table.rows, table.row_len, bytes)?]))
    }
}

impl DbaseTable {
    fn open(path: &Path) -> Result<Self> {
        let (mut rows, mut header) = open(path, 32)?;
        let number = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
        let left = (number(4) | number(6) << 16) as u32;
        let header_len = number(8);
        let row_len = number(10);
        read(&mut rows, header_len.saturating_sub(32), &mut header)?;
        Ok(Self { header, rows, row_len, left })
    }

    /// Each field's name, and its place in a row, which starts with a flag.
    pub fn fields(&self, encoding: CodePage) -> impl Iterator<Item = (String, Span)> {
        let fields =
            self.header[32..].as_chunks::<32>().0.iter().take_while(|field| field[0] != b'\r');
        fields.scan(1, move |end, field| {
            let name = field[..11].split(|&byte| byte == 0).next().unwrap_or_default();
            let start = std::mem::replace(end, *end + usize::from(field[16]));
            Some((encoding.decode(name).trim().to_owned(), (start..*end).into()))
        })
    }

    /// What the header's language byte says.
    pub fn code_page(&self) -> CodePage {
        CodePage::of_language(self.header[29])
    }

    /// Whether some field has its texts in a file of their own.
    pub fn has_memos(&self) -> bool {
        let fields = self.header[32..].as_chunks::<32>().0.iter();
        fields.take_while(|field| field[0] != b'\r').any(|field| field[11] == b'M')
    }
}
