//! FlatGeobuf: a header, perhaps an index, and then features, each after its length.

mod feature;
mod picked;
mod write;

use std::sync::Arc;

use flatgeobuf::packed_r_tree::PackedRTree;
use flatgeobuf::{ColumnType, GeometryType, Header, size_prefixed_root_as_header};

use super::binary::{ENVELOPES, damaged, guarded, id_column};
use crate::decode::geometry::shape::Shape;
use crate::decode::table::columns::wanted_columns;
use crate::format::interface::Format;
use crate::model::{
    Chunk, Content, Crs, Cutter, Decoder, Error, FileInfo, Reader, Records, Result, Rewriting,
    Text, limits,
};
use crate::source::{CHUNK_BYTES, Input};
use crate::value::Request;

pub const FORMAT: Format = Format {
    name: "fgb",
    extensions: &["fgb"],
    claims: |probe| probe.extension == "fgb" || has_magic(probe.head),
    open,
    is_binary: true,
    options: &["--id"],
    ..Format::DEFAULT
};

const MAGIC_LEN: usize = 8;

fn has_magic(head: &[u8]) -> bool {
    matches!(head, [b'f', b'g', b'b', 2 | 3, b'f', b'g', b'b', _, ..])
}

/// Where the part that starts at `at` ends, if its length can be seen.
fn part_end(bytes: &[u8], at: usize) -> Option<usize> {
    Some((at + 4).saturating_add(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize))
}

fn open(mut input: Input, request: &Request) -> Result<Reader> {
    // Only a file can be looked up by its index.
    let mut file = None;
    if request.window.is_some() {
        input = Input::open(&file.insert(input.store()?).path, &request.watch)?;
    }
    let head = Head::read(&mut input)?;
    let header = head.header()?;
    let columns = header.columns().into_iter().flatten();
    let (names, types): (Vec<_>, _) =
        columns.map(|column| (column.name().to_owned(), column.type_())).unzip();
    let id = id_column(&names, request)?;
    let decoder = Box::new(Fgb {
        kind: header.geometry_type(),
        types,
        id,
        fields: wanted_columns(&names, request),
        rectangles: request.needs.rectangles,
    });
    let crs = header.crs().and_then(|crs| match (crs.wkt().and_then(Crs::parse), crs.code()) {
        (defined @ Some(_), _) | (defined, 0) => defined,
        (None, code) => Crs::new(
            Some(format!("{}:{code}", crs.org().unwrap_or("EPSG").to_uppercase())),
            crs.name(),
        ),
    });
    let lookup = file.as_ref().zip(request.window);
    let picks = lookup.map(|(file, window)| picked::pick(&file.path, &head, window));
    let picks = picks.transpose()?.flatten();
    let skipped =
        picks.as_ref().map(|picks| header.features_count().saturating_sub(picks.len() as u64));
    let cutter: Box<dyn Cutter> = match file.as_ref().zip(picks) {
        Some((file, picks)) => Box::new(picked::Picked::new(&file.path, picks)?),
        None => Box::new(Features::new(input, &head)?),
    };
    let rewriter = Arc::new(write::FgbFile { _file: file, head });
    let info = FileInfo {
        inner: ENVELOPES.into(),
        columns: names,
        crs,
        skipped,
        rewriting: Rewriting::Binary(Some(Box::new(rewriter))),
        ..FileInfo::default()
    };
    Ok(Reader { cutter, decoder, info })
}

struct Head {
    /// The magic number and the header.
    bytes: Vec<u8>,
    index_len: usize,
}

impl Head {
    fn read(input: &mut Input) -> Result<Self> {
        if !has_magic(&input.window) {
            return Err(damaged("it does not start as FlatGeobuf does"));
        }
        let len = part_end(&input.window, MAGIC_LEN).filter(|&len| len <= limits::RECORD_BYTES);
        let len = len.ok_or_else(|| damaged("its header has no likely length"))?;
        input.fill(len)?;
        let head = Self {
            bytes: input.window.drain(..len.min(input.window.len())).collect(),
            index_len: 0,
        };
        let header = head.header()?;
        let count = header.features_count();
        let node_size = header.index_node_size();
        if count > 1 << 48 || node_size == 1 {
            return Err(damaged("its header describes no possible index"));
        }
        let index_len = if count == 0 || node_size == 0 {
            0
        } else {
            PackedRTree::index_size(count as usize, node_size)
        };
        Ok(Self { index_len, ..head })
    }

    fn header(&self) -> Result<Header<'_>> {
        guarded(|| {
            size_prefixed_root_as_header(&self.bytes[MAGIC_LEN..])
                .map_err(|_| damaged("its header cannot be read"))
        })
    }
}

struct Features {
    input: Input,
    /// How many the header promises. Zero is unknown.
    promised: u64,
    seen: u64,
}

impl Features {
    /// The input has been read as far as the end of its head.
    fn new(mut input: Input, head: &Head) -> Result<Self> {
        let mut index_len = head.index_len;
        while index_len > 0 {
            input.fill(CHUNK_BYTES)?;
            match input.window.len().min(index_len) {
                0 => return Err(damaged("it ends in its index")),
                len => index_len -= input.window.drain(..len).len(),
            }
        }
        Ok(Self { input, promised: head.header()?.features_count(), seen: 0 })
    }
}

impl Cutter for Features {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let input = &mut self.input;
        input.fill(CHUNK_BYTES)?;
        match part_end(&input.window, 0) {
            Some(end) if end > limits::RECORD_BYTES => return Err(Error::too_large()),
            end => input.fill(end.unwrap_or(0))?,
        }
        let mut len = 0;
        while let Some(end) = part_end(&input.window, len).filter(|&end| end <= input.window.len())
        {
            chunk.items.push((len..end).into());
            len = end;
        }
        self.seen += chunk.items.len() as u64;
        if len == 0 && (!input.window.is_empty() || ![0, self.seen].contains(&self.promised)) {
            return Err(damaged(format!("it ends after {} features", self.seen)));
        }
        input.give(len, Content::Records, chunk);
        Ok(len > 0)
    }
}

struct Fgb {
    kind: GeometryType,
    types: Vec<ColumnType>,
    id: Option<usize>,
    fields: Vec<(usize, usize)>,
    rectangles: bool,
}

impl Decoder for Fgb {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        for &span in &chunk.items {
            let mut shape = Shape::new(self.rectangles);
            let properties = feature::read(span.of(&chunk.text), self.kind, &mut shape);
            let id = self.id.and_then(|id| feature::property(properties, &self.types, id));
            let id = id.map_or(Text::default(), |id| records.store(&id));
            let index = shape.push(span, id, records);
            for &(nth, column) in &self.fields {
                let value = records
                    .store(&feature::property(properties, &self.types, column).unwrap_or_default());
                records.fields.set(index, nth, value);
            }
        }
        Ok(())
    }
}
