"""Tables with a row for each image and a list of boxes in it, as Hugging Face keeps them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _core

# The rows that show whether a column has lists of boxes.
SAMPLE = 100


def as_arrow(table: Any) -> Any:
    """A data set or a stream as an Arrow table. Anything else is returned as it is."""
    if hasattr(table, "with_format") and hasattr(table, "features"):
        # This has the rows that the data set shows, and decodes no image.
        return table.with_format("arrow")[:]
    if hasattr(table, "__arrow_c_stream__") and not hasattr(table, "__len__"):
        import pyarrow

        return pyarrow.table(table)
    return table


def save_as_parquet(table: Any, folder: str) -> str:
    path = os.path.join(folder, "table.parquet")
    if hasattr(table, "write_parquet"):
        table.write_parquet(path)
    elif hasattr(table, "to_parquet") and not hasattr(table, "features"):
        table.to_parquet(path)
    else:
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.table(as_arrow(table)), path)
    return path


def _is_list(cell: Any) -> bool:
    return isinstance(cell, (list, tuple)) or (isinstance(cell, np.ndarray) and cell.ndim > 0)


def _lists_in(name: str, cell: Any) -> dict[str, Any]:
    """The lists of a cell by their own names. It may be a struct of lists or a list of structs."""
    if isinstance(cell, Mapping):
        return {key: value for key, value in cell.items() if _is_list(value)}
    if not _is_list(cell):
        return {}
    if len(cell) and isinstance(cell[0], Mapping):
        return {key: [item.get(key) for item in cell] for key in cell[0]}
    return {name: cell}


def _has_boxes(name: str, items: Any) -> bool:
    """Pairs are the points of one shape, and no list of boxes."""
    first = items[0] if len(items) else None
    if isinstance(first, Mapping):
        return _core.is_box_name(name)
    return _core.is_box_name(name) and _is_list(first) and len(first) >= 4  # type: ignore[arg-type]


def name_of_boxes(samples: Mapping[str, Sequence[Any]]) -> str | None:
    """The name of the list that has the boxes, given the first cells of each column."""
    found = {
        own
        for name, cells in samples.items()
        for cell in cells
        for own, items in _lists_in(name, cell).items()
        if _has_boxes(own, items)
    }
    if len(found) > 1:
        raise ValueError(f"the rows have boxes in {sorted(found)}; select one of those columns")
    return found.pop() if found else None


def one_row_for_each_box(columns: Mapping[str, Sequence[Any]], boxes: str) -> dict[str, list[Any]]:
    """Each box gets its own item of each list that is as long, and its row's other fields."""
    rows = []
    for cells in zip(*columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        lists = {own: it for name in row for own, it in _lists_in(name, row[name]).items()}
        plain = {name: cell for name, cell in row.items() if np.isscalar(cell)}
        count = len(lists.get(boxes, ()))
        beside = {
            ("bbox" if own == boxes and own.endswith("s") else own): items
            for own, items in lists.items()
            if len(items) == count
        }
        rows += [{**plain, **{own: it[nth] for own, it in beside.items()}} for nth in range(count)]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}
