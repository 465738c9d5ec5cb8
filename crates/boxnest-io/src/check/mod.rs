//! Gives each record its outcome: in one outer, its own, or any of many.

mod batch;
mod checker;
mod decoded;
mod groups;
mod outers;
mod pair;
mod photos;
mod rectangles;

pub use self::{
    batch::*, checker::*, decoded::*, groups::*, outers::*, pair::*, photos::*, rectangles::*,
};
