//! The rule for single boxes and the batch functions, through the public API.

use std::collections::BTreeSet;

use boxnest::{Aabb, Edge, Reason, Relation, Role, Verdict, batch};

fn lattice() -> Vec<[i32; 4]> {
    let spans: Vec<_> = (0..4).flat_map(|min| (min..4).map(move |max| (min, max))).collect();
    spans.iter().flat_map(|x| spans.iter().map(move |y| [x.0, y.0, x.1, y.1])).collect()
}

fn points(b: [i32; 4]) -> BTreeSet<(i32, i32)> {
    (b[0]..=b[2]).flat_map(|x| (b[1]..=b[3]).map(move |y| (x, y))).collect()
}

#[test]
fn every_pair_on_a_lattice_agrees_with_sets_of_points() {
    for outer in lattice() {
        for inner in lattice() {
            let around = points(outer);
            let within = points(inner);
            let verdict = Verdict::new(outer, inner).unwrap();
            assert_eq!(verdict.contains(), within.is_subset(&around));
            let floats = Verdict::new(outer.map(f64::from), inner.map(f64::from)).unwrap();
            assert_eq!(floats.relation(), verdict.relation());

            let beyond = [
                within.iter().any(|p| around.iter().all(|q| p.0 < q.0)),
                within.iter().any(|p| around.iter().all(|q| p.0 > q.0)),
                within.iter().any(|p| around.iter().all(|q| p.1 < q.1)),
                within.iter().any(|p| around.iter().all(|q| p.1 > q.1)),
            ];
            assert_eq!(Edge::ALL.map(|edge| !verdict.holds(edge)), beyond);
            assert_eq!(Edge::ALL.map(|edge| verdict.margin(edge).unwrap() < 0), beyond);

            let before = |a: &BTreeSet<(i32, i32)>, b: &BTreeSet<(i32, i32)>| {
                a.iter().all(|p| b.iter().all(|q| p.0 <= q.0))
                    || a.iter().all(|p| b.iter().all(|q| p.1 <= q.1))
            };
            let relation = [
                (within == around, Relation::Identical),
                (within.is_subset(&around), Relation::Inside),
                (within.is_superset(&around), Relation::Encloses),
                (within.is_disjoint(&around), Relation::Disjoint),
                (before(&within, &around) || before(&around, &within), Relation::Touches),
                (true, Relation::Overlaps),
            ];
            assert_eq!(verdict.relation(), relation.iter().find(|r| r.0).unwrap().1);

            let cut = Aabb::try_from(outer).unwrap().clip(&inner.try_into().unwrap());
            assert_eq!(cut.map(|cut| points(cut.into())).unwrap_or_default(), &around & &within);
        }
    }
}

#[test]
fn margins_survive_the_extremes_of_every_type() {
    macro_rules! widest_margin {
        ($t:ty) => {{
            let min = <$t>::MIN;
            let max = <$t>::MAX;
            let verdict = Verdict::new([min; 4], [max; 4]).unwrap();
            assert_eq!(verdict.failed().collect::<Vec<_>>(), [Edge::MaxX, Edge::MaxY]);
            (verdict.margin(Edge::MinX), verdict.margin(Edge::MaxX))
        }};
    }
    assert_eq!(widest_margin!(i8), (Some(255), Some(-255)));
    assert_eq!(widest_margin!(u64), (Some(u64::MAX.into()), Some(-i128::from(u64::MAX))));
    assert_eq!(widest_margin!(i64), widest_margin!(u64));
    assert_eq!(widest_margin!(i128), (None, None));
    assert_eq!(widest_margin!(u128), (None, None));
    assert_eq!(widest_margin!(f32).0, Some(2.0 * f64::from(f32::MAX)));
    assert_eq!(widest_margin!(f64), (None, None));
}

#[test]
fn an_error_says_which_box_which_field_and_why() {
    let error = Verdict::new([0.0, 0.0, f64::INFINITY, 1.0], [0.0; 4]).unwrap_err();
    assert_eq!(error.role(), Some(Role::Outer));
    assert_eq!(error.faults().collect::<Vec<_>>(), [(Edge::MaxX, Reason::NotFinite)]);

    // The sum rounds the negative size away, but the box is still inverted.
    let error = Aabb::from_xywh(0.0, 1e30, 1.0, -1.0).unwrap_err();
    assert_eq!(error.faults().collect::<Vec<_>>(), [(Edge::MinY, Reason::Inverted)]);
}

#[test]
fn masks_and_counts_follow_the_bits_across_blocks() {
    let outer = Aabb::new(1, 1, 3, 3).unwrap();
    let inners: Vec<_> = lattice().into_iter().chain([[2, 0, 1, 0]]).cycle().take(2500).collect();
    let want: Vec<_> = inners.iter().map(|&b| Some(outer.contains(&b.try_into().ok()?))).collect();

    let mut mask = vec![None; inners.len()];
    batch::contains(&outer, &inners[..], &mut mask).unwrap();
    assert_eq!(mask, want);

    let counts = batch::count(&vec![outer.to_array(); 2500][..], &inners[..]).unwrap();
    let tally = |verdict| want.iter().filter(|&&v| v == verdict).count();
    assert_eq!(
        [counts.contained, counts.outside, counts.invalid],
        [Some(true), Some(false), None].map(tally)
    );
}

#[test]
fn lengths_that_differ_are_an_error() {
    assert!(batch::failed_edges(&[[0; 4]; 2], &[[0; 4]; 2], &mut [0; 3]).is_err());
    assert!(batch::count(&[[0; 4]; 1], &[[0; 4]; 2]).is_err());
    assert!(batch::Columns::new(&[0], &[0], &[0], &[]).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn serde_validates() {
    let aabb: Aabb<i32> = serde_json::from_str("[0,1,2,3]").unwrap();
    assert_eq!(serde_json::to_string(&aabb).unwrap(), "[0,1,2,3]");
    assert!(serde_json::from_str::<Aabb>("[2,0,1,1]").is_err());
}

#[test]
fn shares_and_straddlers_agree_with_the_verdict_at_any_magnitude() {
    let mut rng = fastrand::Rng::with_seed(4);
    let values = [f64::MIN, -1e300, -1.0, -5e-324, 0.0, 5e-324, 0.1, 0.3, 1e16, f64::MAX];
    let mut random_box = |_| {
        let [a, b, c, d] = [(); 4].map(|()| values[rng.usize(..values.len())]);
        [a.min(c), b.min(d), a.max(c), b.max(d)]
    };
    let [outers, inners] = [(); 2].map(|()| (0..20_000).map(&mut random_box).collect::<Vec<_>>());
    let mut shares = vec![None; inners.len()];
    let mut mask = vec![None; inners.len()];
    boxnest::batch::inside_share(&outers, &inners, &mut shares).unwrap();
    boxnest::batch::straddles(&outers, &inners, &mut mask).unwrap();
    for nth in 0..inners.len() {
        let verdict = boxnest::Verdict::new(outers[nth], inners[nth]).unwrap();
        let share = shares[nth].unwrap();
        let is_apart = verdict.relation() == boxnest::Relation::Disjoint;
        assert!(
            (0.0..=1.0).contains(&share) && (share == 1.0) == verdict.contains(),
            "{verdict:?}"
        );
        assert!(mask[nth] == Some(!verdict.contains() && !is_apart) && (share == 0.0 || !is_apart));
    }
}
