//! What the binary formats share.

#![cfg_attr(not(feature = "shp"), allow(dead_code, reason = "other formats use only a part"))]

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::decode::table::columns::find;
use crate::model::{Error, Result, message};
use crate::value::Request;

pub const ENVELOPES: &str = "the envelope of each geometry";

pub fn damaged(why: impl Display) -> Error {
    Error::new(format!("the file is damaged or cut short ({why}); get a whole copy"))
}

/// The attribute that names each record.
pub fn id_column(names: &[String], request: &Request) -> Result<Option<usize>> {
    if let Some(given) = &request.read.columns {
        given.iter().try_for_each(|name| find(names, name, "--columns").map(drop))?;
        return Err(Error::new(message!(
            "has geometries, which are its boxes; leave out `--columns`"
        )));
    }
    match &request.read.id {
        Some(given) => find(names, given, "--id").map(Some),
        None => Ok(names.iter().position(|name| name.eq_ignore_ascii_case("id"))),
    }
}

/// Calls a library that may panic on a damaged file, and makes an error of that, with no message
/// of the panic's own.
pub fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static QUIETENED: Once = Once::new();
    QUIETENED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                usual(panic);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(was_guarded);
    result.unwrap_or_else(|_| Err(damaged("its parts do not agree")))
}
