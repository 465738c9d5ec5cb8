"""A small call gives what the general reader gives, and a table in memory what its file gives."""

import copy
import dataclasses
import json
import pickle
import warnings
from collections import namedtuple
from types import SimpleNamespace

import boxnest
import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

FRAME = (1, 0, 6, 5)


def random_boxes(seed, count=20):
    origins, sizes = np.random.default_rng(seed).integers(0, 5, (2, count, 2))
    return np.hstack([origins, origins + sizes])


def in_columns(boxes):
    """Only the general reader takes a table."""
    return dict(zip(["a", "b", "c", "d"], np.asarray(boxes, float).T, strict=True))


LAYOUTS = {
    "float32": lambda boxes: boxes.astype(np.float32),
    "int32": lambda boxes: boxes.astype(np.int32),
    "with scores": lambda boxes: np.hstack([boxes, boxes[:, :2]]).astype(np.float32)[:, :4],
    "by column": lambda boxes: np.asfortranarray(boxes, float),
    "backward": lambda boxes: boxes[::-1, ::-1].copy()[::-1, ::-1],
    "other byte order": lambda boxes: boxes.astype(">f8"),
    "unaligned": lambda boxes: np.frombuffer(b"." + boxes.tobytes(), int, offset=1).reshape(-1, 4),
    "lists": lambda boxes: boxes.tolist(),
    "tuples": lambda boxes: [tuple(map(float, box)) for box in boxes],
    "detections": lambda boxes: SimpleNamespace(xyxy=boxes),
}
OPTIONS = [{}, {"tolerance": -1.5}, {"tolerance": "25%", "outer_format": "cxcywh"}]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same(layout, options):
    inners = random_boxes(1)
    outers = random_boxes(2)
    for call in boxnest.contains, boxnest.failed_edges, boxnest.straddles, boxnest.inside_share:
        for outer in FRAME, outers:
            got = call(outer, layout(inners), **options)
            want = call(outer, in_columns(inners), **options)
            assert got.dtype == want.dtype
            assert np.array_equal(got, want)
    got = boxnest.join(outers, layout(inners), **options)
    assert np.array_equal(got, boxnest.join(outers, in_columns(inners), **options))
    assert {side.dtype.name for side in got} == {"int64"}


@pytest.mark.parametrize("options", [*OPTIONS, {"y_down": True, "box_format": "xywh"}], ids=str)
def test_a_quick_verdict_is_a_whole_one(options):
    for box in random_boxes(3):
        want = boxnest.check(FRAME, in_columns([box]), **options)
        for use in [lambda it: it, copy.copy, lambda it: pickle.loads(pickle.dumps(it))]:
            assert use(boxnest.check(FRAME, tuple(box.tolist()), **options)) == want
        got = boxnest.check(FRAME, box.tolist(), **options)
        assert json.dumps(dataclasses.asdict(got)) == json.dumps(dataclasses.asdict(want))


def test_one_box_is_looked_up_as_many_are():
    index = boxnest.Index(random_boxes(4, 200), tolerance=-0.5)
    for box in random_boxes(5):
        assert np.array_equal(index.containing(box.tolist()), index.join([box])[0])


def test_outers_with_a_size_name_their_own_numbers_in_errors():
    assert boxnest.contains((5, 5, 2, 2), [(5, 5, 7, 7)], outer_format="xywh").all()
    for call in boxnest.contains, boxnest.join:
        with pytest.raises(boxnest.InvalidBox, match="row 1: outer width is -2"):
            call([(5, 5, 2, 2), (5, 5, -2, 2)], [(5, 5, 7, 7)] * 2, outer_format="xywh")


def test_detections_with_scores_get_advice():
    with pytest.raises(ValueError, match=r"boxes\[:, :4\]"):
        boxnest.contains(FRAME, np.zeros((3, 6)))


def test_a_row_is_read_by_its_labels():
    frame = pd.DataFrame({"id": ["a"], "xmin": [2], "xmax": [3], "ymin": [4], "ymax": [9]})
    Box = namedtuple("Box", "xmin xmax ymin ymax")
    rows = [frame.iloc[0], frame.iloc[0, 1:], Box(2, 3, 4, 9), next(frame.itertuples())]
    for row in [*rows, frame.to_records()[0], polars.from_pandas(frame).row(0, named=True)]:
        assert boxnest.check(FRAME, row).edges["max_y"].inner == 9
        assert boxnest.check(row, (2, 4, 3, 9)).relation == "identical"


def test_degrees_against_metres_are_a_doubt():
    metres = [(560_000, 5_930_000, 561_000, 5_931_000)]
    for inners in metres, pd.DataFrame(metres, columns=["minx", "miny", "maxx", "maxy"]):
        with pytest.raises(boxnest.Doubt, match="inners look like metres"):
            boxnest.contains((9, 53, 11, 54), inners)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        boxnest.contains((0, 0, 8000, 6000), [(1, 1, 2, 2)])


CONVENTIONS = {
    "Roboflow": (
        ["x", "y", "width", "height", "detection_id"],
        [[2, 2, 2, 2, "a"], [6, 4, 1, 1, "b"]],
    ),
    "map": (["left", "top", "right", "bottom"], [[1, 4, 2, 1], [1, 9, 2, 1]]),
    "screen": (["left", "top", "right", "bottom"], [[1, 1, 2, 4], [1, 1, 2, 9]]),
    "heights": (
        ["minx", "miny", "minz", "maxx", "maxy", "maxz"],
        [[1, 1, 0, 2, 2, 9], [1, 1, 9, 2, 2, 0]],
    ),
    "point with z": (["x", "y", "z"], [[1.0, 1.0, 5.0], [9.0, 1.0, 5.0]]),
    "pdfplumber": (
        ["x0", "top", "x1", "bottom", "width", "height"],
        [[1, 1, 3, 4, 2, 3], [5, 1, 7, 4, 2, 3]],
    ),
    "TensorFlow": (
        ["width", "height", "xmin", "ymin", "xmax", "ymax"],
        [[9, 9, 1, 1, 2, 2], [9, 9, 1, 1, 8, 2]],
    ),
    "Open Images": (
        ["ImageID", "XMin", "XMax", "YMin", "YMax"],
        [["a", 1, 6, 0, 1], ["a", 1, 2, 3, 6]],
    ),
    "Nominatim": (
        ["place_id", "boundingbox"],
        [[1, ["0", "1", "5", "6"]], [2, ["1", "6", "1", "2"]]],
    ),
    "CreateML": (
        ["label", "coordinates"],
        [
            ["a", {"x": 5, "y": 4, "width": 2, "height": 2}],
            ["b", {"x": 1, "y": 1, "width": 2, "height": 2}],
        ],
    ),
    "four corners": (
        [f"{a}{n}" for n in "1234" for a in "xy"],
        [[1, 1, 2, 1, 2, 2, 1, 2], [1, 1, 2, 1, 9, 2, 1, 2]],
    ),
    "spelt twice": (
        ["x1", "y1", "x2", "y2", "lon", "lat"],
        [[1, 1, 3, 3, 2, 2], [1, 1, 9, 3, 2, 2]],
    ),
}


@pytest.mark.parametrize("table", [pd.DataFrame, polars.DataFrame, pyarrow.Table.from_pylist, list])
@pytest.mark.parametrize(("names", "rows"), CONVENTIONS.values(), ids=CONVENTIONS)
def test_a_table_gets_the_verdicts_of_its_file(tmp_path, table, names, rows):
    records = [dict(zip(names, row, strict=True)) for row in rows]
    (tmp_path / "a.json").write_text(json.dumps(records))
    report = boxnest.scan(tmp_path / "a.json", outer=FRAME, records="all")
    verdicts = {"contained": True, "outside": False, "invalid": None}
    want = [verdicts[record["outcome"]] for record in report.records]
    assert want[0] != want[1]
    assert boxnest.contains(FRAME, table(records), invalid="mask").tolist() == want


def test_a_table_is_refused_where_its_file_is():
    with pytest.raises(boxnest.InvalidBox, match=r"row 0: inner z1 \(9\) is greater"):
        boxnest.contains(FRAME, {"x1": [1], "y1": [1], "z1": [9], "x2": [2], "y2": [2], "z2": [0]})
    with pytest.raises(ValueError, match="two readings fit"):
        boxnest.contains(
            FRAME, {"x1": [1], "y1": [1], "x2": [2], "y2": [2], "lon": [9], "lat": [9]}
        )
