//! Files, folders and gzip, and the one place where bytes become text.

mod folder;
mod input;
mod passed_over;
#[cfg(feature = "images")]
mod photo;
mod photo_folder;
mod pipe;
#[cfg(not(feature = "images"))]
mod photo {
    use crate::model::Photo;

    pub fn read_header(_: &std::path::Path, _: bool) -> Result<Photo, &'static str> {
        Err("boxnest was built without the feature \"images\"")
    }

    pub fn thumbnail(_: &Photo, _: u32) -> Option<Vec<u8>> {
        None
    }
}

mod temporary;

pub use self::{
    folder::*, input::*, passed_over::PassedOver, photo::thumbnail, photo_folder::*, temporary::*,
};
