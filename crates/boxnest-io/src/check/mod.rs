//! Gives each record its outcome: in one outer, its own, or any of many.

mod batch;
mod checker;
mod decoded;
mod groups;
mod outers;
mod pair;

pub use self::{batch::*, checker::*, decoded::*, groups::*, outers::*, pair::*};
