//! The project's own parsers, beside the libraries that could take their place.

use std::hint::black_box;

use geozero::{GeomProcessor, GeozeroGeometry};

use crate::{Bounds, race};

struct Envelope(Bounds);

impl GeomProcessor for Envelope {
    fn xy(&mut self, x: f64, y: f64, _: usize) -> geozero::error::Result<()> {
        let [min_x, min_y, max_x, max_y] = self.0;
        self.0 = [min_x.min(x), min_y.min(y), max_x.max(x), max_y.max(y)];
        Ok(())
    }
}

fn with_geozero(geometry: impl GeozeroGeometry) -> Option<Bounds> {
    let mut envelope = Envelope([f64::MAX, f64::MAX, f64::MIN, f64::MIN]);
    geometry.process_geom(&mut envelope).ok()?;
    Some(envelope.0)
}

/// Each file has a geometry on each line.
pub fn geometries(hexadecimal: &str, wkt: &str) {
    let read = |path| std::fs::read_to_string(path).expect("a file of geometries");
    let bytes_of = |line: &str| -> Vec<u8> {
        let byte = |at| u8::from_str_radix(&line[at..at + 2], 16).expect("hexadecimal");
        (0..line.len()).step_by(2).map(byte).collect()
    };
    let binaries: Vec<_> = read(hexadecimal).lines().map(bytes_of).collect();
    let texts: Vec<Vec<u8>> = read(wkt).lines().map(Vec::from).collect();
    compare(["WKB", "geozero's WKB"], &binaries, |it| with_geozero(geozero::wkb::Wkb(it)));
    compare(["WKT", "geozero's WKT"], &texts, |it| with_geozero(geozero::wkt::Wkt(it)));
}

fn compare(names: [&'static str; 2], all: &[Vec<u8>], theirs: impl Fn(&[u8]) -> Option<Bounds>) {
    let ours = boxnest_io::envelope_of_geometry;
    assert!(all.iter().all(|it| ours(it).is_some() && ours(it) == theirs(it)));
    race(
        7,
        1,
        &mut [
            (names[0], &mut || all.iter().for_each(|it| _ = black_box(ours(it)))),
            (names[1], &mut || all.iter().for_each(|it| _ = black_box(theirs(it)))),
        ],
    );
}

/// Only finds the cells of a table that is in memory, and reads no number.
pub fn cells(table: &str) {
    let text = std::fs::read(table).expect("a table");
    let mut split = || {
        let mut reader = csv_core::Reader::new();
        let mut rest = &text[..];
        let mut row = [0; 1024];
        let mut ends = [0; 16];
        while !rest.is_empty() {
            let (_, taken, ..) = black_box(reader.read_record(rest, &mut row, &mut ends));
            rest = &rest[taken..];
        }
    };
    race(5, 1, &mut [("csv-core", &mut split)]);
}
