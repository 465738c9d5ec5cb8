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
from ._boxes import BoxFormat, read
from ._errors import InvalidBox
from ._files import Options, Path, Records, Report
from ._index import Index, as_index

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["contains", "failed_edges", "join", "scan"]

# Enough tasks for a large cluster, and few enough that each is worth sending.
MOST_SHARES = 256


def _as_collection(boxes: Any) -> Any:
    """A data frame, or an array in blocks of whole rows."""
    if isinstance(boxes, (tuple, list)):
        if hasattr(boxes[0], "to_frame"):
            frame = boxes[0].to_frame("0")
            return frame.assign(**{str(nth): boxes[nth] for nth in (1, 2, 3)})
        boxes = da.stack(boxes, axis=1, allow_unknown_chunksizes=True)
    if not isinstance(boxes, da.Array):
        return boxes
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise ValueError(f"expected an (N, 4) array, but got the shape {boxes.shape}")
    return boxes.rechunk({1: 4})


def _blocks(boxes: Any) -> list[Any]:
    return list(np.ravel(boxes.to_delayed()) if isinstance(boxes, da.Array) else boxes.to_delayed())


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
        result = pandas.arrays.BooleanArray(result.data, np.ma.getmaskarray(result))
    return pandas.Series(result, index=inners.index, dtype=dtype)


def _each(check: Any, outer: Any, inners: Any, dtype: str) -> Any:
    inners = _as_collection(inners)
    # Wrong options and an invalid outer fail now, and not on the workers.
    is_lazy = dask.is_dask_collection(outer)
    is_single = not is_lazy and len(outers := read(outer, "outer")) == 1
    sample = check(outer if is_single else (0, 0, 0, 0), np.empty((0, 4)))
    if is_single:
        check, outer = partial(_with_outer, check, outers.exact(0)), None
    if not isinstance(inners, da.Array):
        if not (is_single or hasattr(outer, "map_partitions")):
            raise TypeError(
                "expected one outer, or a Dask data frame with the partitions of the inners"
            )
        return inners.map_partitions(_on_partition, outer, check, dtype, meta=(None, dtype))
    if not is_single:
        outer = (
            _as_collection(outer)
            if is_lazy
            else da.from_array(outers.rows() if outers.lost is None else np.asarray(outer))
        )
        if outer.chunks != inners.chunks:
            if outer.shape != inners.shape:
                raise ValueError(
                    f"expected one outer, or one for each inner, but got the shape {outer.shape}"
                )
            outer = outer.rechunk(inners.chunks)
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
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
) -> Any:
    """As `boxnest.contains`: a lazy array for an array, and a lazy series for a data frame.

    With `invalid="mask"`, the array is masked and the series has missing values.
    """
    check = partial(_arrays.contains, box_format=box_format, tolerance=tolerance, invalid=invalid)
    return _each(check, outer, inners, "boolean" if invalid == "mask" else "bool")


def failed_edges(
    outer: Any, inners: Any, *, box_format: BoxFormat | None = None, tolerance: float | str = 0
) -> Any:
    """As `boxnest.failed_edges`: a lazy array for an array, and a lazy series for a data frame."""
    return _each(
        partial(_arrays.failed_edges, box_format=box_format, tolerance=tolerance),
        outer,
        inners,
        "uint8",
    )


def _join_block(index: Index, inners: Any, nth: int, options: dict[str, Any]) -> Any:
    return *_with_row(lambda: index.join(inners, **options), nth, None), len(inners)


def join(
    outers: Any,
    inners: Any,
    *,
    box_format: BoxFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    threads: int = 1,
) -> tuple[Any, Any]:
    """As `boxnest.join`, as two lazy arrays. The outers must fit in each worker's memory."""
    index = _shared(as_index(outers, tolerance))
    options = {"box_format": box_format, "invalid": invalid, "threads": threads}
    blocks = enumerate(_blocks(_as_collection(inners)))
    parts = [dask.delayed(_join_block, nout=3)(index, block, nth, options) for nth, block in blocks]
    starts = dask.delayed(np.cumsum)([0, *(part[2] for part in parts)])

    def whole(pieces: Iterable[Any]) -> Any:
        arrays = [da.from_delayed(piece, shape=(np.nan,), dtype=np.int64) for piece in pieces]
        return da.concatenate(arrays, allow_unknown_chunksizes=True)

    return whole(part[0] for part in parts), whole(
        part[1] + starts[nth] for nth, part in enumerate(parts)
    )


def scan(
    paths: Path | Iterable[Path], *, records: Records = "faults", **options: Unpack[Options]
) -> Report:
    """As `boxnest.scan`, with the files spread over the workers, which must see the same paths."""
    paths = _files.path_list(paths)
    keywords = _files.keywords({"threads": 1, **options})
    shares = _core.share_out(paths, keywords, MOST_SHARES)
    parts = dask.compute(*(dask.delayed(_scan_share)(share, keywords, records) for share in shares))
    summary = _core.merge_scans(paths, keywords, [report for report, _ in parts])
    report: Report = _files.make_report(summary, (listed for _, listed in parts))
    return report


def _scan_share(share: str, keywords: str, records: str) -> tuple[str, bytes]:
    return _core.scan_share(share, keywords, records)
