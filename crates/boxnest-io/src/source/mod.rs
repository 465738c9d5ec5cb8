//! Files, folders, gzip and zip, and the one place where bytes become text.

mod archive;
mod counting;
mod encoding;
mod folder;
#[cfg(feature = "images")]
mod heif;
mod input;
#[cfg(feature = "images")]
mod jpeg;
mod member;
mod namesakes;
mod passed_over;
#[cfg(feature = "images")]
mod photo;
mod photo_folder;
mod pipe;
#[cfg(not(feature = "images"))]
mod photo {
    use crate::model::Photo;

    #[cfg(feature = "parquet")]
    pub fn size_of_image<R>(_: R, _: bool) -> Result<([u32; 2], u8), &'static str> {
        Err("boxnest was built without the feature \"images\"")
    }

    pub fn read_header(_: &std::path::Path, _: bool) -> Result<Photo, &'static str> {
        Err("boxnest was built without the feature \"images\"")
    }
}
#[cfg(feature = "images")]
mod thumbnail;
#[cfg(not(feature = "images"))]
mod thumbnail {
    use crate::model::{Bounds, Photo};

    pub struct Pixels;

    impl Pixels {
        pub fn of(_: &Photo) -> Result<Self, &'static str> {
            Err("boxnest was built without the feature \"images\"")
        }

        pub fn jpeg(&self, _: Bounds, _: u32) -> Option<Vec<u8>> {
            None
        }
    }
}

mod temporary;
#[cfg_attr(not(feature = "zip"), path = "no_zip.rs")]
mod zip;

#[cfg(feature = "images")]
pub use jpeg::is_whole_jpeg;
#[cfg(feature = "parquet")]
pub use photo::size_of_image;

pub use self::{
    archive::*, encoding::*, folder::*, input::*, member::*, passed_over::PassedOver,
    photo_folder::*, temporary::*, thumbnail::Pixels, zip::*,
};
