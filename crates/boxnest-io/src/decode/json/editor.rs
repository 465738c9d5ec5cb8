//! What `filter` must know to change JSON.

use crate::model::{Editor, ListMarks, Rewriting};

/// Commas stand between the items of an array, and between the members of an object.
pub const LIST_MARKS: ListMarks = ListMarks { openers: b"[{", separator: b',' };

pub struct JsonEditor;

impl Editor for JsonEditor {
    fn list_marks(&self) -> Option<ListMarks> {
        Some(LIST_MARKS)
    }
}

/// For a format in JSON that has no rules of its own.
pub fn rewriting() -> Rewriting {
    Rewriting::Text(Box::new(JsonEditor))
}
