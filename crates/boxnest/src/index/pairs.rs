//! The result of a join, and the threads that make it.

use core::sync::atomic::{AtomicUsize, Ordering};

use crate::batch::View;

/// The inners that a thread takes at a time.
const PART: usize = 1 << 14;

/// Which outers contain which inners: the result of [`Index::join`](super::Index::join).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairs {
    parts: Vec<Part>,
}

/// The pairs of [`PART`] inners, or of the last few.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Part {
    /// How many outers contain each inner.
    pub counts: Vec<u32>,
    pub outers: Vec<u32>,
    pub invalid: Vec<usize>,
}

impl Pairs {
    /// The number of pairs.
    pub fn len(&self) -> usize {
        self.parts.iter().map(|part| part.outers.len()).sum()
    }

    /// Whether no outer contains any inner.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each `(outer, inner)`, sorted by inner and then by outer.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let lists = self.lists().enumerate();
        lists.flat_map(|(inner, outers)| outers.iter().map(move |&outer| (outer as usize, inner)))
    }

    /// For each inner in turn, the outers that contain it.
    fn lists(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.parts.iter().flat_map(|part| {
            let mut rest = &part.outers[..];
            part.counts
                .iter()
                .map(move |&count| rest.split_off(..count as usize).unwrap_or_default())
        })
    }

    /// For runs of inners: how many outers contain each, and those outers. Not part of the stable API.
    #[doc(hidden)]
    pub fn parts(&self) -> impl Iterator<Item = (&[u32], &[u32])> {
        self.parts.iter().map(|part| (&part.counts[..], &part.outers[..]))
    }

    /// The inners that are not valid boxes, in order. They have no verdict.
    pub fn invalid(&self) -> impl Iterator<Item = usize> + Clone {
        let parts = self.parts.iter().enumerate();
        parts.flat_map(|(nth, part)| part.invalid.iter().map(move |inner| nth * PART + inner))
    }
}

pub(super) fn gather(
    inners: View<f64>,
    threads: usize,
    join: impl Fn(View<f64>) -> Part + Sync,
) -> Pairs {
    let next = AtomicUsize::new(0);
    let work = || {
        let starts = core::iter::repeat_with(|| next.fetch_add(PART, Ordering::Relaxed));
        let part = |start| (start, join(inners.slice(start..inners.len().min(start + PART))));
        starts.take_while(|&start| start < inners.len()).map(part).collect::<Vec<_>>()
    };
    let mut parts = std::thread::scope(|scope| {
        // A thread that the system refuses leaves its share to the others.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> =
            (1..threads.min(inners.len().div_ceil(PART))).filter_map(spawn).collect();
        let mut parts = work();
        for thread in others {
            parts.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        parts
    });
    parts.sort_unstable_by_key(|(start, _)| *start);
    Pairs { parts: parts.into_iter().map(|(_, part)| part).collect() }
}
