"""boxnest on Dask, which `pip install "boxnest[dask]"` brings.

`boxnest.contains`, `failed_edges` and `join` come here by themselves when the inners are a Dask
array or data frame. Only `scan` must be asked for by this name.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import dask
import dask.array as da
import numpy as np

from . import _arrays, _core, _files
from ._arrays import Invalid
from ._boxes import BoxFormat, OuterFormat
from ._errors import InvalidBox
from ._files import Keywords, Options, Path, Records, Report
from ._index import Index, Share
from ._keyed import On, index_for, is_by_name
from ._reading import read

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["contains", "covered", "failed_edges", "inside_share", "join", "scan", "straddles"]

# Enough tasks for a large cluster, and few enough that each is worth sending.
MOST_TASKS = 256


def _as_collection(boxes: Any) -> Any:
    """A data frame, or an array in blocks of whole rows."""
    if isinstance(boxes, (tuple, list)):
        if hasattr(boxes[0], "to_frame"):
            frame = boxes[0].to_frame("0")
            for nth, column in enumerate(boxes[1:], 1):
                is_alike = column.divisions == frame.divisions
                frame[str(nth)] = column if is_alike else _partitioned_like(column, frame)
            return frame
        boxes = da.stack(boxes, axis=1, allow_unknown_chunksizes=True)
    if not isinstance(boxes, da.Array):
        return boxes
    if boxes.ndim != 2 or boxes.shape[1] not in (2, 4):
        raise ValueError(f"expected an (N, 4) array, but got the shape {boxes.shape}")
    return boxes.rechunk({1: boxes.shape[1]})


def _blocks(boxes: Any) -> list[Any]:
    # The graph is optimised with the join's. Done twice, that can tie it in a circle.
    is_array = isinstance(boxes, da.Array)
    return list(
        np.ravel(boxes.to_delayed(optimize_graph=False)) if is_array else boxes.to_delayed()
    )


def _shared(value: Any) -> Any:
    """One key in the graph, which each worker fetches once."""
    return dask.delayed(value, name=f"outers-{uuid.uuid4().hex}", traverse=False)


def _with_row(call: Callable[[], Any], nth: int, start: int | None) -> Any:
    """Makes an error's row one of the whole collection, or else names its partition."""
    try:
        return call()
    except InvalidBox as error:
        if start is None:
            advice = f"The row is counted within partition {nth}. {error.args[2]}".strip()
            raise InvalidBox(error.errors, error.row, advice) from None
        raise InvalidBox(error.errors, start + (error.row or 0), error.args[2]) from None


def _on_block(check: Any, outer: Any, inners: Any, starts: Any, block_id: Any = None) -> Any:
    start = starts[block_id[0]]
    return _with_row(
        lambda: check(outer, inners), block_id[0], None if np.isnan(start) else int(start)
    )


def _on_partition(
    inners: Any, outer: Any, check: Any, dtype: str, partition_info: Any = None
) -> Any:
    import pandas

    result = _with_row(lambda: check(outer, inners), (partition_info or {}).get("number", 0), None)
    if isinstance(result, np.ma.MaskedArray):
        nullable = pandas.arrays.BooleanArray if dtype == "boolean" else pandas.arrays.FloatingArray
        result = nullable(result.data, np.ma.getmaskarray(result))
    return pandas.Series(result, index=inners.index, dtype=dtype)


def _partitioned_like(frame: Any, other: Any) -> Any:
    """With the partitions and the index of `other`, row for row. It counts their rows now."""
    import pandas
    from dask.dataframe import from_delayed

    have, want = dask.compute(frame.map_partitions(len), other.map_partitions(len))
    if sum(have) != sum(want):
        raise ValueError(f"expected {sum(want)} rows, one for each box, but got {sum(have)}")
    parts = frame.to_delayed()
    starts = np.cumsum([0, *have])
    ends = np.cumsum([0, *want])
    pieces = []
    for start, end, index in zip(ends, ends[1:], other.index.to_delayed(), strict=False):
        first = min(int(np.searchsorted(starts, start, "right")), len(parts)) - 1
        whole = dask.delayed(pandas.concat)(
            parts[first : max(np.searchsorted(starts, end), first + 1)]
        )
        pieces.append(whole.iloc[start - starts[first] : end - starts[first]].set_axis(index))
    divisions = other.divisions if other.known_divisions else None
    return from_delayed(pieces, meta=frame._meta, divisions=divisions, verify_meta=False)


def _each(check: Any, outer: Any, inners: Any, dtype: str) -> Any:
    inners = _as_collection(inners)
    # Wrong options and an invalid outer fail now, and not on the workers.
    is_lazy = dask.is_dask_collection(outer)
    is_single = (
        not is_lazy and len(outers := read(outer, "outer", check.keywords["outer_format"])) == 1
    )
    sample = check(
        outer if is_single else (0, 0, 0, 0),
        np.empty((0, 2 if check.keywords["box_format"] == "xy" else 4)),
    )
    if not is_lazy:
        # What has been read is in corners.
        check = partial(check, outer_format=None)
    if is_single:
        check = partial(_with_outer, check, outers.exact(0))
        outer = None
    if not isinstance(inners, da.Array):
        if not (is_single or hasattr(outer, "map_partitions")):
            raise TypeError("expected one outer, or a Dask data frame with one for each inner")
        if not is_single and outer.divisions != inners.divisions:
            outer = _partitioned_like(outer, inners)
        return inners.map_partitions(_on_partition, outer, check, dtype, meta=(None, dtype))
    if not is_single:
        outer = (
            _as_collection(outer)
            if is_lazy
            else da.from_array(outers.rows() if outers.lost is None else np.asarray(outer))
        )
        if outer.chunks[0] != inners.chunks[0]:
            if outer.shape[0] != inners.shape[0]:
                raise ValueError(
                    f"expected one outer, or one for each inner, but got the shape {outer.shape}"
                )
            outer = outer.rechunk({0: inners.chunks[0]})
    return _map_blocks(check, outer, inners, sample)


def _map_blocks(check: Any, outer: Any, inners: Any, sample: Any) -> Any:
    starts = tuple(np.cumsum((0, *inners.chunks[0])).tolist())
    return da.map_blocks(
        partial(_on_block, check, starts=starts),
        outer,
        inners,
        drop_axis=1,
        meta=sample,
        token="boxnest",
    )


def _with_outer(check: Any, outer: Any, _: None, inners: Any) -> Any:
    return check(outer, inners)


def contains(
    outer: Any,
    inners: Any,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
) -> Any:
    """As `boxnest.contains`: a lazy array for an array, and a lazy series for a data frame.

    With `invalid="mask"`, the array is masked and the series has missing values.
    """
    check = partial(
        _arrays.contains,
        box_format=box_format,
        outer_format=outer_format,
        tolerance=tolerance,
        invalid=invalid,
    )
    return _each(check, outer, inners, "boolean" if invalid == "mask" else "bool")


def failed_edges(
    outer: Any,
    inners: Any,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
) -> Any:
    """As `boxnest.failed_edges`: a lazy array for an array, and a lazy series for a data frame."""
    return _each(
        partial(
            _arrays.failed_edges,
            box_format=box_format,
            outer_format=outer_format,
            tolerance=tolerance,
        ),
        outer,
        inners,
        "uint8",
    )


def straddles(
    outer: Any,
    inners: Any,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
) -> Any:
    """As `boxnest.straddles`, and lazy as `contains` is."""
    check = partial(
        _arrays.straddles,
        box_format=box_format,
        outer_format=outer_format,
        tolerance=tolerance,
        invalid=invalid,
    )
    return _each(check, outer, inners, "boolean" if invalid == "mask" else "bool")


def inside_share(
    outer: Any,
    inners: Any,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
) -> Any:
    """As `boxnest.inside_share`, and lazy as `contains` is."""
    check = partial(
        _arrays.inside_share,
        box_format=box_format,
        outer_format=outer_format,
        tolerance=tolerance,
        invalid=invalid,
    )
    return _each(check, outer, inners, "Float64" if invalid == "mask" else "float64")


def _index_in_memory(
    outers: Any, outer_format: OuterFormat | None, tolerance: float | str, on: Any
) -> Any:
    [outers] = dask.compute(outers, traverse=False)
    if not (on is None or is_by_name(on)):
        raise TypeError("on Dask, on= takes the name of a column")
    return _shared(index_for(outers, outer_format, tolerance, on))


def _covers(index: Index, inners: Any, **options: Any) -> Any:
    return index.covers(inners, **options)


def covered(
    outers: Any,
    inners: Any,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    on: On | None = None,
) -> Any:
    """As `boxnest.covered`, and lazy as `contains` is. Each worker must hold the outers."""
    index = _index_in_memory(outers, outer_format, tolerance, on)
    check = partial(_covers, box_format=box_format, invalid=invalid)
    inners = _as_collection(inners)
    if isinstance(inners, da.Array):
        sample = Index([]).covers([], invalid=invalid)
        return _map_blocks(check, index, inners, sample)
    dtype = "boolean" if invalid == "mask" else "bool"
    return inners.map_partitions(_on_partition, index, check, dtype, meta=(None, dtype))


def _join_block(options: dict[str, Any], nth: int, index: Index, inners: Any) -> Any:
    return *_with_row(lambda: index.join(inners, **options), nth, None), len(inners)


def _end(part: Any, start: int = 0) -> int:
    return int(start + part[2])


def _side(nth: int, part: Any, start: int = 0) -> Any:
    return part[nth] + start


def join(
    outers: Any,
    inners: Any,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    threads: int = 1,
    on: On | None = None,
    min_inside: Share | None = None,
    best: bool = False,
) -> tuple[Any, Any]:
    """As `boxnest.join`, as two lazy arrays. The outers must fit in each worker's memory."""
    index = _index_in_memory(outers, outer_format, tolerance, on)
    # A wrong share fails now, and not on the workers.
    Index([]).join([], min_inside=min_inside)
    options = {
        "box_format": box_format,
        "invalid": invalid,
        "threads": threads,
        "min_inside": min_inside,
        "best": best,
    }
    blocks = _blocks(_as_collection(inners))
    # The graph is written out, since each of many delayed objects would carry all the others.
    part, end, *sides = (f"join-{step}-{uuid.uuid4().hex}" for step in ("part", "end", "o", "i"))
    tasks: dict[str, dict[Any, Any]] = {name: {} for name in (part, end, *sides)}
    for nth, block in enumerate(blocks):
        start = [(end, nth - 1)] if nth else []
        tasks[part][part, nth] = (partial(_join_block, options, nth), index.key, block.key)
        tasks[end][end, nth] = (_end, (part, nth), *start)
        tasks[sides[0]][sides[0], nth] = (partial(_side, 0), (part, nth))
        tasks[sides[1]][sides[1], nth] = (partial(_side, 1), (part, nth), *start)
    # An alias from `from_delayed` carries another key than its own, which trips Dask's fusion.
    source = {key: getattr(task, "target", task) for key, task in dict(blocks[0].dask).items()}
    shared = {**source, **index.dask, **tasks[part], **tasks[end]}
    chunks = ((np.nan,) * len(blocks),)
    outer, inner = (da.Array({**shared, **tasks[name]}, name, chunks, np.int64) for name in sides)
    return outer, inner


def scan(
    paths: Path | Iterable[Path], *, records: Records = "faults", **options: Unpack[Options]
) -> Report:
    """As `boxnest.scan`, with the files spread over the workers, which must see the same paths."""
    paths = _files.path_list(paths)
    keywords = _files.keywords({"threads": 1, **options})
    tasks = _core.split_scan(paths, keywords, MOST_TASKS)
    parts = dask.compute(*(dask.delayed(_scan_task)(task, keywords, records) for task in tasks))
    summary = _core.merge_scans(paths, keywords, [report for report, _ in parts])
    report: Report = _files.make_report(summary, [listed for _, listed in parts])
    return report


def _scan_task(task: str, keywords: Keywords, records: str) -> tuple[str, _core.Findings]:
    return _core.scan_task(task, keywords, records)
