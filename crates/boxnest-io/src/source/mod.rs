//! Files, folders and gzip, and the one place where bytes become text.

mod folder;
mod input;
mod pipe;
mod temporary;

pub use self::{folder::*, input::*, temporary::*};
