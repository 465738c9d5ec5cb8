//! Which files each record goes to, and what they are called.

use boxnest::{Aabb, Tile};
use rustc_hash::FxHashMap;

use crate::check::{Batch, Pairing};
use crate::command::join::pair;
use crate::command::tile::{deepest_tile, tiles_at};
use crate::model::{Result, limits};
use crate::run::Job;
use crate::sink::FileNames;
use crate::value::SplitOptions;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Destination {
    Tile(Tile),
    /// The number of the first outer that has its id.
    Outer(u32),
    /// For the records that no other takes, and for those that are invalid or empty.
    Rest,
}

pub enum Destinations {
    Deepest { max_zoom: u8, mercator: bool },
    AllAt { zoom: u8, mercator: bool },
    Outers(ByOuter),
}

pub struct ByOuter {
    pairing: Pairing,
    /// For each outer, the first that has its id.
    first_alike: Vec<u32>,
    /// The id and the name of the file of each of those.
    names: FxHashMap<u32, [String; 2]>,
}

impl ByOuter {
    fn new(ids: &[String], pairing: Pairing) -> Self {
        let mut firsts = FxHashMap::default();
        let mut file_names = FileNames::default();
        let mut names = FxHashMap::default();
        let mut first_alike = Vec::with_capacity(ids.len());
        for (number, id) in (0..).zip(ids) {
            let first = *firsts.entry(id).or_insert(number);
            names.entry(first).or_insert_with(|| [id.clone(), file_names.of(id)]);
            first_alike.push(first);
        }
        Self { pairing, first_alike, names }
    }
}

/// The records of a batch by their destinations, each in order.
#[derive(Default)]
struct Lists(FxHashMap<Destination, Vec<u32>>);

impl Lists {
    #[inline]
    fn add(&mut self, destination: Destination, index: usize) -> Result<()> {
        let list = self.0.entry(destination).or_default();
        // A record may lie in several outers that share an id.
        if list.last() != Some(&(index as u32)) {
            list.push(index as u32);
        }
        if self.0.len() > limits::OUTPUTS { Err(super::too_many_outputs()) } else { Ok(()) }
    }
}

impl Destinations {
    pub fn new(job: &Job, how: &SplitOptions, pairing: Pairing, mercator: bool) -> Self {
        match (job.checker.outers(), how.zoom) {
            (Some(outers), _) => Self::Outers(ByOuter::new(&outers.list.ids, pairing)),
            (None, Some(zoom)) => Self::AllAt { zoom, mercator },
            (None, None) => Self::Deepest { max_zoom: how.max_zoom.unwrap_or_default(), mercator },
        }
    }

    /// The indexes of the batch's records that go to each destination.
    pub fn of(&self, batch: &Batch) -> Result<FxHashMap<Destination, Vec<u32>>> {
        let mut lists = Lists::default();
        let mut holders = Vec::new();
        let mut found = Vec::new();
        for (index, &bounds) in batch.records.inners.iter().enumerate() {
            match (self, Aabb::try_from(bounds)) {
                (_, Err(_)) => {}
                (&Self::Deepest { max_zoom, mercator }, Ok(inner)) => {
                    found.extend(deepest_tile(&inner, max_zoom, mercator).map(Destination::Tile));
                }
                (&Self::AllAt { zoom, mercator }, Ok(inner)) => {
                    let tiles =
                        tiles_at(inner, zoom, mercator).map_err(|_| super::too_many_outputs())?;
                    found.extend(tiles.map(|(tile, _)| Destination::Tile(tile)));
                }
                (Self::Outers(outers), Ok(_)) => {
                    pair(batch, index, outers.pairing, &mut holders);
                    found.extend(
                        holders.iter().map(|it| Destination::Outer(outers.first_alike[it.outer])),
                    );
                }
            }
            if found.is_empty() {
                found.push(Destination::Rest);
            }
            found.drain(..).try_for_each(|destination| lists.add(destination, index))?;
        }
        Ok(lists.0)
    }

    /// The tile, or the id of the outer.
    pub fn name(&self, destination: Destination) -> String {
        self.names(destination).map(|[name, _]| name).unwrap_or_default()
    }

    /// Its path in the new folder, without an extension.
    pub fn file_name(&self, destination: Destination) -> String {
        self.names(destination).map_or("_rest".to_owned(), |[_, file]| file)
    }

    fn names(&self, destination: Destination) -> Option<[String; 2]> {
        match (destination, self) {
            (Destination::Tile(tile), _) => Some([tile.to_string(), tile.to_string()]),
            (Destination::Outer(first), Self::Outers(outers)) => outers.names.get(&first).cloned(),
            _ => None,
        }
    }
}
