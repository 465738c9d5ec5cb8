//! Outers that are held in memory, to be asked about one box at a time.

use std::path::Path;

use boxnest::Aabb;

use super::outers::load_outers;
use crate::check::{Outers, Search};
use crate::model::{Bounds, Outcome, Parsed, Result, union};
use crate::report::{Finding, Located};
use crate::value::Options;

pub struct Locator(Outers);

impl Locator {
    pub fn load(path: &Path, options: &Options) -> Result<Self> {
        options.validate()?;
        let mut outers = load_outers(path, options)?;
        outers.lists_all = true;
        Ok(Self(outers))
    }

    pub fn count(&self) -> usize {
        self.0.list.boxes.len()
    }

    /// The box around all outers, as their file has them.
    pub fn extent(&self) -> Option<Bounds> {
        self.0.list.boxes.iter().copied().reduce(union)
    }

    /// Whether a box is checked only in the outers that have its key.
    pub fn has_keys(&self) -> bool {
        self.0.keying.is_some()
    }

    /// What `scan --all-outers` would say of a record with this box.
    pub fn locate(&self, inner: Parsed, key: Option<&str>) -> Located {
        let outers = &self.0;
        let Some(valid) = inner.as_ref().ok().and_then(|&bounds| Aabb::try_from(bounds).ok())
        else {
            let errors = inner.err().unwrap_or_default();
            return Located(Finding { outcome: Outcome::Invalid, errors, ..Finding::default() });
        };
        let group = outers.groups.get(outers.group_of_key(key));
        let placement = outers.place(group, &valid, Search::FirstOrNearest);
        let mut finding = Finding {
            outcome: if placement.bits == 0 { Outcome::Contained } else { Outcome::Outside },
            inner: Some(valid.to_array()),
            outer: placement.chosen.map(|chosen| outers.widened[chosen]),
            outer_id: placement.chosen.map(|chosen| outers.list.ids[chosen].clone()),
            ..Finding::default()
        };
        finding.add_outers(outers, Some((group, valid)));
        Located(finding)
    }
}
