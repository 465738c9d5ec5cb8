//! Copies the selected features as they are, after a header and an index that fit them.
//!
//! They keep their order: a part of a sorted file is sorted well enough for its index.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flatbuffers::FlatBufferBuilder;
use flatgeobuf::packed_r_tree::{NodeItem, PackedRTree, calc_extent};
use flatgeobuf::{Column, ColumnArgs, Crs, CrsArgs, Header, HeaderArgs};

use super::{Head, MAGIC_LEN};
use crate::format::parcel::{Unpacker, parcels_of, put_bounds, put_bytes};
use crate::model::{
    Appender, Bounds, Changes, Chunk, Error, Parcel, Records, Result, Rewriter, Share, Stamp,
    is_box,
};
use crate::source::{CHUNK_BYTES, Stored};
use tempfile::SpooledTempFile;

/// The features that wait in memory for their header and index. Any more wait on disk.
const HELD_BYTES: usize = 4 << 20;

pub struct FgbFile {
    pub _file: Option<Stored>,
    pub(super) head: Head,
}

/// A parcel has the envelope of each feature, and after that its bytes.
impl Rewriter for Arc<FgbFile> {
    fn parcels(
        &self,
        chunk: &Chunk,
        records: &Records,
        lists: &[Vec<u32>],
        _: &[Changes],
        _: &[Stamp],
    ) -> Result<Vec<Parcel>> {
        parcels_of(lists, |index, parcel| {
            put_bounds(parcel, records.inners[index]);
            put_bytes(parcel, records.spans[index].of(&chunk.text));
            Ok(())
        })
    }

    fn open(&self, path: &Path) -> Result<Box<dyn Appender>> {
        let waiting = SpooledTempFile::new_in(HELD_BYTES, path.parent().unwrap_or(path));
        Ok(Box::new(NewFgb {
            source: self.clone(),
            path: path.into(),
            features: BufWriter::with_capacity(CHUNK_BYTES, waiting),
            len: 0,
            leaves: Vec::new(),
        }))
    }
}

struct NewFgb {
    source: Arc<FgbFile>,
    path: PathBuf,
    /// The features so far, and their number of bytes.
    features: BufWriter<SpooledTempFile>,
    len: u64,
    leaves: Vec<NodeItem>,
}

impl Appender for NewFgb {
    fn append(&mut self, parcel: Parcel) -> Result<()> {
        let mut parcel = Unpacker(&parcel);
        while !parcel.is_empty() {
            let bounds @ [min_x, min_y, max_x, max_y] = parcel.bounds()?;
            let feature = parcel.bytes()?;
            let offset = self.len;
            if self.source.head.index_len > 0 {
                self.leaves.push(match is_box(bounds) {
                    true => NodeItem { min_x, min_y, max_x, max_y, offset },
                    false => NodeItem::create(offset),
                });
            }
            self.features.write_all(feature)?;
            self.len += feature.len() as u64;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, share: &Share) -> Result<()> {
        let head = &self.source.head;
        let header = head.header()?;
        let node_size = if self.leaves.is_empty() { 0 } else { header.index_node_size() };
        let mut output = BufWriter::with_capacity(CHUNK_BYTES, File::create(&self.path)?);
        output.write_all(&head.bytes[..MAGIC_LEN])?;
        let header = new_header(header, share.extent, share.written, node_size);
        output.write_all(header.finished_data())?;
        if node_size > 0 {
            let index = PackedRTree::build(&self.leaves, &calc_extent(&self.leaves), node_size);
            index.map_err(|error| Error::new(error.to_string()))?.stream_write(&mut output)?;
        }
        let mut features = self.features.into_inner().map_err(io::IntoInnerError::into_error)?;
        features.rewind()?;
        io::copy(&mut features, &mut output)?;
        Ok(output.flush()?)
    }
}

fn new_header(
    old: Header,
    extent: Option<Bounds>,
    features_count: u64,
    index_node_size: u16,
) -> FlatBufferBuilder<'static> {
    let mut builder = FlatBufferBuilder::new();
    let columns = old.columns().map(|columns| {
        let copy = |old: Column| {
            let texts = [Some(old.name()), old.title(), old.description(), old.metadata()];
            let [name, title, description, metadata] =
                texts.map(|text| text.map(|text| builder.create_string(text)));
            let type_ = old.type_();
            let width = old.width();
            let precision = old.precision();
            let scale = old.scale();
            let nullable = old.nullable();
            let unique = old.unique();
            let primary_key = old.primary_key();
            let column = ColumnArgs {
                name,
                type_,
                title,
                description,
                width,
                precision,
                scale,
                nullable,
                unique,
                primary_key,
                metadata,
            };
            Column::create(&mut builder, &column)
        };
        let columns: Vec<_> = columns.iter().map(copy).collect();
        builder.create_vector(&columns)
    });
    let crs = old.crs().map(|old| {
        let texts = [old.org(), old.name(), old.description(), old.wkt(), old.code_string()];
        let [org, name, description, wkt, code_string] =
            texts.map(|text| text.map(|text| builder.create_string(text)));
        Crs::create(
            &mut builder,
            &CrsArgs { org, code: old.code(), name, description, wkt, code_string },
        )
    });
    let texts = [old.name(), old.title(), old.description(), old.metadata()];
    let [name, title, description, metadata] =
        texts.map(|text| text.map(|text| builder.create_string(text)));
    let header = HeaderArgs {
        envelope: extent.map(|extent| builder.create_vector(&extent)),
        geometry_type: old.geometry_type(),
        has_z: old.has_z(),
        has_m: old.has_m(),
        has_t: old.has_t(),
        has_tm: old.has_tm(),
        name,
        columns,
        features_count,
        index_node_size,
        crs,
        title,
        description,
        metadata,
    };
    let header = Header::create(&mut builder, &header);
    builder.finish_size_prefixed(header, None);
    builder
}
