//! What a table's format gives for each of its rows.

use super::place::BoxColumns;
use crate::decode::geometry::shape::Shape;
use crate::model::{Bounds, Records, Result, Span, Text};
use crate::value::Value;

/// One row. A column that it lacks is blank.
pub trait Row {
    /// The cell's number, if it is plainly one.
    fn plain_number(&self, column: usize) -> Option<f64>;

    /// What the cell holds, and where in the chunk.
    fn value(&self, column: usize) -> (Value, Span);

    /// Each of several numbers in one cell, and where it is in the chunk.
    fn values(&self, column: usize) -> Vec<(Value, Span)>;

    /// The cell's numbers and where they are, if it is plainly a list of four.
    fn four_numbers(&self, _column: usize) -> Option<(Bounds, [Span; 4])> {
        None
    }

    /// Whether the cell is a list of more than two points.
    fn has_points(&self, column: usize) -> bool;

    /// How the cell would be read, if what it holds looks like a shape.
    fn place_shown(&self, column: usize) -> Option<BoxColumns>;

    fn geometry(&self, column: usize, shape: &mut Shape) -> Result<()>;

    /// The text of the chunk, and where in it the cell is written. A binary format has none.
    fn written(&self, _column: usize) -> Option<(&[u8], Span)> {
        None
    }

    fn text(&self, column: usize, records: &mut Records) -> Text;

    /// A number that is the same for all cells with the same content.
    fn key(&self, column: usize) -> u64;
}
