//! Outers that are held in memory, to be asked about one box at a time.

use std::path::Path;

use boxnest::Aabb;

use super::outers::load_outers;
use crate::check::{Outers, Search};
use crate::model::{Bounds, Doubt, Outcome, Parsed, Remark, Result, union};
use crate::report::{Finding, Located, unlike_tiles, with_way_out};
use crate::value::Options;

pub struct Locator {
    outers: Outers,
    /// Why a tile must not be looked for among these outers, if it must not.
    doubt_about_tiles: Option<Remark>,
}

impl Locator {
    pub fn load(path: &Path, options: &Options) -> Result<Self> {
        options.validate()?;
        let (mut outers, doubts) = load_outers(path, options)?;
        outers.lists_all = true;
        let declared =
            outers.list.crs.as_ref().filter(|_| !options.run.allow.contains(&Doubt::TwoSystems));
        let source = path.to_string_lossy();
        let doubt_about_tiles =
            declared.and_then(|crs| unlike_tiles(crs, &source, &options.rule.tile_system()));
        // Without `--mercator`, the user may never ask about a tile.
        let at_once = doubt_about_tiles.clone().filter(|_| options.rule.mercator);
        let is_allowed = |remark: &Remark| options.run.allow.iter().any(|doubt| remark.is(*doubt));
        match doubts.into_iter().chain(at_once).find(|doubt| !is_allowed(doubt)) {
            Some(doubt) => Err(with_way_out(doubt).into()),
            None => Ok(Self { outers, doubt_about_tiles: doubt_about_tiles.map(with_way_out) }),
        }
    }

    pub fn doubt_about_tiles(&self) -> Option<&Remark> {
        self.doubt_about_tiles.as_ref()
    }

    pub fn count(&self) -> usize {
        self.outers.list.boxes.len()
    }

    /// The box around all outers, as their file has them.
    pub fn extent(&self) -> Option<Bounds> {
        self.outers.list.boxes.iter().copied().reduce(union)
    }

    /// Whether a box is checked only in the outers that have its key.
    pub fn has_keys(&self) -> bool {
        self.outers.keying.is_some()
    }

    /// What `scan --all-outers` would say of a record with this box.
    pub fn locate(&self, inner: Parsed, key: Option<&str>) -> Located {
        let outers = &self.outers;
        let Some(valid) = inner.as_ref().ok().and_then(|&bounds| Aabb::try_from(bounds).ok())
        else {
            let errors = inner.err().unwrap_or_default();
            return Located(Finding { outcome: Outcome::Invalid, errors, ..Finding::default() });
        };
        let group = outers.groups.get(outers.group_of_key(key));
        let mut placement = outers.place(group, &valid, Search::FirstOrNearest);
        let mut outer = placement.chosen.map(|chosen| outers.widened[chosen]);
        if outers.is_union && outer.is_some() {
            outer = Some(outers.measure_in_union(group, &valid, &mut placement));
        }
        let mut finding = Finding {
            outcome: if placement.bits == 0 { Outcome::Contained } else { Outcome::Outside },
            inner: Some(valid.to_array()),
            outer,
            outer_id: placement.chosen.map(|chosen| outers.list.ids[chosen].clone()),
            ..Finding::default()
        };
        finding.add_outers(outers, Some((group, valid)));
        finding.fields.extend(outers.list.carried_by(placement.chosen));
        Located(finding)
    }
}
