//! Records, ranges, outcomes, problems, errors and limits: the words that all steps share.

mod bounds;
mod choice;
mod chunk;
mod column;
mod crs;
mod error;
mod fields;
mod key;
pub mod limits;
mod message;
mod outcome;
mod parts;
mod photo;
mod problem;
mod reader;
mod record;
mod records;
mod remark;
mod rewriting;
mod span;
mod stamp;
mod unchecked;
mod watch;

pub(crate) use self::message::message;
pub use self::{
    bounds::*,
    choice::*,
    chunk::*,
    crs::*,
    error::*,
    key::*,
    message::{Message, Spelling},
    outcome::*,
    parts::*,
    photo::*,
    problem::*,
    reader::*,
    record::*,
    records::*,
    remark::*,
    rewriting::*,
    span::*,
    stamp::*,
    unchecked::*,
    watch::*,
};
