"""From boxes as people hold them to `Boxes`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._boxes import Boxes, Role
from ._errors import InvalidBox
from ._geometries import as_bytes
from ._lists import as_arrow
from ._numbers import Array, as_array, is_missing, split
from ._tables import (
    NOT_YET_RUN,
    Table,
    TableReading,
    is_written_geometry,
    labelled_row,
    named_columns,
)

EXPECTED = "four numbers, an (N, 4) array, four columns, a data frame, or something with .bounds"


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
    """Outers come as corners, and inners in their own format."""
    found = _read(boxes, role, box_format)
    return found.as_corners() if role == "outer" else found


def _read(boxes: Any, role: Role, box_format: str | None) -> Boxes:
    if isinstance(boxes, str):
        bounds, errors = _core.parse_box(boxes, role == "outer")
        if bounds is None:
            raise InvalidBox(json.loads(errors))
        return read(bounds, role)
    if call := NOT_YET_RUN.get(type(boxes).__name__):
        raise TypeError(
            f"expected boxes in memory, but got a {type(boxes).__name__}; pass its {call}"
        )
    boxes = as_arrow(boxes)
    if isinstance(boxes, (Iterator, range)):
        boxes = list(boxes)
    if _is_matplotlibs(boxes):
        return read(boxes.extents, role)
    if hasattr(boxes, "orig_shape") and hasattr(boxes, "boxes"):  # The results of Ultralytics.
        return read(_detections_of(boxes), role)
    if hasattr(boxes, "canvas_size") or hasattr(getattr(boxes, "format", None), "name"):
        box_format = _declared_format(boxes, box_format)
    if not isinstance(boxes, Mapping) and hasattr(type(boxes), "bounds"):
        return read(boxes.bounds, role)
    if box_format == "xy":
        return _of_points(boxes, role)
    if (table := named_columns(boxes)) is not None:
        return _of_table(table, role, box_format)
    if (row := labelled_row(boxes)) and (reading := TableReading.of(row, role, box_format)):
        return replace(_as_told(reading, role), is_single=True)
    if hasattr(boxes, "xyxy"):  # The detections of supervision, and the boxes of Ultralytics.
        return read(boxes.xyxy, role)
    if hasattr(boxes, "bounds"):
        return read(boxes.bounds, role)
    if _are_columns(boxes):
        return _of_columns(list(boxes), role, box_format)
    if isinstance(boxes, (list, tuple)) and boxes and _is_matplotlibs(boxes[0]):
        return read(np.array([box.extents for box in boxes]), role)
    array = as_array(boxes)
    if isinstance(boxes, list) and boxes and isinstance(boxes[0], bytes):
        array = np.array(boxes, object)
    if array.dtype.kind in "OU" and array.ndim == 1 and any(map(is_written_geometry, array[:1000])):
        return _of_array(_core.envelopes(as_bytes(array.tolist())), role, None)
    if array.dtype == object and array.ndim == 1 and any(map(_is_whole_box, array)):
        return _of_objects(array, role, box_format)
    return _of_array(array, role, box_format)


def _is_matplotlibs(box: Any) -> bool:
    """Its `.bounds` is an origin and a size, unlike everyone else's."""
    return hasattr(type(box), "extents") and hasattr(box, "get_points")


def _detections_of(results: Any) -> Any:
    found = results.boxes if results.boxes is not None else getattr(results, "obb", None)
    if found is None:
        raise TypeError("these results have no boxes; use a model that detects")
    return found


def _declared_format(boxes: Any, given: str | None) -> str:
    """The format of a tensor that says what its numbers are, as torchvision's do."""
    declared = str(getattr(boxes.format, "name", boxes.format)).lower()
    if declared not in ("xyxy", "xywh", "cxcywh"):
        raise ValueError(f"expected boxes as xyxy, xywh or cxcywh, but their format is {declared}")
    if given not in (None, declared):
        raise ValueError(f"the boxes say that they are {declared}, and not {given}; give no format")
    return declared


def _of_table(table: Table, role: Role, box_format: str | None) -> Boxes:
    if reading := TableReading.of(table, role, box_format):
        return _as_told(reading, role)
    if len(table) != 4:
        names = [name for name, _ in table]
        raise ValueError(f"found no box among the columns {names}; select its four columns")
    return _of_columns([column for _, column in table], role, box_format)


def _as_told(reading: TableReading, role: Role) -> Boxes:
    columns = reading.columns
    if len(columns) == 1:
        boxes = _read(reading.whole_boxes(), role, reading.format)
    elif len(columns) == 8:
        numbers = np.stack([split(as_array(column))[0] for column in columns])
        points = numbers.reshape(4, 2, -1)
        boxes = _of_columns([*points.min(axis=0), *points.max(axis=0)], role, None)
    else:
        boxes = _of_columns(columns, role, reading.format)
    return _with_heights(boxes, reading.heights) if reading.heights else boxes


def _with_heights(boxes: Boxes, heights: Table) -> Boxes:
    """A third axis gets no verdict, but where it is given it must be sound like the others."""
    low, high = (split(as_array(column))[0] for _, column in heights)
    is_sound = (np.isfinite(low) & np.isfinite(high) & (low <= high)) | (
        np.isnan(low) & np.isnan(high)
    )
    if is_sound.all():
        return boxes

    def errors(row: int) -> list[dict[str, str]]:
        if (own := boxes.errors(row)) or is_sound[row]:
            return own
        names = [name for name, _ in heights]
        return list(
            json.loads(_core.height_problems([low[row], high[row]], names, boxes.role == "outer"))
        )

    rows = np.where(is_sound[:, None], boxes.rows(), np.nan)
    return replace(boxes, arrays=rows, errors_as_written=errors)


def _of_points(points: Any, role: Role) -> Boxes:
    if (table := named_columns(points) or labelled_row(points)) is not None:
        reading = TableReading.of(table, role, None)
        if reading and reading.is_point:
            return _as_told(reading, role)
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
    # A column of a data frame has a name, and one of Arrow has a type. A row has neither.
    are_known = all(
        isinstance(getattr(part, "name", None), str)
        or hasattr(part, "type")
        and hasattr(part, "null_count")
        for part in parts
    )
    if all(len(part) == 4 for part in parts) and not are_known:
        raise ValueError(
            "four sequences of four could be boxes or columns; pass np.stack(boxes) for boxes, "
            "or np.column_stack(columns) for columns"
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
        columns = {name: [(item or {}).get(name) for item in items] for name in first}
        return _read(columns, role, box_format)
    if not hasattr(first, "bounds") and np.size(first) == 8:
        return _of_array(
            np.array([np.ravel(np.array(list(it), float)) for it in items]), role, None
        )
    rows = np.full((len(items), 4), None)
    for row, item in enumerate(items):
        bounds = item.extents if _is_matplotlibs(item) else getattr(item, "bounds", item)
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
    if array.shape[1:] in ((8,), (4, 2)):  # Four corners, which stand as their envelope.
        corners = split(array.reshape(-1, 8))[0].reshape(-1, 4, 2)
        return _of_array(np.hstack([corners.min(axis=1), corners.max(axis=1)]), role, None)
    if array.ndim == 2 and array.shape[1] in (5, 6, 7):
        raise ValueError(
            f"expected the {role} as {EXPECTED}, but got the shape {array.shape}; "
            "if scores or classes follow each box, pass boxes[:, :4]"
        )
    if array.ndim != 2 or array.shape[1] != 4:
        raise ValueError(f"expected the {role} as {EXPECTED}, but got the shape {array.shape}")
    if array.flags.f_contiguous and len(array) > 1:
        return _of_columns(list(array.T), role, box_format)
    floats, lost = split(array)
    return Boxes(floats, role, box_format or "xyxy", lost, is_single)
