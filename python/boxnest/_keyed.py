"""Joins in which only boxes with equal keys pair up."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Invalid, masks, refuse
from ._boxes import Boxes, BoxFormat, OuterFormat
from ._geometries import refuse_non_rectangles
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
from ._lists import as_arrow
from ._numbers import Array, as_array, is_missing
from ._reading import read
from ._tables import has_lists_of_boxes, named_columns
from ._types import BoxesLike, Column

# The names of columns, or the outers' keys and the inners'.
On = str | Sequence[str] | tuple[Column, Column]


def index_for(
    outers: Any,
    outer_format: OuterFormat | None,
    tolerance: float | str,
    on: On | None,
) -> Index:
    if on is None:
        return as_index(outers, outer_format, tolerance)
    if isinstance(outers, Index):
        raise TypeError("an Index has no keys; with on=, pass the outers themselves")
    if not is_by_name(on):
        return KeyedIndex(outers, outer_format, tolerance, on[0], on[1])
    pairs = [str(name).partition("=") for name in ([on] if isinstance(on, str) else on)]
    keys = _columns(outers, [outer or inner for inner, _, outer in pairs])
    return KeyedIndex(outers, outer_format, tolerance, keys, None, [inner for inner, _, _ in pairs])


def is_by_name(on: Any) -> bool:
    """Whether `on=` names columns, and is not the keys themselves."""
    return isinstance(on, str) or (
        isinstance(on, (list, tuple)) and len(on) > 0 and all(isinstance(name, str) for name in on)
    )


def _columns(table: Any, names: Sequence[str]) -> Any:
    """One key for each row. If any of several columns is missing in a row, its key is."""
    columns = [_column(table, name) for name in names]
    if len(columns) == 1:
        return columns[0]
    rows = zip(*(_as_keys(column, len(column)).tolist() for column in columns), strict=True)
    whole = (None if any(is_missing(key) or key != key for key in row) else row for row in rows)
    return np.fromiter(whole, object)


def _column(table: Any, name: str) -> Any:
    if has_lists_of_boxes(table := as_arrow(table)):
        table = dict(named_columns(table) or [])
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
    """`inner_keys` are keys, or else the inners have them in the columns that `names` names."""

    def __init__(
        self,
        outers: BoxesLike,
        outer_format: OuterFormat | None,
        tolerance: float | str,
        keys: Any,
        inner_keys: Any,
        names: Sequence[str] = (),
    ) -> None:
        self._names = names
        self._keys = keys
        self._inner_keys = inner_keys
        super().__init__(outers, outer_format=outer_format, tolerance=tolerance, **VETTED)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "keys": (self._keys, self._inner_keys, self._names)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._keys, self._inner_keys, self._names = state["keys"]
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
        keys = _columns(given, self._names) if self._names else self._inner_keys
        return self._groups_of(_as_keys(keys, count))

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


def numbered_keys(boxes: Any, on: Any, count: int) -> Numbered:
    """`on` is a key for each box, or the names of the columns that have them."""
    is_table = hasattr(boxes, "columns") or hasattr(boxes, "features") or isinstance(boxes, Mapping)
    if isinstance(on, str) or (is_table and is_by_name(on) and len(on) != count):
        on = _columns(boxes, [on] if isinstance(on, str) else on)
    elif is_table and is_by_name(on) and set(on) <= set(dict(named_columns(boxes) or [])):
        on = _columns(boxes, on)
    return _numbered(_as_keys(on, count))


def nested(
    boxes: BoxesLike,
    *,
    on: Column | None = None,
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
    if on is None and threads is None and not best:
        keywords = (box_format, box_format, tolerance, invalid)
        quick = _core.quick_join(boxes, boxes, keywords, min_inside, True)
        if quick is not None:
            return quick
    if hasattr(boxes, "__dask_graph__"):
        raise TypeError("nested takes boxes in memory; call it on each partition, or use join")
    given = read(boxes, "inner", box_format)
    refuse_rounded(given)
    if not outer_envelopes:
        refuse_non_rectangles(boxes, tolerance)
    keys = np.zeros(len(given), np.int64) if on is None else numbered_keys(boxes, on, len(given))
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
