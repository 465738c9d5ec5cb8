//! Which records go to which output, and the sinks that write them there.

mod archive;
mod cell;
mod clip;
mod container;
mod dealer;
mod figures;
mod file;
mod file_names;
mod filtered;
mod folder;
mod footprint;
mod grow;
mod mask;
mod nested;
mod output;
mod polygon;
mod portion;
#[cfg_attr(not(feature = "images"), path = "no_raster.rs")]
mod raster;
mod sorter;
mod splice;
mod spool;
mod staged;
mod stamps;
mod subject;
mod text_file;
mod tree;
mod window;
mod writer;

pub use self::archive::{Origin, OriginArchive};
pub use self::{
    cell::*, container::Sink, filtered::*, footprint::*, output::*, portion::*, sorter::*,
    staged::Pending, stamps::stamps_of,
};
pub use self::{dealer::*, file_names::*, spool::*, tree::*};
pub use self::{
    mask::WrittenMask, raster::Raster, splice::rewritten, subject::editor_of, window::*,
};
