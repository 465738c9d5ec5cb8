//! Names the options that the user gave in vain, since no file that was read has a use for them.

use super::FORMATS;
use crate::model::{Remark, message};
use crate::value::ReadOptions;

/// The options that only some formats heed, and whether each is given.
fn given(read: &ReadOptions) -> [(&'static str, bool); 11] {
    [
        ("--layer", read.layer.is_some()),
        ("--key", !read.key.is_empty()),
        ("--beside", read.beside.is_some()),
        ("--columns", read.columns.is_some()),
        ("--geometry", read.geometry.is_some()),
        ("--box-format", read.box_format.is_some()),
        ("--delimiter", read.delimiter.is_some()),
        ("--decimal-comma", read.decimal_comma),
        ("--id", read.id.is_some()),
        ("--parts", read.parts),
        ("--rotated-envelopes", read.rotated_envelopes),
    ]
}

/// `names` are those of the formats that were read.
pub fn options_without_effect(
    read: &ReadOptions,
    names: &[&str],
    has_listed_rows: bool,
) -> Vec<Remark> {
    let formats: Vec<_> = FORMATS.iter().filter(|format| names.contains(&format.name)).collect();
    let mut flags: Vec<_> = given(read).into_iter().filter(|it| it.1).map(|it| it.0).collect();
    flags.retain(|flag| !formats.iter().any(|format| format.options.contains(flag)));
    flags.retain(|flag| !(has_listed_rows && ["--key", "--beside"].contains(flag)));
    if read.encoding.is_some()
        && !formats.iter().any(|it| !it.is_binary || it.options.contains(&"--encoding"))
    {
        flags.push("--encoding");
    }
    if formats.is_empty() {
        return Vec::new();
    }
    let names = formats.iter().map(|format| format.name).collect::<Vec<_>>().join(" and ");
    let say = |flag| message!("`{}` has no effect on input that is read as {}.", flag, names);
    flags.into_iter().map(|flag| Remark::hint("no-effect", say(flag))).collect()
}
