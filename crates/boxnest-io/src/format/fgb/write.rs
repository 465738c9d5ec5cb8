//! Copies the selected features as they are, after a header and an index that fit them.
//!
//! They keep their order: a part of a sorted file is sorted well enough for its index.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use flatbuffers::FlatBufferBuilder;
use flatgeobuf::packed_r_tree::{NodeItem, PackedRTree, calc_extent};
use flatgeobuf::{Column, ColumnArgs, Crs, CrsArgs, Header, HeaderArgs};

use super::picked::{Picked, Picks};
use super::{Features, Head, MAGIC_LEN, feature};
use crate::decode::geometry::shape::Shape;
use crate::model::{Chunk, Cutter, Error, Result, Rewriter, Selection};
use crate::source::{CHUNK_BYTES, Input, Stored};

pub struct FgbFile {
    pub file: Stored,
    pub head: Head,
    pub picks: Option<Picks>,
}

impl FgbFile {
    /// Those that a run reads. The input has been read as far as the end of its head.
    pub fn features(&self, input: Input) -> Result<Box<dyn Cutter>> {
        Ok(match &self.picks {
            Some(picks) => Box::new(Picked::new(&self.file.path, picks.clone())?),
            None => Box::new(Features::new(input, &self.head)?),
        })
    }

    fn each_selected(
        &self,
        selection: &Selection,
        mut each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut input = Input::open(&self.file.path, &Default::default())?;
        Head::read(&mut input)?;
        let mut features = self.features(input)?;
        let mut chunk = Chunk::default();
        let mut rows = selection.rows.iter();
        while features.cut(&mut chunk)? {
            let mut selected = chunk.items.iter().filter(|_| rows.next() == Some(&true));
            selected.try_for_each(|span| each(span.of(&chunk.text)))?;
            chunk.clear();
        }
        Ok(())
    }
}

impl Rewriter for FgbFile {
    fn write(&self, selection: &Selection, target: &Path) -> Result<()> {
        let header = self.head.header()?;
        let count = selection.rows.iter().filter(|&&is_selected| is_selected).count() as u64;
        let node_size =
            if count > 0 && self.head.index_len > 0 { header.index_node_size() } else { 0 };
        let mut output = BufWriter::with_capacity(CHUNK_BYTES, File::create(target)?);
        output.write_all(&self.head.bytes[..MAGIC_LEN])?;
        output.write_all(new_header(header, selection, count, node_size).finished_data())?;
        if node_size > 0 {
            let mut leaves = Vec::new();
            let mut offset = 0;
            self.each_selected(selection, |bytes| {
                let mut shape = Shape::new(false);
                feature::read(bytes, header.geometry_type(), &mut shape);
                leaves.push(match shape.envelope() {
                    Ok(Some([min_x, min_y, max_x, max_y])) => {
                        NodeItem { min_x, min_y, max_x, max_y, offset }
                    }
                    _ => NodeItem::create(offset),
                });
                offset += bytes.len() as u64;
                Ok(())
            })?;
            let index = PackedRTree::build(&leaves, &calc_extent(&leaves), node_size);
            index.map_err(|error| Error::new(error.to_string()))?.stream_write(&mut output)?;
        }
        self.each_selected(selection, |bytes| Ok(output.write_all(bytes)?))?;
        Ok(output.flush()?)
    }
}

fn new_header(
    old: Header,
    selection: &Selection,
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
        envelope: selection.extent.map(|extent| builder.create_vector(&extent)),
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
