//! The paths of `--key`: names and positions, with `*` for any one step and `**` for any number.

use std::borrow::Cow;

use crate::decode::json::cursor::{Cursor, Step, Syntax};
use crate::model::{Key, limits};

/// The key of the document itself.
pub const DOCUMENT: &str = ".";
/// The key of every object that has a box.
pub const EVERYWHERE: &str = "**";

/// How the keys bear on one value of a document.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// A key ends here with a name or a position.
    pub is_named: bool,
    /// A key ends here with `*`.
    pub is_starred: bool,
    /// A key that ends with `**` takes in this value and all within it.
    pub is_deep: bool,
    /// A key may end at something within this value.
    pub goes_on: bool,
    /// A key may end at one of this value's own members or items.
    pub ends_next: bool,
}

impl Reach {
    pub fn of(keys: &[String], path: &[Key]) -> Self {
        let mut reach = Self::default();
        for key in keys {
            let last_step = key.rsplit('.').next().unwrap_or_default();
            for rest in follow(key, path) {
                match (rest, last_step) {
                    ("", EVERYWHERE) => reach.is_deep = true,
                    ("", "*") => reach.is_starred = true,
                    ("", _) => reach.is_named = true,
                    _ => {
                        reach.goes_on = true;
                        reach.ends_next |= !rest.contains('.');
                    }
                }
            }
        }
        reach
    }

    /// Whether the user has pointed at this very value, so that it must not be passed over.
    pub fn is_pointed_at(self) -> bool {
        self.is_named || self.is_starred
    }

    pub fn is_end(self) -> bool {
        self.is_pointed_at() || self.is_deep
    }
}

/// Whether a key ends at this value or at one within it.
pub fn leads_somewhere(key: &String, json: &mut Cursor, path: &mut Vec<Key>) -> Step<bool> {
    let reach = Reach::of(std::slice::from_ref(key), path);
    let opener = json.peek();
    if reach.is_end() || !reach.goes_on || !b"[{".contains(&opener) || path.len() >= limits::DEPTH {
        return if reach.is_end() { Ok(true) } else { json.skip_unchecked().map(|()| false) };
    }
    let mut is_found = false;
    let mut step = |json: &mut Cursor, step: Key| {
        path.push(step);
        is_found = leads_somewhere(key, json, path)?;
        path.pop();
        if is_found { Err(Syntax::Stopped) } else { Ok(()) }
    };
    let mut positions = 0..;
    let walked = match opener {
        b'{' => json.members(|json, name| step(json, Key::named(name))),
        _ => json.elements(|json| step(json, Key::Item(positions.next().unwrap_or_default()))),
    };
    if is_found { Ok(true) } else { walked.map(|()| false) }
}

/// What is left of a key with no `**` after this way. `None` if it leads elsewhere, or ends sooner.
pub fn rest_after<'a>(key: &'a str, way: &[Key]) -> Option<&'a str> {
    follow(key, way).first().copied()
}

/// What may be left of a key after this way. There can be several rests only because of `**`.
fn follow<'a>(key: &'a str, path: &[Key]) -> Vec<&'a str> {
    let mut rests = Vec::new();
    add(if key == DOCUMENT { "" } else { key }, &mut rests);
    for step in path {
        let name = match step {
            Key::Name(name) => Cow::from(name),
            Key::Item(nth) => nth.to_string().into(),
        };
        for rest in std::mem::take(&mut rests) {
            if after(rest, EVERYWHERE).is_some() {
                add(rest, &mut rests);
            } else if let Some(next) = after(rest, "*").or_else(|| after(rest, &name)) {
                add(next, &mut rests);
            }
        }
    }
    rests
}

/// Adds a rest, and also what follows a leading `**`, which may stand for no step at all.
fn add<'a>(rest: &'a str, rests: &mut Vec<&'a str>) {
    for rest in std::iter::successors(Some(rest), |rest| after(rest, EVERYWHERE)) {
        if !rests.contains(&rest) {
            rests.push(rest);
        }
    }
}

/// What is left of a key that starts with this step. A name may have dots in it.
fn after<'a>(key: &'a str, step: &str) -> Option<&'a str> {
    let rest = key.strip_prefix(step).filter(|_| !key.is_empty())?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_ends_where_its_steps_do() {
        let path = [Key::named(b"pages"), Key::Item(2), Key::named(b"a.b")];
        let ends = |key: &str| Reach::of(&[key.to_owned()], &path).is_end();
        for key in ["pages.*.a.b", "pages.2.*", "**", "**.a.b", "pages.**", "**.2.**.a.b"] {
            assert!(ends(key), "{key}");
        }
        for key in [".", "pages", "pages.*", "pages.1.*", "pages.*.a", "**.b", "page.**"] {
            assert!(!ends(key), "{key}");
        }
    }
}
