"""Joins in which only boxes with equal keys pair up."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Invalid, masks, refuse
from ._boxes import Boxes, BoxFormat, OuterFormat
from ._index import (
    VETTED,
    How,
    Index,
    Joined,
    Numbered,
    Share,
    as_index,
    how_to_pair,
    refuse_rounded,
)
from ._geometries import refuse_non_rectangles
from ._numbers import Array, as_array, is_missing
from ._reading import read


def index_for(
    outers: Any,
    outer_format: OuterFormat | None,
    tolerance: float | str,
    on: str | tuple[Any, Any] | None,
) -> Index:
    if on is None:
        return as_index(outers, outer_format, tolerance)
    if isinstance(outers, Index):
        raise TypeError("an Index has no keys; with on=, pass the outers themselves")
    if not isinstance(on, str):
        return KeyedIndex(outers, outer_format, tolerance, *on)
    inner, _, outer = on.partition("=")
    return KeyedIndex(outers, outer_format, tolerance, _column(outers, outer or inner), inner)


def _column(table: Any, name: str) -> Any:
    names = getattr(table, "column_names", getattr(table, "columns", table))
    if isinstance(table, (list, tuple, np.ndarray)):
        names = getattr(getattr(table, "dtype", None), "names", None) or []
    if name not in list(names):
        raise ValueError(f"on= names the column {name!r}, which is not among {list(names)}")
    return table[name]


def _as_keys(keys: Any, count: int) -> Array:
    array = np.array(keys, object) if isinstance(keys, (list, tuple)) else as_array(keys)
    if array.shape != (count,):
        raise ValueError(f"expected a key for each of {count} boxes, but got {array.shape}")
    return _exact_times(array) if array.dtype.kind in "Mm" else array


def _exact_times(times: Array) -> Array:
    """Python's own times, each with its nanoseconds beside it if it has any."""
    coarse = times.astype(f"{times.dtype.kind}8[us]")
    keys = coarse.astype(object)
    for row in np.flatnonzero((times != coarse) & ~np.isnat(times)):
        keys[row] = (keys[row], int((times[row] - coarse[row]).astype("m8[ns]").astype(np.int64)))
    return keys


class KeyedIndex(Index):
    """`inner_keys` are keys, or the name of the inners' column that has them."""

    def __init__(
        self,
        outers: Any,
        outer_format: OuterFormat | None,
        tolerance: float | str,
        keys: Any,
        inner_keys: Any,
    ) -> None:
        self._keys = keys
        self._inner_keys = inner_keys
        super().__init__(outers, outer_format=outer_format, tolerance=tolerance, **VETTED)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "keys": (self._keys, self._inner_keys)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._keys, self._inner_keys = state["keys"]
        super().__setstate__(state)

    def _lay_out(self) -> None:
        keys = _as_keys(self._keys, len(self))
        distinct = (
            np.unique(keys).tolist() if keys.dtype.kind in "iu" else dict.fromkeys(keys.tolist())
        )
        # A missing key equals nothing.
        present = (key for key in distinct if not is_missing(key) and key == key)
        self._groups = {key: group for group, key in enumerate(present)}
        self._keyed = _core.KeyedIndex(self._outers.arrays, self._tolerance, self._groups_of(keys))

    def _groups_of(self, keys: Array) -> Numbered:
        if keys.dtype.kind in "iu" and len(keys):
            # Whole numbers are mostly close together, and then are looked up once each.
            least = int(keys.min())
            greatest = int(keys.max())
            if greatest - least < len(keys) and keys.dtype.itemsize > 2:
                each = [self._groups.get(key, -1) for key in range(least, greatest + 1)]
                groups: Numbered = np.array(each, np.int64)[keys - keys.min()]
                return groups
        return np.array([self._groups.get(key, -1) for key in keys.tolist()], np.int64)

    def _groups_of_inners(self, given: Any, count: int) -> Numbered:
        keys = self._inner_keys
        return self._groups_of(
            _as_keys(_column(given, keys) if isinstance(keys, str) else keys, count)
        )

    def _pairs(self, given: Any, inners: Boxes, how: How) -> Joined:
        groups = self._groups_of_inners(given, len(inners))
        return self._keyed.join(inners.arrays, inners.format, groups, how)

    def _covered(self, given: Any, inners: Boxes) -> NDArray[np.uint8]:
        groups = self._groups_of_inners(given, len(inners))
        return self._keyed.covered(inners.arrays, inners.format, groups)


def _numbered(keys: Array) -> Numbered:
    """A number for each key, which is the same for equal keys. A missing key equals nothing."""
    if keys.dtype.kind in "iub":
        return keys.astype(np.int64, copy=False)
    known: dict[Any, int] = {}
    numbers = (
        row if is_missing(key) or key != key else known.setdefault(key, row)
        for row, key in enumerate(keys.tolist())
    )
    return np.fromiter(numbers, np.int64, len(keys))


def nested(
    boxes: Any,
    *,
    on: Any = None,
    min_inside: Share | None = None,
    best: bool = False,
    box_format: BoxFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    threads: int | None = None,
    outer_envelopes: bool = False,
) -> tuple[Numbered, Numbered]:
    """The positions of the outer and the inner wherever one of these boxes lies in another.

    It is `join(boxes, boxes)`, less each box with itself, and has the same options. `on` is a key
    for each box, such as its image, or the name of the column that has them. Two boxes that are
    the same lie in each other.

    >>> nested([(0, 0, 10, 10), (1, 1, 2, 2), (1, 1, 2, 2)], on=[7, 7, 8])
    (array([0]), array([1]))
    """
    if hasattr(boxes, "__dask_graph__"):
        raise TypeError("nested takes boxes in memory; call it on each partition, or use join")
    given = read(boxes, "inner", box_format)
    refuse_rounded(given)
    if not outer_envelopes:
        refuse_non_rectangles(boxes, tolerance)
    if on is None:
        keys = np.zeros(len(given), np.int64)
    else:
        keys = _numbered(_as_keys(_column(boxes, on) if isinstance(on, str) else on, len(given)))
    how = how_to_pair(min_inside, best, threads)
    if (keys[:-1] <= keys[1:]).all():
        keys = np.ascontiguousarray(keys)
        outer, inner, invalid_row = _core.nested(
            given.arrays, given.format, str(tolerance), keys, how
        )
    else:
        outer, inner, invalid_row = _nested_out_of_order(given, str(tolerance), keys, how)
    if not masks(invalid):
        refuse([given], invalid_row)
    return outer, inner


def _nested_out_of_order(boxes: Boxes, tolerance: str, keys: Numbered, how: How) -> Joined:
    # Both sorts are stable, so the outers of each inner stay in order.
    order = np.argsort(keys, kind="stable")
    outer, inner, invalid_row = _core.nested(
        boxes.rows(order), boxes.format, tolerance, keys[order], how
    )
    by_inner = np.argsort(order[inner], kind="stable")
    first_invalid = None if invalid_row is None else int(order[invalid_row])
    return order[outer[by_inner]], order[inner[by_inner]], first_invalid
