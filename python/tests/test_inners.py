import pickle

import boxnest
import dask.array as da
import numpy as np
import pandas as pd
import pytest

# Written by the first release that had an InnerIndex: an invalid box, and then 1, 1, 2, 2.
STORED = (
    b"cboxnest\nInnerIndex\n)\x81}(Vboxes\nC@"
    + np.array([[np.nan] * 4, [1, 1, 2, 2]], "<f8").tobytes()
    + b"ub."
)


def test_answers_are_those_of_a_scan_and_survive_a_pickle():
    boxes = np.random.default_rng(1).integers(0, 30, (3000, 4)).astype(np.float32)
    boxes[::7, 0] = np.nan
    index = boxnest.InnerIndex(boxes, box_format="xywh", invalid="mask")
    options = {"box_format": "xywh", "invalid": "mask"}
    for each in index, pickle.loads(pickle.dumps(index)):
        assert len(each) == 3000
        for viewport in (
            (5, 5, 30, 40),
            np.array([0.0, 3, 9, 99]),
            "xywh:1,1,20,20",
            [0, 0, 1e300, 9],
        ):
            within = np.flatnonzero(boxnest.contains(viewport, boxes, **options).filled())
            straddling = np.flatnonzero(boxnest.straddles(viewport, boxes, **options).filled())
            assert sorted(each.within(viewport)) == within.tolist()
            assert sorted(each.straddling(viewport)) == straddling.tolist()
            assert each.count_within(viewport) == len(within) > 0


def test_a_stored_index_loads():
    assert pickle.loads(STORED).within((0, 0, 9, 9)).tolist() == [1]


def test_invalid_boxes_raise():
    with pytest.raises(boxnest.InvalidBox) as error:
        boxnest.InnerIndex([(0, 0, 1, 1), (2, 0, 1, 1)])
    assert error.value.row == 1
    index = boxnest.InnerIndex([])
    assert index.within((0, 0, 1, 1)).dtype == np.int64
    for viewport in (2, 0, 1, 1), (0, 0, np.nan, 1), np.ma.array([0.0, 0, 1, 1], mask=[1, 0, 0, 0]):
        with pytest.raises(boxnest.InvalidBox):
            index.within(viewport)
    with pytest.raises(ValueError, match="round"):
        index.within((0, 0, 2**53 + 1, 1))


def test_tiles_are_those_of_one_box():
    corners = np.random.default_rng(2).uniform(-90, 90, (300, 2))
    boxes = np.hstack([corners, corners + 0.01])
    for box, *found in zip(boxes, *boxnest.tiles(boxes, max_zoom=12), strict=True):
        tile = boxnest.Tile.containing(box, max_zoom=12)
        assert found == ([tile.z, tile.x, tile.y] if tile else [-1] * 3)
    assert boxnest.tiles([(1, 0, 0, 0)], invalid="mask")[0].tolist() == [None]
    with pytest.raises(boxnest.InvalidBox):
        boxnest.tiles([(1, 0, 0, 0)])


def test_points():
    points = np.array([[1, 5], [11, 1], [10, 0]])
    frame = pd.DataFrame({"lat": points[:, 1], "lon": points[:, 0]})
    for given in points, points.tolist(), tuple(points.T), frame, da.from_array(points, 2):
        mask = boxnest.contains((0, 0, 10, 5), given, box_format="xy")
        assert np.asarray(mask).tolist() == [True, False, True]
    assert boxnest.check((0, 0, 1, 1), (1, 1), box_format="xy")
    assert boxnest.clip((0, 0, 10, 5), points, box_format="xy")[1].tolist() == [10, 1]
    with pytest.raises(ValueError, match="points"):
        boxnest.contains((0, 0, 1, 1), np.zeros((3, 4)), box_format="xy")
