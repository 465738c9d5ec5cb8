//! Stands in for `raster.rs` in a build that reads no images.

use crate::model::Photo;

pub enum Raster {}

impl Raster {
    pub fn of(_: &Photo) -> Result<Self, String> {
        Err("boxnest was built without the feature \"images\"".into())
    }

    pub fn encode(&self, _: [u32; 4]) -> Result<Vec<u8>, String> {
        match *self {}
    }
}
