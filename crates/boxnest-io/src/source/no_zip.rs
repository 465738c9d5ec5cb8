//! Stands in for `zip.rs` in a build without that feature.

use std::io::Write;
use std::path::Path;

use super::member::{Member, Packing};
use crate::model::{Error, Result};

fn refusal<T>() -> Result<T> {
    Err(Error::new("boxnest was built without the feature \"zip\""))
}

pub struct Zip {
    pub members: Vec<Member>,
}

impl Zip {
    pub fn open(_: &Path) -> Result<Self> {
        refusal()
    }

    pub fn copy_start(&mut self, _: &Member, _: u64, _: &mut impl Write) -> Result<u64> {
        refusal()
    }
}

pub fn pack(_: &Path, _: Option<&Path>, _: &[Packing]) -> Result<()> {
    refusal()
}
