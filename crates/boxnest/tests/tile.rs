#![cfg(feature = "std")]

use boxnest::{Aabb, Tile};

/// Random tiles at every zoom, with the corners and the middle of the world among them.
fn tiles() -> impl Iterator<Item = Tile> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..=30).flat_map(|z| [z; 200]).map(move |z| {
        let last = (1_u32 << z) - 1;
        let mut line = || [0, last, last / 2, rng.u32(..=last), rng.u32(..=last)][rng.usize(..5)];
        Tile::new(z, line(), line()).unwrap()
    })
}

#[test]
fn a_child_lies_in_its_parent_and_shares_its_edges() {
    for tile in tiles() {
        let Some([north_west, .., south_east]) = tile.children() else { continue };
        for bounds in [Tile::bounds, Tile::mercator_bounds] {
            assert!(tile.children().unwrap().iter().all(|&c| bounds(tile).contains(&bounds(c))));
            let first = bounds(north_west);
            let last = bounds(south_east);
            let union = [first.min_x(), last.min_y(), last.max_x(), first.max_y()];
            assert_eq!(union, bounds(tile).to_array(), "{tile}");
        }
        assert_eq!(south_east.parent(), Some(tile));
    }
}

#[test]
fn a_tile_comes_back_from_its_bounds_and_its_names() {
    for tile in tiles() {
        assert_eq!(Tile::containing(&tile.bounds(), 30), Some(tile));
        assert_eq!(Tile::containing_mercator(&tile.mercator_bounds(), 30), Some(tile));
        assert_eq!(Tile::from_quadkey(&tile.quadkey()), Ok(tile));
        assert_eq!(tile.to_string().parse(), Ok(tile));
    }
}

#[test]
fn known_tiles() {
    assert_eq!(Tile::from_quadkey("0231"), Tile::new(4, 3, 6));
    assert_eq!(Tile::from_tms(8, 120, 132), Tile::new(8, 120, 123));
    let world = Tile::new(0, 0, 0).unwrap();
    assert!((world.bounds().max_y() - 85.051_128_779_806_6).abs() < 1e-12);
    assert_eq!(world.mercator_bounds().max_x(), 20_037_508.342_789_244);
    let origin = Aabb::new(0.0, 0.0, 0.0, 0.0).unwrap();
    assert_eq!(Tile::containing(&origin, 3), Tile::new(3, 4, 4).ok());
}

#[test]
fn tiles_that_do_not_exist() {
    for text in ["2/4/0", "31/0/0", "300/0/0", "1/-1/0", "1/0", ""] {
        assert!(text.parse::<Tile>().is_err(), "{text}");
    }
    assert!(Tile::from_quadkey("014").is_err());
    assert!(Tile::from_quadkey(&"0".repeat(31)).is_err());
}

#[test]
fn the_deepest_tile_is_the_one_that_a_descent_finds() {
    let mut rng = fastrand::Rng::with_seed(2);
    type Pair = (fn(Tile) -> Aabb, fn(&Aabb, u8) -> Option<Tile>);
    let both: [Pair; 2] =
        [(Tile::bounds, Tile::containing), (Tile::mercator_bounds, Tile::containing_mercator)];
    for (tile, (bounds, find)) in tiles().zip(both.into_iter().cycle()) {
        let edges = bounds(tile).to_array();
        let [a, b, c, d] = [0, 1, 0, 1].map(|axis| {
            let edge = edges[axis + 2 * rng.usize(..2)];
            let within = edges[axis] + rng.f64() * (edges[axis + 2] - edges[axis]);
            [edge, edge, edge.next_up(), edge.next_down(), within][rng.usize(..5)]
        });
        let inner = Aabb::new(a.min(c), b.min(d), a.max(c), b.max(d)).unwrap();
        let zoom = rng.u8(20..40);
        let holds = |tile: &Tile| tile.z() <= zoom && bounds(*tile).contains(&inner);
        let descent = std::iter::successors(Tile::new(0, 0, 0).ok().filter(holds), |tile| {
            tile.children()?.into_iter().rfind(holds)
        });
        assert_eq!(find(&inner, zoom), descent.last(), "{inner}");
    }
}

#[test]
fn only_the_part_on_the_map_is_covered() {
    let count = |bounds: [f64; 4], zoom| Tile::covering(&bounds.try_into().unwrap(), zoom).count();
    assert_eq!(
        [
            count([-200.0, -90.0, 200.0, 90.0], 2),
            count([0.0, 87.0, 1.0, 88.0], 2),
            count([0.0; 4], 31)
        ],
        [16, 0, 0]
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_tile_is_validated_as_it_is_read() {
    assert_eq!(
        serde_json::to_string(&serde_json::from_str::<Tile>("\"2/1/3\"").unwrap()).unwrap(),
        "\"2/1/3\""
    );
    assert!(serde_json::from_str::<Tile>("\"2/4/0\"").is_err());
}
