//! What people type: numbers, boxes, tolerances and options.

mod cell;
mod copied;
mod decimal_mark;
mod digits;
mod field;
mod form;
mod headings;
mod new_numbers;
pub mod number;
mod option_values;
mod options;
mod outer_reading;
mod read_options;
mod request;
mod rotation;
mod slice_options;
mod tolerance;
mod typed_box;
mod validation;

pub use self::{
    cell::*,
    decimal_mark::*,
    digits::*,
    field::*,
    form::*,
    headings::OUTPUT_HEADING,
    number::{Number, count_of},
    option_values::*,
    options::*,
    outer_reading::has_twin,
    read_options::ReadOptions,
    request::*,
    rotation::Rotation,
    slice_options::*,
    tolerance::*,
    typed_box::*,
};
