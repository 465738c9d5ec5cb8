//! One file within a zip, and the limit on what may be unpacked.

use std::path::{Component, Path, PathBuf};

use crate::model::{Error, Result, limits};

#[derive(Clone, Debug)]
pub struct Member {
    /// Its place among the zip's entries.
    pub number: usize,
    /// Its path as the zip has it, with forward slashes.
    pub name: String,
    pub size: u64,
    pub packed_size: u64,
    pub is_link: bool,
    #[cfg_attr(not(feature = "zip"), allow(dead_code, reason = "no zip is ever opened"))]
    pub has_password: bool,
}

/// One entry of a new zip. Numbers are those of the entries of the zip that it is made from.
#[cfg_attr(not(feature = "zip"), allow(dead_code, reason = "no zip is ever written"))]
pub enum Packing {
    Copied {
        number: usize,
    },
    /// The old entry's name and date, with the content of a file.
    Replaced {
        number: usize,
        file: PathBuf,
    },
    New {
        name: String,
        file: PathBuf,
    },
}

impl Member {
    /// Its path below the folder that the zip holds. `None` if its name would lead out of that.
    pub fn path(&self) -> Option<PathBuf> {
        let has_drive = matches!(self.name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/', ..]);
        // Windows would take what is before a colon for a drive, and what is after it for a stream.
        let name = if cfg!(windows) { self.name.replace(':', "꞉") } else { self.name.clone() };
        let parts = Path::new(&name).components().filter(|part| *part != Component::CurDir);
        let stays_within = parts.clone().all(|part| matches!(part, Component::Normal(_)));
        Some(parts.collect::<PathBuf>())
            .filter(|path| stays_within && !has_drive && path.file_name().is_some())
    }
}

/// Refuses to unpack far more than is packed, going by the sizes that the zip declares.
pub fn refuse_bomb<'a>(members: impl Iterator<Item = &'a Member> + Clone) -> Result<()> {
    let size = members.clone().map(|member| member.size).fold(0, u64::saturating_add);
    let packed: u64 = members.map(|member| member.packed_size).sum();
    let (least, ratio) = limits::UNPACKED;
    if size > least.max(packed.saturating_mul(ratio)) {
        let why = format!(
            "it unpacks to more than the limit of {ratio} times its size; if that is right, unpack it first"
        );
        return Err(Error::new(why));
    }
    Ok(())
}
