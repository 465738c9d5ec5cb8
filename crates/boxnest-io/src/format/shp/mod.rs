//! Shapefiles: shapes in `.shp`, their places in `.shx`, and their attributes in `.dbf`.

mod code_page;
mod files;
mod sidecars;
mod stamps;
mod write;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use shapefile::{Point, PointM, PointZ, ReadableShape, Shape as Esri};

use super::binary::{ENVELOPES, guarded, id_column};
use crate::decode::geometry::shape::Shape;
use crate::decode::table::columns::wanted_columns;
use crate::format::interface::Format;
use crate::model::{
    Chunk, Code, Crs, Cutter, Decoder, Error, FileInfo, Offer, Reader, Records, Result, Rewriting,
    Span, Text, Watch,
};
use crate::source::{CHUNK_BYTES, Input, decode};
use crate::value::Request;
use code_page::CodePage;
use files::{Files, MAGIC, sidecar};

pub const FORMAT: Format = Format {
    name: "shp",
    can_be_marked: true,
    extensions: &["shp"],
    claims: |probe| {
        ["shp", "shx", "dbf"].contains(&probe.extension) || probe.head.starts_with(&MAGIC)
    },
    open,
    is_binary: true,
    options: &["--id", "--encoding"],
    purpose: sidecars::purpose,
    written_only_as: &["shp"],
    archive: Some(("shz", "layer.shp")),
    sidecars: sidecars::all_of,
    ..Format::DEFAULT
};

fn open(input: Input, request: &Request) -> Result<Reader> {
    if ["shx", "dbf"].contains(&&input.extension()[..]) {
        return Err(Error::new("is only a part of a Shapefile; name the .shp file"));
    }
    let name = input.path.clone();
    let file = input.store()?;
    let files = Files::open(&file.path, &name)?;
    let text_of = |extension| {
        let bytes = std::fs::read(sidecar(&name, extension)?).ok()?;
        Some(decode(&bytes, None).0.into_owned())
    };
    let label = text_of("cpg").filter(|label| !label.trim().is_empty());
    let encoding = match (request.read.encoding, label, &files.table) {
        (Some(given), ..) => CodePage::Web(given),
        (_, Some(label), _) => CodePage::of_label(&label)?,
        (.., Some(table)) => table.code_page(),
        _ => CodePage::Web(encoding_rs::UTF_8),
    };
    let (names, cells): (Vec<_>, Vec<_>) =
        files.table.iter().flat_map(|table| table.fields(encoding)).unzip();
    let id = id_column(&names, request)?.map(|column| cells[column]);
    let rewriter = write::rewriter(file, name.clone(), &files, encoding, request)?;
    let info = FileInfo {
        inner: ENVELOPES.into(),
        columns: names.clone(),
        offers: vec![Offer::Marking],
        crs: text_of("prj").and_then(|wkt| Crs::parse(&wkt)),

        rewriting: Rewriting::Binary(Some(rewriter)),
        ..FileInfo::default()
    };
    let decoder = Box::new(Shapes {
        id,
        fields: wanted_columns(&names, request)
            .into_iter()
            .map(|(nth, column)| (nth, cells[column]))
            .collect(),
        encoding,
        rectangles: request.needs.rectangles,
    });
    Ok(Reader { cutter: Box::new(Rows(files, request.watch.clone())), decoder, info })
}

struct Rows(Files, Arc<Watch>);

impl Cutter for Rows {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        while chunk.text.len() < CHUNK_BYTES {
            let Some(parts @ [shape, _]) = self.0.next(&mut chunk.text)? else { break };
            self.1.bytes.fetch_add((shape.end() - shape.start()) as u64, Ordering::Relaxed);
            chunk.items.extend(parts);
        }
        Ok(!chunk.items.is_empty())
    }
}

struct Shapes {
    /// The id's place in a row.
    id: Option<Span>,
    fields: Vec<(usize, Span)>,
    encoding: CodePage,
    rectangles: bool,
}

impl Decoder for Shapes {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        for &[span, row] in chunk.items.as_chunks().0 {
            let row = row.of(&chunk.text);
            let mut shape = Shape::new(self.rectangles);
            match parse(span.of(&chunk.text)) {
                Some(esri) => trace(&esri, &mut shape),
                None => shape.reject(Code::NotANumber, "is a damaged shape; export it again"),
            }
            let id = self.text(self.id.unwrap_or_default().of(row), records);
            let index = shape.push(span, id, records);
            for &(nth, cell) in &self.fields {
                let value = self.text(cell.of(row), records);
                records.fields.set(index, nth, value);
            }
        }
        Ok(())
    }
}

impl Shapes {
    fn text(&self, cell: &[u8], records: &mut Records) -> Text {
        // A null number is a row of asterisks.
        let cell = cell
            .split(|&byte| byte == 0)
            .next()
            .filter(|cell| cell.iter().any(|&byte| byte != b'*'));
        records.store(self.encoding.decode(cell.unwrap_or_default()).trim().as_bytes())
    }
}

fn parse(content: &[u8]) -> Option<Esri> {
    guarded(|| Ok(Esri::read_from(&mut std::io::Cursor::new(content), content.len() as i32).ok()))
        .ok()?
}

fn trace(esri: &Esri, shape: &mut Shape) {
    macro_rules! parts {
        ($parts:expr) => {
            for part in $parts {
                shape.begin_part();
                part.iter().for_each(|point| shape.vertex(point.x, point.y));
            }
        };
    }
    match esri {
        Esri::NullShape => {}
        // This is how an empty point is written.
        Esri::Point(Point { x, y })
        | Esri::PointM(PointM { x, y, .. })
        | Esri::PointZ(PointZ { x, y, .. })
            if x.is_nan() && y.is_nan() => {}
        Esri::Point(point) => parts!([[point]]),
        Esri::PointM(point) => parts!([[point]]),
        Esri::PointZ(point) => parts!([[point]]),
        Esri::Multipoint(all) => parts!(all.points().chunks(1)),
        Esri::MultipointM(all) => parts!(all.points().chunks(1)),
        Esri::MultipointZ(all) => parts!(all.points().chunks(1)),
        Esri::Polyline(lines) => parts!(lines.parts()),
        Esri::PolylineM(lines) => parts!(lines.parts()),
        Esri::PolylineZ(lines) => parts!(lines.parts()),
        Esri::Polygon(area) => parts!(area.rings().iter().map(|ring| ring.points())),
        Esri::PolygonM(area) => parts!(area.rings().iter().map(|ring| ring.points())),
        Esri::PolygonZ(area) => parts!(area.rings().iter().map(|ring| ring.points())),
        Esri::Multipatch(all) => parts!(all.patches().iter().map(|patch| patch.points())),
    }
    shape.has_z = esri.shapetype().has_z();
    if matches!(esri, Esri::Polygon(_) | Esri::PolygonM(_) | Esri::PolygonZ(_)) {
        shape.cover();
    }
}
