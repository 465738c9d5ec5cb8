//! `boxnest._core`. The Python modules around it only bring users' data into these shapes.

mod arrays;
mod boxes;
mod crops;
mod files;
mod findings;
mod geometries;
mod index;
mod inners;
mod keyed;
mod keywords;
mod pairing;
mod plain;
mod positions;
mod quick;
mod single;
mod tables;
mod tiles;
mod waiting;

use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn value_error(why: impl Display) -> PyErr {
    PyValueError::new_err(why.to_string())
}

fn to_json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(value_error)
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        arrays::{clip, failed_edges, inside_share, mixed_units, straddles, to_corners},
        crops::{crop, cut_off, outermost, parse_share, windows},
        files::{filter, merge_scans, scan, scan_task, slice, split, split_scan},
        findings::Findings,
        geometries::{are_alike, doubt_code, envelopes, refuse_non_rectangles},
        index::Index,
        inners::InnerIndex,
        keyed::KeyedIndex,
        pairing::nested,
        quick::{
            quick_check, quick_clip, quick_contains, quick_failed_edges, quick_inside_share,
            quick_join, quick_straddles,
        },
        single::{Tile, check, explain, parse_box, problems},
        tables::{height_problems, is_box_name, read_table},
        tiles::tiles,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `boxnest` command, and returns its exit status.
    #[pyfunction]
    fn run(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| boxnest_cli::run(arguments))
    }
}
