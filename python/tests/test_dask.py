"""On a cluster of several processes, every result equals the local one."""

import boxnest
import boxnest.dask
import cloudpickle
import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client

OUTER = (10, 10, 80, 80)
RNG = np.random.default_rng(1)
INNERS = np.tile(RNG.uniform(0, 100, (5000, 2)), 2) + [0, 0, 3, 3]
OUTERS = np.tile(RNG.uniform(0, 100, (70, 2)), 2) + [0, 0, 20, 20]
FRAME = pd.DataFrame(
    INNERS, columns=["minx", "miny", "maxx", "maxy"], index=np.arange(5000) * 2
).iloc[:, ::-1]


@pytest.fixture(scope="module", autouse=True)
def client():
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        yield client


@pytest.fixture(params=["array", "frame", "columns"])
def inners(request):
    array = da.from_array(INNERS, chunks=(700, 3))
    return {
        "array": array,
        "frame": dd.from_pandas(FRAME, npartitions=7),
        "columns": tuple(array.T),
    }[request.param]


def test_results_are_lazy_and_equal(inners):
    for call in boxnest.contains, boxnest.failed_edges:
        lazy, want = call(OUTER, inners, tolerance=1), call(OUTER, INNERS, tolerance=1)
        assert dask.is_dask_collection(lazy) and lazy.dtype == want.dtype
        assert np.array_equal(lazy.compute(), want)
    assert np.array_equal(dask.compute(*boxnest.join(OUTERS, inners)), boxnest.join(OUTERS, INNERS))


def test_the_outers_are_in_the_graph_once():
    outer, _ = boxnest.join(OUTERS, da.from_array(INNERS, chunks=100))
    assert sum(str(key).startswith("outers") for key in outer.__dask_graph__()) == 1


def test_one_outer_for_each_inner():
    outers = np.roll(INNERS, 1, axis=0) + [-40, -40, 40, 40]
    for given in outers, da.from_array(outers, chunks=900):
        assert np.array_equal(
            boxnest.contains(given, da.from_array(INNERS, chunks=700)).compute(),
            boxnest.contains(outers, INNERS),
        )


def test_invalid_boxes():
    boxes = INNERS.copy()
    boxes[4321] = np.nan
    lazy = boxnest.contains(OUTER, da.from_array(boxes, chunks=700))
    with pytest.raises(boxnest.InvalidBox, match="row 4321"):
        lazy.compute()
    want = boxnest.contains(OUTER, boxes, invalid="mask").tolist()
    assert (
        boxnest.contains(OUTER, da.from_array(boxes, chunks=700), invalid="mask").compute().tolist()
        == want
    )
    series = boxnest.contains(OUTER, dd.from_array(boxes, chunksize=700), invalid="mask").compute()
    assert series.isna().tolist() == [verdict is None for verdict in want]


@pytest.mark.filterwarnings("ignore:.*broken.txt")
def test_scan_merges_the_reports(tmp_path):
    for i in range(300):
        (tmp_path / f"{i}.txt").write_text(f"0 0.833333 0.5 0.33333{i % 9} 0.2\n" * (i % 4))
    (tmp_path / "broken.txt").write_text("no label")
    report = boxnest.dask.scan(tmp_path)
    assert report == boxnest.scan(tmp_path)
    assert report.outside and report.hints and len(report.unreadable) == 1


def test_the_graph_of_a_join_is_linear_in_its_blocks():
    def size(blocks):
        inners = da.ones((blocks, 4), chunks=(1, 4))
        return len(cloudpickle.dumps(boxnest.join([(0, 0, 9, 9)], inners)))

    assert size(400) < 2.3 * size(200)


def test_partitions_need_not_be_equal():
    inners = pd.DataFrame({"x1": range(10), "y1": 0, "x2": range(10), "y2": 1})
    outers = inners.assign(x1=3, x2=range(3, 13))
    lazy = dd.from_pandas(inners, npartitions=3)
    mask = boxnest.contains(dd.from_pandas(outers, npartitions=4), lazy)
    assert mask.compute().tolist() == [False] * 3 + [True] * 7
    columns = tuple(
        dd.from_pandas(inners[name], npartitions=n + 1) for n, name in enumerate(inners)
    )
    for boxes in columns, da.from_array(inners.values, ((7, 0, 3), 4)):
        _, inner = dask.compute(*boxnest.join(dd.from_pandas(outers[-1:]), boxes))
        assert inner.tolist() == list(range(3, 10))
