//! Records, ranges, outcomes, problems, errors and limits: the words that all steps share.

mod bounds;
mod chunk;
mod column;
mod crs;
mod error;
mod fields;
pub mod limits;
mod message;
mod outcome;
mod parts;
mod photo;
mod problem;
mod reader;
mod record;
mod records;
mod rewriting;
mod span;
mod unchecked;
mod watch;

pub(crate) use self::message::message;
pub use self::{
    bounds::*, chunk::*, crs::*, error::*, message::Message, outcome::*, parts::*, photo::*,
    problem::*, reader::*, record::*, records::*, rewriting::*, span::*, unchecked::*, watch::*,
};
