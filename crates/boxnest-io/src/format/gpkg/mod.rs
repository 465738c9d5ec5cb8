//! GeoPackage: one layer of an SQLite database, which is opened read-only.

mod references;
mod rtree;
mod stamps;
mod write;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::binary::{ENVELOPES, damaged, id_column};
use crate::decode::geometry::shape::Shape;
use crate::decode::geometry::wkb;
use crate::decode::table::columns::wanted_columns;
use crate::format::interface::{Format, Sidecar};
use crate::model::{
    Bounds, Chunk, Code, Crs, Cutter, Decoder, Error, Escape, FileInfo, Offer, Reader, Records,
    Result, Span, Text, Watch, excerpt, limits, message,
};
use crate::source::{CHUNK_BYTES, Input};
use crate::value::Request;

pub const FORMAT: Format = Format {
    name: "gpkg",
    can_be_marked: true,
    extensions: &["gpkg"],
    claims: |probe| probe.extension == "gpkg" || probe.head.starts_with(b"SQLite format 3\0"),
    open,
    is_binary: true,
    options: &["--layer", "--id"],
    sidecars,
    layers,
    ..Format::DEFAULT
};

/// SQLite keeps changes in these that it has yet to write to the database.
fn sidecars(path: &Path) -> Vec<Sidecar> {
    let beside = |ending: &str| {
        let mut name = path.as_os_str().to_owned();
        name.push(ending);
        Sidecar { path: name.into(), is_users_own: false }
    };
    ["-wal", "-shm", "-journal"].map(beside).into()
}

/// All tables and views but those that SQLite and GeoPackage keep for themselves.
fn layers(path: &Path) -> Result<Vec<String>> {
    let query = "SELECT lower(name) FROM sqlite_master WHERE type IN ('table', 'view') \
                 AND NOT (name GLOB 'sqlite_*' OR name GLOB 'gpkg_*' OR name GLOB 'rtree_*')";
    strings(&connect(path)?, query, [])
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(error),
            _ => Self::new(format!("SQLite says: {error}")),
        }
    }
}

#[derive(Clone)]
struct Layer {
    table: String,
    geometry: String,
    is_view: bool,
}

impl Layer {
    fn index_name(&self) -> String {
        format!("rtree_{}_{}", self.table, self.geometry)
    }
}

/// A name in SQL, whatever characters it has.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The database at `path`, to be read only.
fn uri(path: &Path) -> Result<String> {
    let path = path.canonicalize()?;
    let escaped = percent_encoding::percent_encode(
        path.as_os_str().as_encoded_bytes(),
        percent_encoding::NON_ALPHANUMERIC,
    );
    // Even a reader leaves files beside a database in WAL mode, unless it is told that none writes.
    let is_at_rest = ["-wal", "-journal"]
        .iter()
        .all(|ending| !Path::new(&format!("{}{ending}", path.display())).exists());
    Ok(format!("file:{escaped}?mode=ro&immutable={}", u8::from(is_at_rest)))
}

fn connect(path: &Path) -> Result<Connection> {
    let database = Connection::open_with_flags(
        uri(path)?,
        OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    database.execute_batch("PRAGMA trusted_schema = OFF; BEGIN")?;
    Ok(database)
}

fn strings(
    database: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<String>> {
    Ok(database.prepare(sql)?.query_map(parameters, |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Runs a statement on many rows at a time, which is several times faster than on each. `sql` is given
/// their placeholders, as `VALUES` takes them.
fn execute_for_all<const N: usize>(
    database: &Connection,
    sql: impl Fn(&str) -> String,
    mut rows: impl Iterator<Item = [i64; N]>,
) -> Result<()> {
    const BATCH: usize = 500;
    let row = format!("({})", ["?"; N].join(","));
    let prepare = |len: usize| database.prepare(&sql(&vec![&row[..]; len].join(",")));
    let mut whole = None;
    loop {
        let batch: Vec<_> = rows.by_ref().take(BATCH).collect();
        let numbers = rusqlite::params_from_iter(batch.as_flattened());
        match batch.len() {
            0 => return Ok(()),
            BATCH => match &mut whole {
                None => whole.insert(prepare(BATCH)?).execute(numbers)?,
                Some(statement) => statement.execute(numbers)?,
            },
            len => prepare(len)?.execute(numbers)?,
        };
    }
}

fn has_table(database: &Connection, name: &str) -> Result<bool> {
    Ok(!strings(
        database,
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE",
        [name],
    )?
    .is_empty())
}

fn choose_layer(database: &Connection, request: &Request) -> Result<String> {
    let mut tables = Vec::new();
    if has_table(database, "gpkg_geometry_columns")? {
        tables = strings(
            database,
            "SELECT table_name FROM gpkg_geometry_columns ORDER BY table_name",
            [],
        )?;
    }
    let listed = tables.iter().map(|table| format!("\"{table}\"")).collect::<Vec<_>>().join(", ");
    match (&request.read.layer, &tables[..]) {
        (_, []) => Err(Error::unrecognised(
            "has no layer of features, as a GeoPackage of vector data would",
        )),
        (None, [only]) => Ok(only.clone()),
        (None, _) => {
            let why = message!("has the layers {}; choose one with `--layer NAME`", listed);
            Err(Error::new(why).with_layers(&tables))
        }
        (Some(name), _) => {
            tables.iter().find(|table| table.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
                Error::new(message!(
                    "has no layer {}; give `--layer` one of {}",
                    excerpt(name.as_bytes()),
                    listed
                ))
            })
        }
    }
}

fn open(input: Input, request: &Request) -> Result<Reader> {
    let file = input.store()?;
    let database = connect(&file.path)?;
    let table = choose_layer(&database, request)?;
    let about = "SELECT column_name, upper(organization) || ':' || organization_coordsys_id, definition \
                 FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id) WHERE table_name = ?";
    let (geometry, code, definition): (String, Option<String>, Option<String>) =
        database.query_row(about, [&table], |row| row.try_into())?;
    let crs = definition.filter(|wkt| wkt.contains('[')).and_then(|wkt| Crs::parse(&wkt));
    let crs = crs.or_else(|| Crs::new(code.filter(|code| !code.starts_with("NONE")), None));

    let names = strings(&database, "SELECT name FROM pragma_table_info(?)", [&table])?;
    // SQLite would take an unknown column in quotes for a string.
    let first =
        names.first().filter(|_| names.iter().any(|name| name.eq_ignore_ascii_case(&geometry)));
    let first =
        first.ok_or_else(|| damaged("the layer's table or its geometry column is missing"))?;
    let is_view = !has_table(&database, &table)?;
    let layer = Layer { table, geometry, is_view };
    let id = id_column(&names, request)?.map_or("NULL".into(), |column| quoted(&names[column]));
    let (places, carried): (Vec<_>, Vec<_>) = wanted_columns(&names, request).into_iter().unzip();
    let texts = [id].into_iter().chain(carried.iter().map(|&column| quoted(&names[column])));
    let mut cells =
        texts.fold(quoted(&layer.geometry), |cells, text| format!("{cells}, CAST({text} AS TEXT)"));
    let mut table = quoted(&layer.table);
    if is_view {
        // A view has no key that is sure to tell its rows apart, so they are numbered in a copy.
        database.execute_batch(&format!(
            "CREATE TEMP TABLE boxnest_view AS SELECT {cells} FROM {table} ORDER BY {}",
            quoted(first)
        ))?;
        [cells, table] = ["*", "temp.boxnest_view"].map(String::from);
    }
    let skipped = request
        .window
        .filter(|_| !is_view)
        .map(|window| pick(&database, &layer, window))
        .transpose()?
        .flatten();
    let query = match skipped {
        Some(_) => format!(
            "SELECT boxnest_key, {cells} FROM temp.boxnest_picked CROSS JOIN {table} AS layer ON layer._rowid_ = boxnest_key WHERE boxnest_key >= ? ORDER BY boxnest_key"
        ),
        None => format!("SELECT _rowid_, {cells} FROM {table} WHERE _rowid_ >= ? ORDER BY _rowid_"),
    };

    let from = Some(i64::MIN);
    let watch = request.watch.clone();
    let cutter = Box::new(Rows { database, query, from, watch, numbers_by_key: skipped.is_some() });
    let info = FileInfo {
        inner: format!("{ENVELOPES} in the layer {}", layer.table).into(),
        crs,
        columns: names,
        offers: vec![Offer::Marking],
        skipped,
        rewriting: write::rewriting(file, layer, request),
        ..FileInfo::default()
    };
    Ok(Reader {
        cutter,
        decoder: Box::new(Blobs { places, rectangles: request.needs.rectangles }),
        info,
    })
}

/// Puts the keys that the layer's index finds in a table, and returns how many rows that leaves out.
fn pick(database: &Connection, layer: &Layer, window: Bounds) -> Result<Option<u64>> {
    let index = layer.index_name();
    let table = quoted(&layer.table);
    if !has_table(database, &index)? {
        return Ok(None);
    }
    database.execute_batch("CREATE TEMP TABLE boxnest_picked (boxnest_key INTEGER PRIMARY KEY)")?;
    let search = format!(
        "INSERT INTO boxnest_picked SELECT id FROM {} WHERE maxx >= ? AND maxy >= ? AND minx <= ? AND miny <= ?",
        quoted(&index)
    );
    let picked = database.execute(&search, window)?;
    // Counting the rows would read them all, so GDAL's count is trusted too.
    let noted = database.query_row(
        "SELECT feature_count FROM gpkg_ogr_contents WHERE table_name = ?",
        [&layer.table],
        |row| row.get(0),
    );
    let count: i64 = noted.or_else(|_| {
        database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))
    })?;
    Ok(Some((count.max(0) as u64).saturating_sub(picked as u64)))
}

struct Rows {
    /// Whether rows are skipped, so that their places are not known.
    numbers_by_key: bool,
    database: Connection,
    query: String,
    /// The key that the next chunk starts at.
    from: Option<i64>,
    watch: Arc<Watch>,
}

fn bytes(value: ValueRef<'_>) -> &[u8] {
    match value {
        ValueRef::Blob(bytes) | ValueRef::Text(bytes) => bytes,
        ValueRef::Null => b"",
        ValueRef::Integer(_) | ValueRef::Real(_) => b"a number",
    }
}

/// The key of a record's row. In a chunk it stands just before the geometry, which is the record's span.
fn key_of(record: Span, chunk: &Chunk) -> [u8; 8] {
    chunk.text[..record.start()].last_chunk().copied().unwrap_or_default()
}

impl Cutter for Rows {
    fn cut(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let Some(from) = self.from.take() else { return Ok(false) };
        let mut statement = self.database.prepare(&self.query)?;
        let mut rows = statement.query([from])?;
        while let Some(row) = rows.next()? {
            if chunk.text.len() + 8 * chunk.items.len() >= CHUNK_BYTES {
                self.from = Some(row.get(0)?);
                break;
            }
            let key: i64 = row.get(0)?;
            chunk.text.extend_from_slice(&key.to_ne_bytes());
            chunk.numbers.extend(self.numbers_by_key.then_some(key.unsigned_abs()));
            for column in 1..row.as_ref().column_count() {
                let cell = bytes(row.get_ref(column)?);
                if chunk.text.len() + chunk.items.len() + cell.len() > limits::RECORD_BYTES {
                    return Err(Error::too_large());
                }
                chunk.items.push(Span::from(chunk.text.len()..chunk.text.len() + cell.len()));
                chunk.text.extend_from_slice(cell);
            }
        }
        self.watch.bytes.fetch_add(chunk.text.len() as u64, Ordering::Relaxed);
        Ok(!chunk.items.is_empty())
    }
}

struct Blobs {
    /// The place among the wanted fields of each cell after the id.
    places: Vec<usize>,
    rectangles: bool,
}

impl Decoder for Blobs {
    fn decode(&self, chunk: &Chunk, records: &mut Records) -> Result<()> {
        for cells in chunk.items.chunks_exact(2 + self.places.len()) {
            let text = |cell: Span| Text::new(cell, Escape::Plain);
            let shape = trace(cells[0].of(&chunk.text), self.rectangles)?;
            let index = shape.push(cells[0], text(cells[1]), records);
            for (&nth, &cell) in self.places.iter().zip(&cells[2..]) {
                records.fields.set(index, nth, text(cell));
            }
        }
        Ok(())
    }
}

/// A geometry is WKB after a header, whose envelope is not trusted.
fn trace(blob: &[u8], rectangles: bool) -> Result<Shape> {
    let mut shape = Shape::new(rectangles);
    let geometry = match blob {
        [] => return Ok(shape),
        [b'G', b'P', _, flags, rest @ ..] if flags & 0x20 == 0 => [0, 32, 48, 48, 64]
            .get(usize::from(flags >> 1 & 7))
            .and_then(|envelope| rest.get(4 + envelope..)),
        _ => None,
    };
    match geometry {
        Some(geometry) => wkb::read(geometry, &mut shape)?,
        None => {
            shape.reject(Code::NotANumber, "is not a standard GeoPackage geometry; export it again")
        }
    }
    Ok(shape)
}
