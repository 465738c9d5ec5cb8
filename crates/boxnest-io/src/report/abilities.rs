//! What the other commands could do with all the files of a run. A front end offers only those.

use serde::{Deserialize, Serialize};

use crate::format::can_be_sliced;
use crate::model::{Crs, Domain, FileInfo, Offer};

type Test = fn(&FileInfo) -> bool;

const ABILITIES: [(&str, Test); 5] = [
    ("clip", |info| info.offers(Offer::Clipping)),
    ("mark", |info| info.offers(Offer::Marking)),
    ("split", |info| info.domain == Domain::Plane),
    ("tiles", |info| info.crs.as_ref().is_some_and(Crs::is_geographic)),
    ("slice", can_be_sliced),
];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Abilities {
    is_lacking: [bool; ABILITIES.len()],
}

impl Abilities {
    pub(super) fn add_file(&mut self, info: &FileInfo) {
        for (is_lacking, (_, has)) in self.is_lacking.iter_mut().zip(ABILITIES) {
            *is_lacking |= !has(info);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let all = ABILITIES.into_iter().zip(self.is_lacking);
        all.filter(|(_, is_lacking)| !is_lacking).map(|((name, _), _)| name)
    }
}
