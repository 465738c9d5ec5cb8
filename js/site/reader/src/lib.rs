//! Reads typed text as the server does, for the page with two boxes. Text comes in and JSON goes out
//! through one list of bytes, so no pointer is ever read here. The only `unsafe` is that of naming an export.

use std::cell::RefCell;

use boxnest::Role;
use boxnest_io::{BoxFormat, read_field, read_pasted};

thread_local!(static BYTES: RefCell<Vec<u8>> = RefCell::default());

/// Makes the list this long, and returns where it is.
#[unsafe(no_mangle)]
pub extern "C" fn bytes(len: usize) -> *mut u8 {
    BYTES.with_borrow_mut(|bytes| {
        bytes.resize(len, 0);
        bytes.as_mut_ptr()
    })
}

/// Returns the length of the answer, which takes the place of the text.
fn answer(is_outer: bool, read: impl FnOnce(Role, &str) -> serde_json::Result<Vec<u8>>) -> usize {
    BYTES.with_borrow_mut(|bytes| {
        let role = if is_outer { Role::Outer } else { Role::Inner };
        *bytes = read(role, &String::from_utf8_lossy(bytes)).unwrap_or_default();
        bytes.len()
    })
}

/// The text has a line for each of the four fields. The answer has `Ok` with the bounds, or `Err` with the errors.
#[unsafe(no_mangle)]
pub extern "C" fn fields(is_outer: bool) -> usize {
    answer(is_outer, |role, text| {
        let mut lines = text.split('\n');
        let values = [(); 4].map(|()| read_field(lines.next().unwrap_or_default()));
        serde_json::to_vec(&BoxFormat::Xyxy.read(role, &values))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn pasted(is_outer: bool) -> usize {
    answer(is_outer, |role, text| serde_json::to_vec(&read_pasted(role, text)))
}
