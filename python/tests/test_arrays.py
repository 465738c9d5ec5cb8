import _thread
import doctest
import pickle
import subprocess
import sys
import threading
import tracemalloc

import boxnest
import geopandas
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import shapely

OUTER = (0, 0, 10, 10)
ROWS = [[1, 2, 3, 4], [-1, 2, 11, 4], [0, 0, 10, 10], [1, -2, 3, 4], [1, 2, 3, 14]]
BITS = [0, 3, 0, 4, 8]
ARRAY = np.array(ROWS, float)
NAMED = dict(zip(["xmin", "ymin", "xmax", "ymax"], ARRAY.T, strict=True))
SHUFFLED = {"score": np.ones(5), **dict(reversed(NAMED.items()))}
SHAPES = shapely.box(*ARRAY.T)


class BrainFloats:
    """As a tensor of a type that NumPy lacks."""

    dtype = "torch.bfloat16"

    def detach(self):
        return self

    def float(self):
        return ARRAY.astype(np.float32)


class Tensor:
    """Offers its memory as the tensor libraries do."""

    def __dlpack__(self, **options):
        return ARRAY.__dlpack__(**options)

    def __dlpack_device__(self):
        return ARRAY.__dlpack_device__()


HOLDERS = {
    "lists": ROWS,
    **{dtype: ARRAY.astype(dtype) for dtype in ["f2", "f4", ">f8", "g", "i1", "i8", "O"]},
    "fortran": np.asfortranarray(ARRAY),
    "strided": np.repeat(np.repeat(ARRAY, 2, 0), 2, 1)[::2, ::2],
    "reversed": ARRAY[::-1].copy()[::-1],
    "unaligned": np.frombuffer(b"\0" + ARRAY.tobytes(), offset=1).reshape(-1, 4),
    "columns": tuple(ARRAY.T),
    "column lists": tuple(ARRAY.T.tolist()),
    "mixed columns": [
        ARRAY[:, 0].astype("f4"),
        pd.Series(ARRAY[:, 1]),
        pl.Series(ARRAY[:, 2]),
        pa.array(ARRAY[:, 3].astype(int)),
    ],
    "dict": SHUFFLED,
    "dicts": pd.DataFrame(SHUFFLED).to_dict("records"),
    "pandas": pd.DataFrame(SHUFFLED),
    "pandas unnamed": pd.DataFrame(ARRAY),
    "pandas nullable": pd.DataFrame(NAMED).convert_dtypes(),
    "pandas sized": pd.DataFrame(
        {"x": ARRAY[:, 0], "y": ARRAY[:, 1], "w": [2, 12, 10, 2, 2], "h": [2, 2, 10, 6, 12]}
    ),
    "pandas packed": pd.DataFrame({"bbox": ROWS, "id": range(5)}),
    "polars": pl.DataFrame(SHUFFLED),
    "polars array": pl.Series(ARRAY),
    "arrow": pa.table(SHUFFLED),
    "arrow struct": pa.table({"bbox": pa.table(NAMED).to_struct_array()}),
    "arrow lists": pa.array(ROWS, pa.list_(pa.float32(), 4)),
    "tensor": Tensor(),
    "bfloat16": BrainFloats(),
    "shapely": SHAPES,
    "shapely list": list(SHAPES),
    "geopandas": geopandas.GeoDataFrame({"x": range(5), "y": range(5)}, geometry=SHAPES),
}


@pytest.mark.parametrize("name", HOLDERS)
def test_boxes_as_people_hold_them(name):
    assert boxnest.failed_edges(OUTER, HOLDERS[name]).tolist() == BITS
    assert boxnest.join([OUTER], HOLDERS[name])[1].tolist() == [0, 2]


def test_one_outer_or_one_for_each_inner():
    for outer in shapely.box(*OUTER), "xywh:0,0,10,10", [OUTER], np.array([OUTER] * 5, "f4"):
        assert boxnest.failed_edges(outer, ARRAY).tolist() == BITS
    assert boxnest.contains(ARRAY, ARRAY[::-1]).tolist() == [False, False, True, False, True]
    assert boxnest.contains([OUTER] * 5, ARRAY, tolerance="10%").tolist() == [
        True,
        True,
        True,
        False,
        False,
    ]
    assert not boxnest.contains(OUTER, ARRAY, tolerance=-6).any()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_contiguous_floats_are_not_copied(dtype, order):
    boxes = np.zeros((200_000, 4), dtype, order)
    tracemalloc.start()
    assert boxnest.contains(OUTER, boxes).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * len(boxes)


def test_mixed_types_never_round_a_bound():
    assert not boxnest.contains((0, 0, 0.1, 1), np.array([[0, 0, 0.1, 1]], "f4"))[0]
    big = 2**60
    for dtype in "i8", "u8", "O":
        inners = np.array([[0, 0, big + 1, 1], [0, 0, big, 1], [big + 1, 0, big, 1]], dtype)
        assert boxnest.failed_edges((0.5 - 1, 0, float(big), 1), inners).tolist() == [2, 0, 128]
        index = boxnest.Index([(0, 0, big, 1), (0, 0, big + 1, 1)])
        assert [side.tolist() for side in index.join(inners, invalid="mask")] == [
            [1, 0, 1],
            [0, 1, 1],
        ]
        with pytest.raises(boxnest.InvalidBox, match="row 2"):
            index.contains(inners)
    assert boxnest.check((0.5, 0, big, 1), (1, 0, big + 1, 1)).edges["max_x"].margin == -1


def test_sizes_are_summed_as_they_were_typed():
    assert boxnest.contains((0, 0, 595.28, 9), [(0.07, 0, 595.21, 9)], box_format="xywh")[0]
    assert boxnest.check((0, 0, 0.3, 1), (0.2, 0.5, 0.2, 1), box_format="cxcywh")


def test_an_invalid_box_never_gets_a_verdict():
    boxes = [[1, 1, 2, 2], [1, 9, 2, 2], [1, None, 2, 2]]
    for call in boxnest.contains, boxnest.clip, boxnest.join:
        with pytest.raises(
            boxnest.InvalidBox, match=r"row 1: inner min_y \(9\) is greater"
        ) as caught:
            call(OUTER, boxes)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.row, error.errors[0]["code"], str(error)) == (1, "inverted", str(caught.value))
    assert boxnest.contains(OUTER, boxes, invalid="mask").tolist() == [True, None, None]
    assert boxnest.failed_edges(boxes, ROWS[:3]).tolist() == [10, 128, 128]
    with pytest.raises(boxnest.InvalidBox, match="row 1: outer"):
        boxnest.Index(boxes)
    with pytest.raises(boxnest.InvalidBox, match="outer max_x is too large.*inner min_x"):
        boxnest.check((0, 0, np.inf, 1), (2, 0, 1, 1))


def test_missing_geometry_says_how_to_get_through():
    series = geopandas.GeoSeries([SHAPES[0], None, shapely.Polygon()])
    with pytest.raises(
        boxnest.InvalidBox, match='row 1.*missing or empty geometry.*invalid="mask"'
    ):
        boxnest.contains(OUTER, series)
    assert boxnest.contains(OUTER, series, invalid="mask").tolist() == [True, None, None]


@pytest.mark.parametrize(
    "inners",
    [
        np.zeros((3, 5)),
        np.zeros((2, 2, 4)),
        [[1, 2, 3]] * 4,
        [[1, 2, 3, 4], [1]],
        None,
        5,
        [["1"] * 4],
        np.zeros((2, 4), complex),
        list(np.zeros((4, 4))),
        (*np.zeros((3, 2)), np.zeros(3)),
    ],
    ids=lambda inners: repr(inners)[:20],
)
def test_a_wrong_shape_or_type_says_what_was_expected(inners):
    with pytest.raises((ValueError, TypeError), match="expected|could be"):
        boxnest.contains(OUTER, inners)


def test_empty_in_empty_out():
    for nothing in [], np.empty((0, 4)), pd.DataFrame(NAMED)[:0], geopandas.GeoSeries([]):
        assert boxnest.contains(OUTER, nothing).shape == (0,)
        assert boxnest.clip(OUTER, nothing).shape == (0, 4)
        assert len(boxnest.join(nothing, ROWS)[0]) == len(boxnest.join(ROWS, nothing)[1]) == 0


def test_clip():
    assert np.array_equal(
        boxnest.clip(OUTER, [*ROWS, [20, 1, 30, 2]]), np.clip([*ROWS, [20, 1, 30, 2]], 0, 10)
    )
    sized = np.random.default_rng(1).uniform(0, 12, (5000, 4))
    for box_format in "xywh", "cxcywh":
        assert boxnest.contains(
            OUTER, boxnest.clip(OUTER, sized, box_format=box_format), box_format=box_format
        ).all()


def test_join_equals_a_plain_scan():
    rng = np.random.default_rng(1)
    outers, inners = (
        np.tile(rng.integers(0, 30, (n, 2)), 2) + [0, 0, size, size]
        for n, size in [(40, 14), (300_000, 1)]
    )
    holds = ((outers[:, :2] <= inners[:, None, :2]) & (inners[:, None, 2:] <= outers[:, 2:])).all(
        axis=2
    )
    for threads in 1, 3:
        assert np.array_equal(boxnest.join(outers, inners, threads=threads), holds.nonzero()[::-1])
    assert np.array_equal(boxnest.Index(outers).contains(inners), holds.any(axis=1))


def test_an_index_pickles_as_its_boxes():
    index = boxnest.Index([(0, 0, 1, 1), (0, 0, 9, 9)], tolerance=-1)
    assert pickle.loads(pickle.dumps(index)).containing((2, 2, 3, 3)).tolist() == [1]
    # This is what version 0.1 wrote, and it must always load.
    stored = (
        b"\x80\x04cboxnest\nIndex\n)\x81}(\x8c\x05boxesC " + np.array([0, 0, 9, 9], "<f8").tobytes()
        + b"\x8c\x04lostN\x8c\ttolerance\x8c\x011ub."
    )  # fmt: skip
    assert pickle.loads(stored).contains([(0, 0, 10, 10), (0, 0, 11, 1)]).tolist() == [True, False]


def test_other_threads_run_and_can_interrupt_a_long_call():
    # No outer holds any inner, yet each only just fails, so this is seconds of work.
    rng = np.random.default_rng(1)
    side = rng.uniform(0, 1, (400_000, 2))
    index = boxnest.Index(np.hstack([side, side + 10]))
    inners = np.tile([0.5, 0.5, 10.5, 10.5], (3_000_000, 1))
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        index.join(inners)


def test_tiles():
    tile = boxnest.Tile(8, 120, 123)
    assert (
        boxnest.Tile.containing(tile)
        == boxnest.Tile.from_quadkey(tile.quadkey)
        == boxnest.Tile.from_tms(8, 120, 132)
    )
    assert (
        boxnest.contains(tile, tile.children()).all()
        and pickle.loads(pickle.dumps(tile)) in tile.parent().children()
    )
    with pytest.raises(ValueError, match="0 to 3"):
        boxnest.Tile(2, -1, 0)


@pytest.mark.parametrize("name", ["__init__", *boxnest.__all__])
def test_docstrings_are_true(name):
    text = (boxnest if name == "__init__" else getattr(boxnest, name)).__doc__
    examples = doctest.DocTestParser().get_doctest(text, dict(vars(boxnest)), name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_the_stubs_match_the_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "boxnest._core"], check=True)


def test_a_long_join_whose_pairs_come_late():
    x = np.arange(400_000.0)
    x[300_000] = np.nan
    outers = [(0, 0, 9, 0), (200_000, 0, 4e5, 0), (350_000, 0, 4e5, 0)]
    points = np.stack([x, x * 0, x, x * 0], axis=1)
    inner, outer = np.nonzero(np.transpose([(a <= x) & (x <= b) for a, _, b, _ in outers]))
    assert np.array_equal(boxnest.join(outers, points, invalid="mask", threads=1), [outer, inner])
    with pytest.raises(boxnest.InvalidBox) as raised:
        boxnest.join(outers, points, threads=1)
    assert raised.value.row == 300_000
