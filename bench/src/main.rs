//! The library beside its peers. `run.py` makes the boxes, and reads a line for each contender:
//! its name, a tab, and its median time in seconds.

mod join;
mod kernel;
mod parsers;
mod select;
mod viewport;

use std::hint::black_box;
use std::time::Instant;

type Bounds = [f64; 4];
type Contender<'a> = (&'static str, &'a mut dyn FnMut());

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["kernel", inners] => kernel::run(&load(inners)),
        ["select"] => select::run(),
        ["geometries", hexadecimal, wkt] => parsers::geometries(hexadecimal, wkt),
        ["cells", table] => parsers::cells(table),
        ["join", outers, inners] => join::run(&load(outers), &load(inners)),
        ["join-peer", outers, inners] => join::run_peer(&load(outers), &load(inners), 1),
        ["join-first", outers, inners] => join::run_peer(&load(outers), &load(inners), 0),
        ["viewport", inners, viewports] => viewport::run(&load(inners), &load(viewports)),
        _ => panic!(
            "usage: kernel INNERS | select | geometries HEX WKT | cells CSV | viewport INNERS VIEWPORTS | join[-peer|-first] OUTERS INNERS"
        ),
    }
}

fn load(path: &str) -> Vec<Bounds> {
    let bytes = std::fs::read(path).expect("a file of boxes");
    let rows = bytes.as_chunks::<8>().0.as_chunks::<4>().0;
    rows.iter().map(|row| row.map(f64::from_ne_bytes)).collect()
}

/// Times `repeats` calls of each contender, in interleaved rounds.
fn race(rounds: usize, repeats: usize, contenders: &mut [Contender]) {
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for ((_, call), times) in contenders.iter_mut().zip(&mut times) {
            let start = Instant::now();
            (0..repeats).for_each(|_| black_box(&mut *call)());
            times.push(start.elapsed().as_secs_f64() / repeats as f64);
        }
    }
    for ((name, _), mut times) in contenders.iter().zip(times) {
        times.sort_by(f64::total_cmp);
        println!("{name}\t{}", times[rounds / 2]);
    }
}
