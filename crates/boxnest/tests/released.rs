//! Every public item that has been released, with its type. If this stops compiling, so do users'
//! programs. Add to it with each release, and never change what is here.

#![allow(clippy::type_complexity, reason = "the types are what is pinned")]

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::str::FromStr;

use boxnest::batch::{self, Boxes, Columns, Counts, LengthMismatch, Outers};
use boxnest::{
    Aabb, Edge, Index, InvalidBox, InvalidTile, Pairs, Reason, Relation, Role, Scalar, Tile,
    TooManyOuters, Verdict,
};

type Built<T = f64> = Result<Aabb<T>, InvalidBox>;

fn plain<T: Copy + Debug + Eq + Hash + Send + Sync + Unpin + 'static>() {}
fn shown<T: Display>() {}
fn ordered<T: Ord>() {}
fn error<T: Error>() {}
fn shared<T: Clone + Debug + Send + Sync>() {}

fn for_any_scalar<T: Scalar<Margin = M>, M>() {
    let _: fn(T, T, T, T) -> Built<T> = Aabb::new;
    let _: fn([T; 2], [T; 2]) -> Built<T> = Aabb::from_corners;
    let _: [fn(&Aabb<T>) -> T; 4] = [Aabb::min_x, Aabb::min_y, Aabb::max_x, Aabb::max_y];
    let _: [fn(Aabb<T>) -> [T; 4]; 2] = [Aabb::to_array, From::from];
    let _: fn(&Aabb<T>) -> ([T; 2], [T; 2]) = Aabb::corners;
    let _: fn(Aabb<T>) -> ([T; 2], [T; 2]) = From::from;
    let _: fn([T; 4]) -> Built<T> = TryFrom::try_from;
    let _: fn(([T; 2], [T; 2])) -> Built<T> = TryFrom::try_from;
    let _: fn(&Aabb<T>, &Aabb<T>) -> bool = Aabb::contains;
    let _: fn(&Aabb<T>, &Aabb<T>) -> Verdict<T> = Aabb::check;
    let _: fn(&Aabb<T>, &Aabb<T>) -> Option<Aabb<T>> = Aabb::clip;

    let _: fn([T; 4], [T; 4]) -> Result<Verdict<T>, InvalidBox> = Verdict::new;
    let _: fn(&Verdict<T>) -> bool = Verdict::contains;
    let _: fn(&Verdict<T>, Edge) -> bool = Verdict::holds;
    let _: fn(&Verdict<T>) -> Vec<Edge> = |verdict| verdict.failed().collect();
    let _: [fn(&Verdict<T>, Edge) -> T; 2] = [Verdict::outer, Verdict::inner];
    let _: fn(&Verdict<T>, Edge) -> Option<M> = Verdict::margin;
    let _: fn(&Verdict<T>) -> Relation = Verdict::relation;
    let _ = (shown::<Aabb<T>>, shown::<Verdict<T>>, shared::<Columns<T>>);

    let _ = |one: &Aabb<T>, rows: &Vec<[T; 4]>, array: &[[T; 4]; 2], column: &[T]| {
        let columns: Result<_, LengthMismatch> = Columns::new(column, column, column, column);
        batches(one, rows);
        batches(&rows[..], array);
        batches(columns.unwrap(), columns.unwrap());
    };
}

fn batches<T: Scalar>(outers: impl Outers<T> + Copy, inners: impl Boxes<T> + Copy) {
    let _: Result<(), LengthMismatch> = batch::failed_edges::<T>(outers, inners, &mut [0_u8]);
    let _: Result<(), LengthMismatch> = batch::contains::<T>(outers, inners, &mut [Some(true)]);
    let counts: Counts = batch::count::<T>(outers, inners).unwrap_or_default();
    let _: [usize; 3] = [counts.contained, counts.outside, counts.invalid];
}

#[test]
fn boxes_and_verdicts() {
    macro_rules! scalars {
        ($($t:ty),+ => $margin:ty) => { $(for_any_scalar::<$t, $margin>();)+ };
    }
    scalars!(f32, f64 => f64);
    scalars!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize => i128);
    let _: [fn(f64, f64, f64, f64) -> Built; 2] = [Aabb::from_xywh, Aabb::from_cxcywh];
    let _: fn(&Aabb, f64) -> Built = Aabb::<f64>::widen;
    let _: fn(&InvalidBox) -> Option<Role> = InvalidBox::role;
    let _: fn(&InvalidBox) -> Vec<(Edge, Reason)> = |error| error.faults().collect();
    let _ = (plain::<Aabb<i32>>, plain::<Verdict<i32>>, plain::<Counts>);
    let _ = (plain::<InvalidBox>, error::<InvalidBox>, plain::<Reason>);
    let _ = (plain::<LengthMismatch>, error::<LengthMismatch>);
    // With no type named, a literal is an `f64` and its methods are found.
    assert_eq!(Aabb::from_xywh(0.0, 0.0, 1.0, 1.0).unwrap().widen(1.0).unwrap().max_x(), 2.0);
    assert!(Aabb::new(0.0, 0.0, 1.0, 1.0).unwrap().widen(0.5).is_ok());
}

#[test]
fn names_and_bits() {
    const BITS: [u8; 2] = [Edge::MaxY.bit(), batch::INVALID];
    const NAMES: [&str; 4] =
        [Edge::MinY.name(), Edge::MinY.side(), Edge::MinY.side_y_down(), Relation::Inside.name()];
    assert_eq!((BITS, NAMES), ([8, 128], ["min_y", "bottom", "top", "inside"]));
    let [Edge::MinX, Edge::MaxX, Edge::MinY, Edge::MaxY] = Edge::ALL else { panic!() };
    assert_eq!(Edge::ALL.map(Edge::index), [0_usize, 2, 1, 3]);
    // Users may match on these without a wildcard.
    use {Edge::*, Relation::*, Role::*};
    let _ = |(MinX | MaxX | MinY | MaxY): Edge, (Outer | Inner): Role| ();
    let _ = |(Identical | Inside | Encloses | Disjoint | Touches | Overlaps): Relation| ();
    let _ = [Reason::NotFinite, Reason::Inverted];
    let _ = (plain::<Edge>, shown::<Edge>, ordered::<Edge>);
    let _ = (plain::<Role>, shown::<Role>, plain::<Relation>, shown::<Relation>);
}

#[test]
fn the_index() {
    let built: Result<Index, TooManyOuters> = Index::new([Aabb::new(0.0, 0.0, 2.0, 2.0).unwrap()]);
    let _: fn(&Index) -> &[Aabb] = Index::outers;
    let _: fn(&Index, &Aabb) -> Vec<usize> = Index::containing;
    let _: fn(&Index, &Aabb) -> Option<usize> = Index::first_containing;
    let _: fn(&Index, &Aabb) -> bool = Index::any_contains;
    let index = built.unwrap();
    let inners = [[3.0, 0.0, 1.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
    let pairs: Pairs = index.join(&inners);
    assert_eq!(pairs, index.join_on_threads(&inners, NonZeroUsize::MIN));
    assert_eq!((pairs.len(), Pairs::default().is_empty()), (1_usize, true));
    assert!(pairs.iter().clone().eq([(0_usize, 1_usize)]) && pairs.invalid().clone().eq([0_usize]));
    let _ = (shared::<Index>, shared::<Pairs>, plain::<TooManyOuters>, error::<TooManyOuters>);
}

#[test]
fn tiles() {
    type Named = Result<Tile, InvalidTile>;
    let _: [fn(u8, u32, u32) -> Named; 2] = [Tile::new, Tile::from_tms];
    let _: [fn(&str) -> Named; 2] = [Tile::from_quadkey, Tile::from_str];
    let _: [fn(&Aabb, u8) -> Option<Tile>; 2] = [Tile::containing, Tile::containing_mercator];
    let _: (fn(Tile) -> u8, [fn(Tile) -> u32; 2]) = (Tile::z, [Tile::x, Tile::y]);
    let _: fn(Tile) -> String = Tile::quadkey;
    let _: fn(Tile) -> Option<Tile> = Tile::parent;
    let _: fn(Tile) -> Option<[Tile; 4]> = Tile::children;
    let _: [fn(Tile) -> Aabb; 2] = [Tile::bounds, Tile::mercator_bounds];
    let _ = (plain::<Tile>, shown::<Tile>, ordered::<Tile>);
    let _ = (plain::<InvalidTile>, error::<InvalidTile>);
    assert_eq!(Tile::MAX_ZOOM, 30_u8);
}

#[cfg(feature = "serde")]
#[test]
fn serialised_forms() {
    let text = r#"[[0,1,2,3],"min_x","outer","overlaps"]"#;
    let values: (Aabb<i32>, Edge, Role, Relation) = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_string(&values).unwrap(), text);
}
