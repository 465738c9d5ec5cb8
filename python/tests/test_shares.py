import boxnest
import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas
import pytest
import shapely

NAMES = ["xmin", "ymin", "xmax", "ymax"]


def lattice(seed, count, room=20, size=7):
    rng = np.random.default_rng(seed)
    origins = rng.integers(0, room, (count, 2))
    return np.hstack([origins, origins + rng.integers(1, size, (count, 2))])


def by_hand(outers, inners, percent, best, is_candidate):
    pairs = []
    for i, inner in enumerate(inners):
        sides = np.minimum(outers[:, 2:], inner[2:]) - np.maximum(outers[:, :2], inner[:2])
        common, whole = sides.prod(1), (inner[2:] - inner[:2]).prod()
        enough = (sides >= 0).all(1) & (100 * common >= percent * whole)
        found = [o for o in np.flatnonzero(enough) if is_candidate(o, i)]
        if best:
            areas = (outers[:, 2:] - outers[:, :2]).prod(1)
            found = sorted(found, key=lambda o: (-common[o], areas[o]))[:1]
        pairs += [(o, i) for o in found]
    return pairs


def listed(pairs):
    return list(zip(*pairs, strict=True))


@pytest.mark.parametrize("percent", [0, 30, 80, 100])
@pytest.mark.parametrize("best", [False, True])
def test_joins_by_share_equal_a_plain_search(percent, best):
    outers, inners = lattice(1, 200), lattice(2, 150)
    keys = np.random.default_rng(3).choice([5, 5, 5, -2, 9], 200)
    how = {"min_inside": percent / 100, "best": best}
    want = by_hand(outers, inners, percent, best, lambda o, i: True)
    assert listed(boxnest.join(outers, inners, **how)) == want
    assert (
        listed(dask.compute(*boxnest.join(outers, da.from_array(inners, (40, 4)), **how))) == want
    )
    keyed = by_hand(outers, inners, percent, best, lambda o, i: keys[o] == keys[i])
    assert listed(boxnest.join(outers, inners, on=(keys, keys[:150]), **how)) == keyed
    for own in keys, np.sort(keys), keys.astype(str):
        within = by_hand(outers, outers, percent, best, lambda o, i, k=own: o != i and k[o] == k[i])
        assert listed(boxnest.nested(outers, on=own, **how)) == within


def test_a_join_by_share_refuses_an_invalid_inner_or_leaves_it_out():
    outers, inners = lattice(1, 200), lattice(2, 5000).astype(float)
    want = listed(boxnest.join(outers, inners, min_inside=0.8))
    row = next(inner for _, inner in want if inner > 4500)
    inners[row] = inners[row, [2, 3, 0, 1]]
    with pytest.raises(boxnest.InvalidBox) as error:
        boxnest.join(outers, inners, min_inside=0.8)
    assert error.value.row == row
    masked = boxnest.join(outers, inners, min_inside=0.8, invalid="mask")
    assert listed(masked) == [(outer, inner) for outer, inner in want if inner != row]


def test_nested_keeps_whole_images_together_on_any_number_of_threads():
    boxes, images = lattice(4, 30_000), np.arange(30_000) // 7
    outer, inner = boxnest.join(boxes, boxes, on=(images, images))
    want = outer[outer != inner], inner[outer != inner]
    for threads in 1, 3:
        assert np.array_equal(boxnest.nested(boxes, on=images, threads=threads), want)


def test_nested_refuses_an_invalid_box_or_leaves_it_out():
    boxes = [(0, 0, np.inf, 9), (0, 0, 5, 5), (1, 1, 2, 2), (1, 1, 2, 2)]
    with pytest.raises(boxnest.InvalidBox) as error:
        boxnest.nested(boxes, on=[2, 2, 2, 1])
    assert error.value.row == 0
    assert listed(boxnest.nested(boxes, on=["a", "a", "a", None], invalid="mask")) == [(1, 2)]
    assert listed(boxnest.nested([])) == []


def test_covered_agrees_with_shapely():
    outers, inners = lattice(5, 70), lattice(6, 300)
    want = shapely.union_all(shapely.box(*outers.T)).covers(shapely.box(*inners.T))
    assert 30 < (want & ~boxnest.Index(outers).contains(inners)).sum() < 250
    frame = dd.from_pandas(pandas.DataFrame(inners, columns=NAMES), npartitions=3)
    for given in inners, da.from_array(inners, (70, 4)), frame:
        assert np.array_equal(dask.compute(boxnest.covered(outers, given))[0], want)
    assert not boxnest.covered(outers, inners, on=([1] * 70, [2] * 300)).any()
    assert boxnest.covered(outers, [(2, 2, 1, 1)], invalid="mask").tolist() == [None]


def test_locate_explains_a_miss_by_an_outer_that_it_is_in():
    index = boxnest.Index([(0, 0, 10, 10), (11, -20, 40, 40)], tolerance=0.25)
    place = index.locate((8, 5, 10.5, 20))
    assert (bool(place), place.nearest, place.verdict.edges["max_x"].margin) == (False, 0, -0.25)
    place = index.locate((1, 1), box_format="xy")
    assert (place.outers.tolist(), place.nearest, place.verdict) == ([0], None, None)
    assert boxnest.Index([]).locate((0, 0, 1, 1)).nearest is None


def test_a_scan_has_the_columns_of_union(tmp_path):
    (tmp_path / "o.csv").write_text("id,minx,miny,maxx,maxy\nw,0,0,10,10\ne,10,0,20,10\n")
    (tmp_path / "a.csv").write_text("minx,miny,maxx,maxy\n8,1,16,3\n8,1,24,3\n2,2,1,1\n")
    report = boxnest.scan(tmp_path / "a.csv", outers=tmp_path / "o.csv", union=True, records="all")
    assert report.records[1]["uncovered"] == [20, 1, 24, 3]
    assert pandas.DataFrame(report.table()).outer_ids.tolist() == ["w; e", "w; e", ""]
