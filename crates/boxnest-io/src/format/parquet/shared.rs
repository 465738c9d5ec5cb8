//! A file that the readers of several columns take turns at.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

/// The library's own reader duplicates the file's descriptor for each read, which WASI cannot do.
pub struct SharedFile(pub Arc<File>);

impl SharedFile {
    fn at(&self, start: u64) -> Result<Arc<File>> {
        let mut file = self.0.clone();
        file.seek(SeekFrom::Start(start))?;
        Ok(file)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.0.metadata().map_or(0, |file| file.len())
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Arc<File>>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        self.at(start).map(BufReader::new)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a part lies beyond the end of the file".into()));
        }
        // Unlike `read_exact`, this need not have the memory zeroed first.
        let mut bytes = Vec::with_capacity(length);
        if self.at(start)?.take(length as u64).read_to_end(&mut bytes)? < length {
            return Err(ParquetError::EOF("the file shrank while it was read".into()));
        }
        Ok(bytes.into())
    }
}
