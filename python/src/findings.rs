//! The records of a report, which become Python's objects only when they are asked for.

use boxnest_io::{Cell, Finding, table_columns};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::to_json;

/// A column shares one object among its cells for each of its first few texts.
const SHARED_TEXTS: usize = 16;

/// The JSON and the table.
type Stored<'py> = (String, Bound<'py, PyDict>);

#[pyclass(frozen, module = "boxnest._core")]
pub struct Findings {
    pub all: Vec<Finding>,
    /// This has the columns, which a table of no records needs too.
    pub blank: Finding,
}

#[derive(Default)]
struct Column<'py> {
    texts: Vec<Bound<'py, PyString>>,
    shared: Vec<(String, Bound<'py, PyString>)>,
    ordinals: Vec<i64>,
    numbers: Vec<f64>,
}

impl<'py> Column<'py> {
    fn push(&mut self, py: Python<'py>, cell: Cell) {
        match cell {
            Cell::Ordinal(number) => self.ordinals.push(number.unwrap_or(0) as i64),
            Cell::Number(number) => self.numbers.push(number.unwrap_or(f64::NAN)),
            Cell::Text(text) => {
                let known =
                    self.shared.iter().find(|known| known.0 == text).map(|known| known.1.clone());
                self.texts.push(known.unwrap_or_else(|| {
                    let new = PyString::new(py, &text);
                    self.shared.extend(
                        (self.shared.len() < SHARED_TEXTS).then(|| (text.into(), new.clone())),
                    );
                    new
                }));
            }
        }
    }
}

#[pymethods]
impl Findings {
    fn json(&self) -> PyResult<String> {
        to_json(&self.all)
    }

    fn table<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let names = table_columns(&self.blank);
        let mut columns: Vec<_> = names.iter().map(|_| Column::default()).collect();
        for findings in self.all.chunks(1 << 14) {
            py.check_signals()?;
            for finding in findings {
                finding.cells().enumerate().for_each(|(nth, cell)| columns[nth].push(py, cell));
            }
        }
        let table = PyDict::new(py);
        for ((name, column), kind) in names.into_iter().zip(columns).zip(self.blank.cells()) {
            match kind {
                Cell::Text(_) => table.set_item(name, PyList::new(py, column.texts)?),
                Cell::Ordinal(_) => table.set_item(name, PyArray1::from_vec(py, column.ordinals)),
                Cell::Number(_) => table.set_item(name, PyArray1::from_vec(py, column.numbers)),
            }?;
        }
        Ok(table)
    }

    /// For another process, or a pickle.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Stored<'py>)> {
        Ok((py.import("boxnest._records")?.getattr("Stored")?, (self.json()?, self.table(py)?)))
    }
}
