"""A join in which only boxes with equal keys pair up."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arrays import Invalid
from ._boxes import BoxFormat, OuterFormat
from ._index import Index, Numbered, as_index
from ._numbers import Array, is_missing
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
    array = np.array(keys, object) if isinstance(keys, (list, tuple)) else np.asarray(keys)
    if array.shape != (count,):
        raise ValueError(f"expected a key for each of {count} boxes, but got {array.shape}")
    return array.astype("M8[us]") if array.dtype.kind == "M" else array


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
        super().__init__(outers, outer_format=outer_format, tolerance=tolerance)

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

    def join(
        self,
        inners: Any,
        *,
        box_format: BoxFormat | None = None,
        invalid: Invalid = "raise",
        threads: int | None = None,
    ) -> tuple[Numbered, Numbered]:
        boxes = read(inners, "inner", box_format)
        keys = self._inner_keys
        keys = _as_keys(_column(inners, keys) if isinstance(keys, str) else keys, len(boxes))
        joined = self._keyed.join(boxes.arrays, boxes.format, self._groups_of(keys))
        return self._confirm(joined, boxes, invalid)
