//! The pages of one column of a row group.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::{Arc, Mutex};

use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::page_index::offset_index::PageLocation;
use parquet::file::serialized_reader::SerializedPageReader;

use super::shared::SharedFile;
use crate::format::binary::damaged;
use crate::model::{Error, Result, lock};

const RECENT_BYTES: usize = 48 << 20;

/// What is known of a column's pages beforehand.
#[derive(Clone, Copy, Default)]
pub struct Foreknown<'a> {
    /// Where each lies. With this, rows of lists can be skipped without being unpacked.
    pub places: Option<&'a Vec<PageLocation>>,
    pub recent: Option<&'a Arc<RecentPages>>,
}

/// Where a column starts in the file, and a page's number in it.
type PageKey = (u64, usize);

/// The pages that were last unpacked. A page of lists is read to be checked and again to be copied, and
/// unpacking it is much of either.
#[derive(Default)]
pub struct RecentPages(Mutex<VecDeque<(PageKey, Page)>>);

impl RecentPages {
    /// There are few pages, unless they are so small that unpacking them again is quick.
    const MOST: usize = 256;

    fn get(&self, key: PageKey) -> Option<Page> {
        lock(&self.0).iter().find(|(known, _)| *known == key).map(|(_, page)| page.clone())
    }

    fn add(&self, key: PageKey, page: Page) {
        let mut pages = lock(&self.0);
        pages.push_back((key, page));
        let mut bytes: usize = pages.iter().map(|(_, page)| page.buffer().len()).sum();
        while bytes > RECENT_BYTES || pages.len() > Self::MOST {
            bytes -= pages.pop_front().map_or(bytes, |(_, page)| page.buffer().len());
        }
    }
}

pub struct Pages {
    reader: SerializedPageReader<SharedFile>,
    recent: Option<Arc<RecentPages>>,
    next: PageKey,
}

impl Pages {
    pub fn open(
        file: &Arc<File>,
        group: &RowGroupMetaData,
        column: usize,
        foreknown: Foreknown,
    ) -> Result<Self> {
        let chunk = group.column(column);
        let (start, len) = chunk.byte_range();
        if start.saturating_add(len) > file.metadata()?.len() {
            return Err(damaged("a column lies beyond its end"));
        }
        if cfg!(target_family = "wasm") && matches!(chunk.compression(), Compression::BROTLI(_)) {
            return Err(Error::new("is compressed with Brotli, which needs the boxnest command"));
        }
        let file = Arc::new(SharedFile(file.clone()));
        let rows = group.num_rows() as usize;
        let reader = SerializedPageReader::new(file, chunk, rows, foreknown.places.cloned())?;
        Ok(Self { reader, recent: foreknown.recent.cloned(), next: (start, 0) })
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        let key = self.next;
        if let Some(page) = self.recent.as_ref().and_then(|recent| recent.get(key)) {
            return self.skip_next_page().map(|()| Some(page));
        }
        self.next.1 += 1;
        let page = self.reader.get_next_page()?;
        match (&page, &self.recent) {
            // Its entries would be allocated before they are read.
            (Some(Page::DictionaryPage { buf, num_values, .. }), _)
                if *num_values as usize > buf.len() + 8 =>
            {
                return Err(ParquetError::General("a dictionary is shorter than it claims".into()));
            }
            // A dictionary is never skipped, since the reader would then give it later.
            (Some(page), Some(recent)) if page.is_data_page() => recent.add(key, page.clone()),
            _ => {}
        }
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        self.reader.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.next.1 += 1;
        self.reader.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool, ParquetError> {
        self.reader.at_record_boundary()
    }
}

impl Iterator for Pages {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
