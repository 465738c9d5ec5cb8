//! The nearest miss: the outer that a box overshoots least, in total over its four edges.

use crate::problem::Bounds;

const LEAF: usize = 8;

/// A binary tree over the outers, halved by their centres, in one array.
pub(crate) struct Nearest {
    outers: Vec<(Bounds, usize)>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    envelope: Bounds,
    /// The greatest width and height below.
    size: [f64; 2],
    /// The least number of an outer below, which settles ties.
    first: usize,
}

fn overshoot(outer: &Bounds, inner: &Bounds, axis: usize) -> f64 {
    (outer[axis] - inner[axis]).max(0.0) + (inner[axis + 2] - outer[axis + 2]).max(0.0)
}

pub(crate) fn union(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

impl Nearest {
    pub fn new(outers: &[Bounds]) -> Self {
        let mut outers: Vec<_> = outers.iter().copied().zip(0..).collect();
        let mut nodes = vec![Node::default(); 2 * outers.len().div_ceil(LEAF).next_power_of_two()];
        if !outers.is_empty() {
            build(&mut nodes, 1, &mut outers);
        }
        Self { outers, nodes }
    }

    pub fn extent(&self) -> Option<Bounds> {
        (!self.outers.is_empty()).then(|| self.nodes[1].envelope)
    }

    /// The first of the outers that `inner` overshoots least.
    pub fn miss(&self, inner: &Bounds) -> Option<usize> {
        let mut best = (f64::INFINITY, usize::MAX);
        self.search(1, &self.outers, inner, &mut best);
        (best.1 != usize::MAX).then_some(best.1)
    }

    fn search(
        &self,
        node: usize,
        outers: &[(Bounds, usize)],
        inner: &Bounds,
        best: &mut (f64, usize),
    ) {
        if outers.len() <= LEAF {
            for (outer, number) in outers {
                let candidate = (overshoot(outer, inner, 0) + overshoot(outer, inner, 1), *number);
                if candidate < *best {
                    *best = candidate;
                }
            }
            return;
        }
        let (low, high) = outers.split_at(outers.len() / 2);
        let mut halves = [(2 * node, low), (2 * node + 1, high)]
            .map(|(node, half)| (self.nodes[node].best_case(inner), node, half));
        if halves[1].0 < halves[0].0 {
            halves.reverse();
        }
        for (best_case, node, half) in halves {
            if best_case < *best {
                self.search(node, half, inner, best);
            }
        }
    }
}

impl Node {
    /// No outer below does better than the envelope, or takes in more than its own size.
    fn best_case(&self, inner: &Bounds) -> (f64, usize) {
        let least = |axis: usize| {
            let too_big = (inner[axis + 2] - inner[axis]).min(f64::MAX) - self.size[axis];
            overshoot(&self.envelope, inner, axis).max(too_big)
        };
        (least(0) + least(1), self.first)
    }
}

fn build(nodes: &mut [Node], node: usize, outers: &mut [(Bounds, usize)]) {
    let of = |&(envelope, first): &(Bounds, usize)| Node {
        envelope,
        size: [0, 1].map(|axis| envelope[axis + 2] - envelope[axis]),
        first,
    };
    let whole = outers.iter().map(of).fold(of(&outers[0]), |a, b| Node {
        envelope: union(a.envelope, b.envelope),
        size: [0, 1].map(|axis| a.size[axis].max(b.size[axis])),
        first: a.first.min(b.first),
    });
    nodes[node] = whole;
    if outers.len() > LEAF {
        let play = |axis: usize| whole.envelope[axis + 2] - whole.envelope[axis] - whole.size[axis];
        let (axis, middle) = (usize::from(play(1) > play(0)), outers.len() / 2);
        let centre = |outer: &Bounds| outer[axis].midpoint(outer[axis + 2]);
        outers.select_nth_unstable_by(middle, |a, b| centre(&a.0).total_cmp(&centre(&b.0)));
        let (low, high) = outers.split_at_mut(middle);
        build(nodes, 2 * node, low);
        build(nodes, 2 * node + 1, high);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_a_plain_scan() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random_box = |size: u8| {
            let [x, y, w, h] = [100, 100, size, size].map(|most| f64::from(rng.u8(..most)));
            [x, y, x + w, y + h]
        };
        for count in (0..40).chain([500]) {
            let outers: Vec<_> = (0..count).map(|_| random_box(12)).collect();
            let nearest = Nearest::new(&outers);
            for _ in 0..50 {
                let inner = random_box(40);
                let total = |&i: &usize| [0, 1].map(|a| overshoot(&outers[i], &inner, a) as u32);
                let want = (0..count).min_by_key(|i| total(i).iter().sum::<u32>());
                assert_eq!(nearest.miss(&inner), want);
            }
        }
    }
}
