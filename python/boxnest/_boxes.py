"""From boxes as people hold them to the arrays that the compiled module takes."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from . import _core
from ._errors import InvalidBox
from ._numbers import Array, as_array, is_missing, ranks, split

BoxFormat = Literal["xyxy", "xywh", "cxcywh", "xy"]
Role = Literal["outer", "inner"]

EXPECTED = "four numbers, an (N, 4) array, four columns, a data frame, or something with .bounds"

# Queries, and what gives their results.
NOT_YET_RUN = {"LazyFrame": ".collect()", "DuckDBPyRelation": ".df() or .to_arrow_table()"}


@dataclass(frozen=True)
class Boxes:
    """Rows of four floats, or a list of four columns of them."""

    arrays: Array | list[Array]
    role: Role
    format: str
    # What rounding lost, in rows, where some bound is an integer that no float holds.
    lost: Array | None = None
    is_single: bool = False

    def __len__(self) -> int:
        return len(self.arrays[0] if isinstance(self.arrays, list) else self.arrays)

    def rows(self, which: Any = slice(None)) -> Array:
        if isinstance(self.arrays, list):
            return np.stack([column[which] for column in self.arrays], axis=-1)
        rows: Array = self.arrays[which]
        return rows

    def take(self, which: Array) -> Boxes:
        return replace(
            self, arrays=self.rows(which), lost=None if self.lost is None else self.lost[which]
        )

    def exact(self, row: int) -> list[int | float]:
        numbers = self.rows(row).tolist()
        lost = [0] * 4 if self.lost is None else self.lost[row].tolist()
        return [
            int(n) + int(by) if by and n.is_integer() else n
            for n, by in zip(numbers, lost, strict=True)
        ]

    def errors(self, row: int) -> list[dict[str, str]]:
        def of(boxes: Boxes, row: int) -> list[dict[str, str]]:
            numbers = boxes.rows(row).tolist()
            return list(json.loads(_core.problems(numbers, self.role == "outer", self.format)))

        errors = of(self, row)
        if not errors and self.lost is not None:
            errors = of(comparable([self.take(np.array([row]))], "0")[0], 0)
            for error in errors:
                error["message"] = (
                    f"{self.role} {error['field']} is greater than its max, in {self.exact(row)}"
                )
        return errors

    def refuse(self, row: int, can_mask: bool = False) -> None:
        """Raises if the box in this row is invalid."""
        if errors := self.errors(row):
            advice = 'To go on past invalid boxes, pass invalid="mask"' if can_mask else ""
            if np.isnan(self.rows(row)).all():
                errors = [{**error, "message": ""} for error in errors]
                errors[0]["message"] = (
                    f"{self.role} has NaN for every bound, as a missing or empty geometry does"
                )
            raise InvalidBox(errors, None if self.is_single else row, advice)


def comparable(sides: list[Boxes], tolerance: str) -> list[Boxes]:
    """The same sides as floats that compare as their exact numbers do."""
    if all(side.lost is None for side in sides):
        return sides
    if any(side.format != "xyxy" for side in sides) or float(tolerance.rstrip("% ")) != 0:
        raise ValueError(
            "a size or a tolerance would round integers beyond 2**53; convert them to floats"
        )
    lost = [np.zeros((len(side), 4)) if side.lost is None else side.lost for side in sides]
    ranked = ranks(np.concatenate([side.rows() for side in sides]), np.concatenate(lost))
    parts = np.split(ranked, np.cumsum([len(side) for side in sides])[:-1])
    return [replace(side, arrays=part, lost=None) for side, part in zip(sides, parts, strict=True)]


def one(box: Any, role: Role, box_format: str | None = None) -> Boxes:
    boxes = read(box, role, box_format)
    if len(boxes) != 1:
        raise ValueError(f"expected one {role} box of four numbers, but got {len(boxes)} boxes")
    return replace(boxes, is_single=True)


def corners(box: Any, role: Role) -> list[float]:
    """The bounds of one valid box."""
    boxes = one(box, role)
    boxes.refuse(0)
    return list(boxes.rows(0).tolist())


def read(boxes: Any, role: Role, box_format: str | None = None) -> Boxes:
    if isinstance(boxes, str):
        bounds, errors = _core.parse_box(boxes, role == "outer")
        if bounds is None:
            raise InvalidBox(json.loads(errors))
        return read(bounds, role)
    if call := NOT_YET_RUN.get(type(boxes).__name__):
        raise TypeError(
            f"expected boxes in memory, but got a {type(boxes).__name__}; pass its {call}"
        )
    if isinstance(boxes, (Iterator, range)):
        boxes = list(boxes)
    if not isinstance(boxes, Mapping) and hasattr(type(boxes), "bounds"):
        return read(boxes.bounds, role)
    if box_format == "xy":
        return _of_points(boxes, role)
    if (table := _named_columns(boxes)) is not None:
        return _of_table(table, role, box_format)
    if hasattr(boxes, "bounds"):
        return read(boxes.bounds, role)
    if _are_columns(boxes):
        return _of_columns(list(boxes), role, box_format)
    array = as_array(boxes)
    if array.dtype == object and array.ndim == 1 and any(map(_is_whole_box, array)):
        return _of_objects(array, role, box_format)
    return _of_array(array, role, box_format)


def _named_columns(table: Any) -> list[tuple[str, Any]] | None:
    if isinstance(table, Mapping):
        return [
            (str(name), column if np.ndim(column) else [column]) for name, column in table.items()
        ]
    if hasattr(table, "column_names"):  # An Arrow table or record batch.
        return list(zip(table.column_names, table.columns, strict=True))
    if hasattr(table, "columns"):
        columns = (
            table.items()
            if hasattr(table, "items")
            else ((name, table[name]) for name in table.columns)
        )
        return [(str(name), column) for name, column in columns]
    if fields := getattr(getattr(table, "type", None), "names", None):  # An Arrow struct.
        return list(zip(fields, table.flatten(), strict=True))
    if isinstance(table, np.ndarray) and table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    return None


def _of_table(table: list[tuple[str, Any]], role: Role, box_format: str | None) -> Boxes:
    names = [name for name, _ in table]
    found = _core.find_columns(names, role == "outer", box_format)
    if found is None and len(table) != 4:
        raise ValueError(f"found no box among the columns {names}; select its four columns")
    which, box_format = found or (list(range(4)), box_format)
    if role == "outer" and box_format not in (None, "xyxy"):
        raise ValueError(f"expected outers as corners, but the columns {names} give a size")
    columns = [table[column][1] for column in which]
    return (
        read(columns[0], role, box_format)
        if len(columns) == 1
        else _of_columns(columns, role, box_format)
    )


def _of_points(points: Any, role: Role) -> Boxes:
    if (table := _named_columns(points)) is not None:
        found = _core.find_columns([name for name, _ in table], False, None)
        if found and found[0][:2] == found[0][2:]:
            return _of_table(table, role, None)
        columns = [column for _, column in table]
    elif isinstance(points, tuple) and all(hasattr(p, "__array__") and np.ndim(p) for p in points):
        columns = list(points)
    else:
        array = as_array(points)
        if array.shape in ((2,), (0,)):
            return _of_array(np.tile(array, 2), role, None)
        columns = list(array.T) if array.ndim == 2 else []
    if len(columns) != 2:
        raise ValueError("expected points as x, y, an (N, 2) array, or two columns")
    return _of_columns(columns * 2, role, None)


def _are_columns(parts: Any) -> bool:
    """Four arrays are columns, and so are four lists in a tuple. Anything else is in rows."""
    if not isinstance(parts, (list, tuple)) or len(parts) != 4:
        return False
    is_tuple = isinstance(parts, tuple)
    are_arrays = all(hasattr(part, "__array__") and np.ndim(part) == 1 for part in parts)
    if not (are_arrays or (is_tuple and all(isinstance(part, list) for part in parts))):
        return False
    if all(len(part) == 4 for part in parts) and not (are_arrays and is_tuple):
        raise ValueError(
            "four sequences of four could be boxes or columns; pass np.stack(boxes) for boxes, "
            "or a tuple of four arrays for columns"
        )
    return True


def _of_columns(columns: list[Any], role: Role, box_format: str | None) -> Boxes:
    floats, lost = zip(*(split(as_array(column)) for column in columns), strict=True)
    if len(shapes := {column.shape for column in floats}) > 1 or floats[0].ndim != 1:
        raise ValueError(
            f"expected four flat columns of one length, but got the shapes {sorted(shapes)}"
        )
    widest = np.result_type(*floats)
    boxes = Boxes(
        [column.astype(widest, copy=False) for column in floats], role, box_format or "xyxy"
    )
    if all(column is None for column in lost):
        return boxes
    return replace(
        boxes, lost=np.stack([np.zeros(len(boxes)) if by is None else by for by in lost], axis=1)
    )


def _is_whole_box(item: Any) -> bool:
    return hasattr(item, "bounds") or (
        hasattr(item, "__len__") and not isinstance(item, (str, bytes))
    )


def _of_objects(items: Array, role: Role, box_format: str | None) -> Boxes:
    shapely = sys.modules.get("shapely")
    if hasattr(shapely, "is_valid_input") and shapely and shapely.is_valid_input(items).all():
        return read(shapely.bounds(items), role)
    first = next(filter(_is_whole_box, items))
    if isinstance(first, Mapping):
        return read(
            {name: [(item or {}).get(name) for item in items] for name in first}, role, box_format
        )
    rows = np.full((len(items), 4), None)
    for row, item in enumerate(items):
        bounds = getattr(item, "bounds", item)
        if _is_whole_box(bounds) and len(bounds) == 4:
            rows[row] = list(bounds)
        elif not is_missing(item):
            raise ValueError(f"expected four numbers in row {row}, but got {item!r:.80}")
    return _of_array(rows, role, None if hasattr(first, "bounds") else box_format)


def _of_array(array: Array, role: Role, box_format: str | None) -> Boxes:
    if array.ndim == 0:
        raise TypeError(f"expected the {role} as {EXPECTED}, but got {type(array.item()).__name__}")
    is_single = array.shape == (4,)
    if is_single or array.shape == (0,):
        array = array.reshape(-1, 4)
    if array.ndim != 2 or array.shape[1] != 4:
        raise ValueError(f"expected the {role} as {EXPECTED}, but got the shape {array.shape}")
    if array.flags.f_contiguous and len(array) > 1:
        return _of_columns(list(array.T), role, box_format)
    floats, lost = split(array)
    return Boxes(floats, role, box_format or "xyxy", lost, is_single)
