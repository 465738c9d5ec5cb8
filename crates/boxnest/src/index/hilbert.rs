//! Puts points in an order in which neighbours mostly stay together.

/// More points than this in one cell of the curve get a curve of their own, so that outliers and
/// dense clusters cost no precision.
const CROWDED: usize = 64;
const DEEPEST: u8 = 8;

/// For the curve's turn, and four bits each of x and y: its next turn, and eight bits of the way along it.
/// A turn has one bit for swapping x and y, and one for mirroring both.
const STEPS: [u16; 1024] = {
    let mut steps = [0; 1024];
    let mut at = 0;
    while at < 1024 {
        let mut turn = at >> 8;
        let mut way = 0;
        let mut bit = 4;
        while bit > 0 {
            bit -= 1;
            let x = (at >> (4 + bit) & 1) ^ turn >> 1;
            let y = (at >> bit & 1) ^ turn >> 1;
            let (x, y) = if turn & 1 == 1 { (y, x) } else { (x, y) };
            way = way << 2 | (3 * x) ^ y;
            turn ^= if y == 0 { x << 1 | 1 } else { 0 };
        }
        steps[at] = (turn << 8 | way) as u16;
        at += 1;
    }
    steps
};

fn distance(x: u16, y: u16) -> u32 {
    let mut turn = 0;
    let mut way = 0;
    for shift in [12, 8, 4, 0] {
        let step = STEPS[usize::from(turn | (x >> shift & 15) << 4 | y >> shift & 15)];
        turn = step & 0x300;
        way = way << 8 | u32::from(step & 0xff);
    }
    way
}

/// This passes over a `next` that is NaN, as `f32::min` does. That is a function call in WebAssembly.
pub(super) fn lesser(least: f32, next: f32) -> f32 {
    if next < least { next } else { least }
}

pub(super) fn greater(greatest: f32, next: f32) -> f32 {
    if next > greatest { next } else { greatest }
}

/// The numbers below `count`, in the order of their points along a Hilbert curve.
pub(super) fn order(count: u32, point: impl Fn(u32) -> [f32; 2]) -> Vec<u32> {
    let mut entries: Vec<u64> = (0..count).map(u64::from).collect();
    sort(&mut entries, &point, 0);
    entries.iter().map(|&entry| entry as u32).collect()
}

/// An entry has its distance above its number.
fn sort(entries: &mut [u64], point: &impl Fn(u32) -> [f32; 2], depth: u8) {
    let mut least = [f32::MAX; 2];
    let mut greatest = [f32::MIN; 2];
    for [x, y] in entries
        .iter()
        .map(|&entry| point(entry as u32))
        .filter(|[x, y]| x.is_finite() & y.is_finite())
    {
        least = [lesser(least[0], x), lesser(least[1], y)];
        greatest = [greater(greatest[0], x), greater(greatest[1], y)];
    }
    let scale = [0, 1].map(|axis| 65535.0 / (f64::from(greatest[axis]) - f64::from(least[axis])));
    for entry in &mut *entries {
        let number = *entry as u32;
        let cell =
            |at: f32, axis: usize| ((f64::from(at) - f64::from(least[axis])) * scale[axis]) as u16;
        let [x, y] = point(number);
        *entry = u64::from(distance(cell(x, 0), cell(y, 1))) << 32 | u64::from(number);
    }
    sort_by_distance(entries);
    let len = entries.len();
    for cell in entries.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
        if (CROWDED..len).contains(&cell.len()) && depth < DEEPEST {
            sort(cell, point, depth + 1);
        }
    }
}

/// A radix sort: each pass orders the entries by one byte of their distances, from the lowest, and keeps
/// the order of the pass before. It is quicker than `sort_unstable`, and far less code in WebAssembly.
fn sort_by_distance(entries: &mut [u64]) {
    let mut spare = vec![0; entries.len()];
    for shift in [32, 48] {
        order_by_byte(entries, &mut spare, shift);
        order_by_byte(&spare, entries, shift + 8);
    }
}

fn order_by_byte(entries: &[u64], ordered: &mut [u64], shift: u32) {
    let byte = |entry: u64| usize::from((entry >> shift) as u8);
    let mut places = [0; 256];
    for &entry in entries {
        places[byte(entry)] += 1;
    }
    // Each count becomes the place of the first entry that has this byte.
    let mut before = 0;
    for place in &mut places {
        before += core::mem::replace(place, before);
    }
    for &entry in entries {
        let place = &mut places[byte(entry)];
        ordered[*place] = entry;
        *place += 1;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_radix_sort_agrees_with_the_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, mask) in [(0, !0), (1, !0), (5000, !0), (5000, 0x0100_0301)] {
            let entry = |number| u64::from(random.u32(..) & mask) << 32 | number;
            let mut entries: Vec<u64> = (0..count).map(entry).collect();
            let mut expected = entries.clone();
            expected.sort_unstable();
            super::sort_by_distance(&mut entries);
            assert_eq!(entries, expected);
        }
    }

    #[test]
    fn the_curve_moves_one_cell_at_a_time() {
        let mut cells: Vec<_> = (0..64).flat_map(|x| (0..64).map(move |y| (x, y))).collect();
        cells.sort_by_key(|&(x, y)| super::distance(x, y));
        assert!(
            cells
                .windows(2)
                .all(|two| two[0].0.abs_diff(two[1].0) + two[0].1.abs_diff(two[1].1) == 1)
        );
    }
}
