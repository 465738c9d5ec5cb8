//! Copies the selected shapes and rows as they are, under headers that fit them.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use shapefile::record::EsriShape;
use shapefile::{NO_DATA, Shape as Esri};

use super::code_page::CodePage;
use super::files::{DbaseTable, Files, HEADER_LEN};
use super::sidecars::{self, Likeness, beside};
use super::stamps::StampedTable;
use crate::format::parcel::{Unpacker, parcels_of, put_bytes};
use crate::model::{
    Appender, Changes, Chunk, Error, Parcel, Records, Result, Rewriter, Share, Stamp,
};
use crate::source::Stored;
use crate::value::Request;

/// The bytes before each shape, and of each entry of the `.shx`.
const RECORD_HEADER_LEN: usize = 8;

struct Shapefile {
    _file: Stored,
    /// The path that its sidecars lie beside.
    name: PathBuf,
    header: Vec<u8>,
    /// The header of the new table, if there is to be one.
    table_header: Option<Vec<u8>>,
    stamped: Option<StampedTable>,
    has_memos: bool,
    has_deleted_rows: Arc<AtomicBool>,
}

pub fn rewriter(
    file: Stored,
    name: PathBuf,
    files: &Files,
    encoding: CodePage,
    request: &Request,
) -> Result<Box<dyn Rewriter>> {
    let table = files.table.as_ref();
    let stamp = || StampedTable::new(table, request.needs.longest_outer_id, encoding);
    let stamped = request.needs.mark.then(stamp).transpose()?;
    let table_header = stamped.as_ref().map(|new| &new.header).or(table.map(|old| &old.header));
    Ok(Box::new(Arc::new(Shapefile {
        _file: file,
        name,
        header: files.header.clone(),
        table_header: table_header.cloned(),
        stamped,
        has_memos: table.is_some_and(DbaseTable::has_memos),
        has_deleted_rows: files.has_deleted_rows.clone(),
    })))
}

fn create(path: &Path, header: &[u8]) -> Result<BufWriter<File>> {
    let mut file = BufWriter::with_capacity(1 << 16, File::create(path)?);
    file.write_all(header)?;
    Ok(file)
}

fn finish(mut file: BufWriter<File>, header: &[u8]) -> Result<()> {
    file.rewind()?;
    file.write_all(header)?;
    Ok(file.flush()?)
}

fn words(bytes: usize) -> [u8; 4] {
    ((bytes / 2) as u32).to_be_bytes()
}

/// A parcel has the bytes of each shape, and after them those of its row.
impl Rewriter for Arc<Shapefile> {
    fn parcels(
        &self,
        chunk: &Chunk,
        _: &Records,
        lists: &[Vec<u32>],
        _: &[Changes],
        stamps: &[Stamp],
    ) -> Result<Vec<Parcel>> {
        let (items, _) = chunk.items.as_chunks::<2>();
        parcels_of(lists, |index, parcel| {
            let [shape, row] = items[index].map(|part| part.of(&chunk.text));
            put_bytes(parcel, shape);
            match self.stamped.as_ref().zip(stamps.get(index)) {
                Some((table, stamp)) => put_bytes(parcel, &table.row(row, stamp)?),
                None => put_bytes(parcel, row),
            }
            Ok(())
        })
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Appender>> {
        let create_table = |header: &Vec<u8>| create(&beside(path, "dbf"), header);
        Ok(Box::new(NewShapefile {
            source: self.clone(),
            path: path.into(),
            shapes: create(path, &self.header)?,
            index: create(&beside(path, "shx"), &self.header)?,
            rows: self.table_header.as_ref().map(create_table).transpose()?,
            count: 0,
            len: HEADER_LEN,
            ranges: [None; 2],
        }))
    }
}

struct NewShapefile {
    source: Arc<Shapefile>,
    path: PathBuf,
    shapes: BufWriter<File>,
    index: BufWriter<File>,
    rows: Option<BufWriter<File>>,
    count: u32,
    /// The bytes of the `.shp` so far.
    len: usize,
    /// Those of z and of m.
    ranges: [Option<[f64; 2]>; 2],
}

impl Appender for NewShapefile {
    fn append(&mut self, parcel: Parcel) -> Result<()> {
        let has_z_or_m = self.source.header[32] > 8;
        let mut parcel = Unpacker(&parcel);
        while !parcel.is_empty() {
            let shape = parcel.bytes()?;
            let row = parcel.bytes()?;
            self.count += 1;
            self.index.write_all([words(self.len), words(shape.len())].as_flattened())?;
            self.shapes.write_all([self.count.to_be_bytes(), words(shape.len())].as_flattened())?;
            self.shapes.write_all(shape)?;
            self.len += RECORD_HEADER_LEN + shape.len();
            if let Some(rows) = &mut self.rows {
                rows.write_all(row)?;
            }
            if has_z_or_m {
                widen(&mut self.ranges, shape);
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, share: &Share) -> Result<()> {
        let source = &self.source;
        if source.has_memos && !share.is_all() {
            return Err(Error::new(
                "the table has memo fields, whose file would keep the texts of the rows that go; \
                 convert it with ogr2ogr out.gpkg FILE",
            ));
        }
        let mut header = source.header.clone();
        let ranges = self.ranges.into_iter().flat_map(Option::unwrap_or_default);
        let bounds = share.extent.unwrap_or_default().into_iter().chain(ranges);
        header.splice(36.., bounds.flat_map(f64::to_le_bytes));
        let index_len = HEADER_LEN + RECORD_HEADER_LEN * self.count as usize;
        for (file, len) in [(self.shapes, self.len), (self.index, index_len)] {
            header[24..28].copy_from_slice(&words(len));
            finish(file, &header)?;
        }
        if let Some((mut rows, header)) = self.rows.zip(source.table_header.as_ref()) {
            rows.write_all(b"\x1a")?;
            finish(rows, &[&header[..4], &self.count.to_le_bytes()].concat())?;
        }
        let likeness = match share.is_all() {
            false => Likeness::SomeShapes,
            true if source.has_deleted_rows.load(Ordering::Relaxed) => Likeness::AllShapes,
            true => Likeness::SameNumbers,
        };
        sidecars::copy(&source.name, &self.path, likeness)
    }
}

/// Takes a shape's z and m into their ranges.
fn widen(ranges: &mut [Option<[f64; 2]>; 2], shape: &[u8]) {
    fn of(shape: &impl EsriShape) -> [[f64; 2]; 2] {
        [shape.z_range(), shape.m_range()]
    }
    let own = match super::parse(shape) {
        Some(Esri::PointM(shape)) => of(&shape),
        Some(Esri::PointZ(shape)) => of(&shape),
        Some(Esri::MultipointM(shape)) => of(&shape),
        Some(Esri::MultipointZ(shape)) => of(&shape),
        Some(Esri::PolylineM(shape)) => of(&shape),
        Some(Esri::PolylineZ(shape)) => of(&shape),
        Some(Esri::PolygonM(shape)) => of(&shape),
        Some(Esri::PolygonZ(shape)) => of(&shape),
        Some(Esri::Multipatch(shape)) => of(&shape),
        _ => return,
    };
    for (range, [low, high]) in ranges.iter_mut().zip(own).filter(|(_, own)| own[0] > NO_DATA) {
        *range = Some(
            range.map_or([low, high], |[least, greatest]| [least.min(low), greatest.max(high)]),
        );
    }
}
