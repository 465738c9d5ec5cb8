//! The result of a join, and the threads that make it.

use core::sync::atomic::{AtomicUsize, Ordering};

use crate::batch::View;

/// The inners that a thread takes at a time.
const SEGMENT: usize = 1 << 14;

/// Which outers contain which inners: the result of [`Index::join`](super::Index::join).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairs {
    segments: Vec<Segment>,
}

/// The pairs of [`SEGMENT`] inners, or of the last few.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Segment {
    /// How many outers contain each inner.
    pub counts: Vec<u32>,
    pub outers: Vec<u32>,
    pub invalid: Vec<usize>,
}

impl Pairs {
    /// The number of pairs.
    pub fn len(&self) -> usize {
        self.segments.iter().map(|segment| segment.outers.len()).sum()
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
        self.segments.iter().flat_map(|segment| {
            let mut rest = &segment.outers[..];
            segment
                .counts
                .iter()
                .map(move |&count| rest.split_off(..count as usize).unwrap_or_default())
        })
    }

    /// For runs of inners: how many outers contain each, and those outers. Not part of the stable API.
    #[doc(hidden)]
    pub fn segments(&self) -> impl Iterator<Item = (&[u32], &[u32])> {
        self.segments.iter().map(|segment| (&segment.counts[..], &segment.outers[..]))
    }

    /// The inners that are not valid boxes, in order. They have no verdict.
    pub fn invalid(&self) -> impl Iterator<Item = usize> + Clone {
        let segments = self.segments.iter().enumerate();
        segments.flat_map(|(nth, segment)| {
            segment.invalid.iter().map(move |inner| nth * SEGMENT + inner)
        })
    }
}

pub(super) fn gather(
    inners: View<f64>,
    threads: usize,
    join: impl Fn(View<f64>) -> Segment + Sync,
) -> Pairs {
    let next = AtomicUsize::new(0);
    let work = || {
        let starts = core::iter::repeat_with(|| next.fetch_add(SEGMENT, Ordering::Relaxed));
        let segment = |start| (start, join(inners.slice(start..inners.len().min(start + SEGMENT))));
        starts.take_while(|&start| start < inners.len()).map(segment).collect::<Vec<_>>()
    };
    let mut segments = std::thread::scope(|scope| {
        // A thread that the system refuses leaves its share to the others.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> =
            (1..threads.min(inners.len().div_ceil(SEGMENT))).filter_map(spawn).collect();
        let mut segments = work();
        for thread in others {
            segments.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        segments
    });
    segments.sort_unstable_by_key(|(start, _)| *start);
    Pairs { segments: segments.into_iter().map(|(_, segment)| segment).collect() }
}
