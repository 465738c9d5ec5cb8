//! Copies the selected shapes and rows as they are, under headers that fit them.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use shapefile::record::EsriShape;
use shapefile::{NO_DATA, Shape as Esri};

use super::files::{Files, HEADER_LEN, sidecar};
use super::stamps::StampedTable;
use crate::model::{Result, Rewriter, Selection};
use crate::source::Stored;

/// Those that are copied whole, those that are written anew, and optional indexes, which would be
/// wrong for the new file and are left out.
pub const SIDECARS: [&str; 15] = [
    "prj", "cpg", "qpj", "qmd", "qml", "shp.xml", "dbt", "fpt", "shx", "dbf", "qix", "sbn", "sbx",
    "ain", "aih",
];
const COPIED: usize = 8;
/// These stay true as long as every shape keeps its number.
const SPATIAL_INDEXES: [&str; 3] = ["qix", "sbn", "sbx"];

pub struct Shapefile {
    pub file: Stored,
    pub name: PathBuf,
    pub encoding: &'static Encoding,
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

impl Rewriter for Shapefile {
    fn write(&self, selection: &Selection, target: &Path) -> Result<()> {
        let mut files = Files::open(&self.file.path, &self.name)?;
        let mut header = files.header.clone();
        let mut shapes = create(target, &header)?;
        let mut index = create(&target.with_extension("shx"), &header)?;
        let stamps = selection.stamps.as_deref();
        let stamped = stamps
            .map(|stamps| StampedTable::new(files.table.as_ref(), stamps, self.encoding))
            .transpose()?;
        let mut stamps = stamps.unwrap_or_default().iter();
        let old_header = files.table.as_ref().map(|table| &table.header);
        let table_header = stamped.as_ref().map(|table| &table.header).or(old_header).cloned();
        let mut rows = table_header
            .as_ref()
            .map(|header| create(&target.with_extension("dbf"), header))
            .transpose()?;
        let has_z_or_m = header[32] > 8;
        let mut bytes = Vec::new();
        let mut count = 0_u32;
        let mut len = HEADER_LEN;
        let mut ranges = [None; 2];
        for &is_selected in &selection.rows {
            bytes.clear();
            let Some(parts) = files.next(&mut bytes)?.filter(|_| is_selected) else { continue };
            let [shape, row] = parts.map(|part| part.of(&bytes));
            count += 1;
            index.write_all([words(len), words(shape.len())].as_flattened())?;
            shapes.write_all([count.to_be_bytes(), words(shape.len())].as_flattened())?;
            shapes.write_all(shape)?;
            len += 8 + shape.len();
            let new_row = stamped
                .as_ref()
                .zip(stamps.next())
                .map(|(table, stamp)| table.row(row, stamp))
                .transpose()?;
            rows.as_mut()
                .map(|rows| rows.write_all(new_row.as_deref().unwrap_or(row)))
                .transpose()?;
            has_z_or_m.then(|| widen(&mut ranges, shape));
        }

        let bounds = selection
            .extent
            .unwrap_or_default()
            .into_iter()
            .chain(ranges.into_iter().flat_map(Option::unwrap_or_default));
        header.splice(36.., bounds.flat_map(f64::to_le_bytes));
        for (file, len) in [(shapes, len), (index, HEADER_LEN + 8 * count as usize)] {
            header[24..28].copy_from_slice(&words(len));
            finish(file, &header)?;
        }
        if let Some((mut rows, header)) = rows.zip(table_header) {
            rows.write_all(b"\x1a")?;
            finish(rows, &[&header[..4], &count.to_le_bytes()].concat())?;
        }
        let keeps_numbers = selection.only_marks() && !files.has_deleted_rows;
        let indexes = if keeps_numbers { &SPATIAL_INDEXES[..] } else { &[] };
        for extension in SIDECARS[..COPIED].iter().chain(indexes) {
            if let Some(path) = sidecar(&self.name, extension) {
                io::copy(
                    &mut File::open(path)?,
                    &mut File::create(target.with_extension(extension))?,
                )?;
            }
        }
        Ok(())
    }

    fn sidecars(&self) -> &'static [&'static str] {
        &SIDECARS
    }

    fn needs_sidecars(&self) -> bool {
        true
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
