//! What people type: numbers, boxes, tolerances and options.

mod decimal_mark;
mod digits;
mod field;
pub mod number;
mod options;
mod request;
mod tolerance;
mod typed_box;

pub use self::{
    decimal_mark::*,
    digits::*,
    field::*,
    number::{Number, count_of},
    options::*,
    request::*,
    tolerance::*,
    typed_box::*,
};
