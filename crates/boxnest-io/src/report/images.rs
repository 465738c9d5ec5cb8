//! Facts about the images of one file, whose records may lie anywhere in it.

use rustc_hash::FxHashMap;

/// Past this many images in one file, memory matters more than what they would tell.
const MOST: usize = 800_000;

/// Flags by image, which records set and never clear.
#[derive(Debug, Default)]
pub struct Images {
    /// What a batch notes: neighbours mostly share an image, so a list is enough.
    noted: Vec<(u64, u8)>,
    flags: FxHashMap<u64, u8>,
    names: FxHashMap<u64, String>,
}

impl Images {
    #[inline]
    pub fn note(&mut self, key: u64, flags: u8) {
        match self.noted.last_mut() {
            Some((last, known)) if *last == key => *known |= flags,
            _ => self.noted.push((key, flags)),
        }
    }

    pub fn name(&mut self, key: u64, name: impl FnOnce() -> String) {
        self.names.entry(key).or_insert_with(name);
    }

    pub fn add(&mut self, batch: Self) {
        if self.flags.len() <= MOST {
            batch
                .noted
                .into_iter()
                .for_each(|(key, set)| *self.flags.entry(key).or_default() |= set);
        }
        if self.names.len() < 1000 {
            self.names.extend(batch.names);
        }
    }

    /// Ends the file. Returns how many of its images have just these flags, and a name of one.
    pub fn take(&mut self, flags: u8) -> (u64, Option<String>) {
        let is_whole = self.flags.len() <= MOST;
        let count = self.flags.values().filter(|&&set| is_whole && set == flags).count();
        let named = self.names.drain().filter(|(key, _)| self.flags.get(key) == Some(&flags));
        let name = named.map(|(_, name)| name).min();
        self.flags.clear();
        (count as u64, name)
    }
}
