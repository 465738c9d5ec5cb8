//! How records lie in their document, which says whether `filter` may drop them.

use super::finder::whole;
use crate::decode::geometry::points;
use crate::decode::json::cursor::Cursor;
use crate::decode::json::walker::Course;
use crate::model::Key;

/// It is the tag of the records' list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Items,
    /// They are the points of one shape, which would be another shape without some of them.
    Points,
    /// It is one of an object's members, which are all records, or it is a whole document.
    Member,
    /// It is a part of something else, which would be incomplete without it.
    Field,
}

impl Setting {
    pub fn of_tag(tag: usize) -> Self {
        [Self::Items, Self::Points, Self::Member, Self::Field][tag]
    }

    /// Whether a list with this tag stands for one value that is a record by itself.
    pub fn is_lone(self) -> bool {
        matches!(self, Self::Member | Self::Field)
    }

    pub fn course(self) -> Course {
        if self.is_lone() { Course::Record(self as usize) } else { Course::Records(self as usize) }
    }

    /// The setting of a value that is a record by itself. `is_starred` says that a `*` leads to it.
    pub fn of_lone(path: &[Key], is_starred: bool) -> Self {
        match path.last() {
            None => Self::Member,
            Some(Key::Name(_)) if is_starred => Self::Member,
            Some(_) => Self::Field,
        }
    }

    /// The setting of the items of a list. `is_owned` says that the list belongs to one of many things.
    pub fn of_list(list: Cursor, path: &[Key], is_owned: bool) -> Self {
        let is_outline =
            |name: &str| ["vertices", "polygon", "poly", "quad", "corners"].contains(&name);
        let is_one_shape = is_owned
            || path.iter().any(|step| matches!(step, Key::Item(_)))
            || matches!(path.last(), Some(Key::Name(name)) if is_outline(name));
        if is_one_shape && points::is_list(whole(list), 2) { Self::Points } else { Self::Items }
    }
}
