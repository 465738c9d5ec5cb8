"""Data frames and their like, whose columns are found as those of a file are."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from . import _core
from ._boxes import Role
from ._lists import SAMPLE as LIST_SAMPLE
from ._lists import as_arrow, name_of_boxes, one_row_for_each_box
from ._numbers import as_array, is_missing

# Each column, after its name.
Table = list[tuple[str, Any]]

# The rows that show which convention a table follows, as in a file.
SAMPLE = 1000

# Queries, and what gives their results.
NOT_YET_RUN = {"LazyFrame": ".collect()", "DuckDBPyRelation": ".df() or .to_arrow_table()"}


def named_columns(table: Any) -> Table | None:
    """If the rows have lists of boxes, each box is a row of these columns."""
    columns = _own_columns(as_arrow(table))
    boxes = name_of_lists(columns) if columns else None
    if not columns or boxes is None:
        return columns
    cells = {name: _first_cells(column, len(column)) for name, column in columns}
    flat = one_row_for_each_box(cells, boxes)
    # In a plain list, four boxes would look like four columns.
    return [(name, np.fromiter(column, object, len(column))) for name, column in flat.items()]


def has_lists_of_boxes(table: Any) -> bool:
    columns = _own_columns(table)
    return bool(columns and name_of_lists(columns))


def name_of_lists(columns: Table) -> str | None:
    def may_have_lists(column: Any) -> bool:
        return getattr(getattr(column, "dtype", None), "kind", "O") == "O"

    nested = [(name, column) for name, column in columns if may_have_lists(column)]
    return name_of_boxes({name: _first_cells(column, LIST_SAMPLE) for name, column in nested})


def _own_columns(table: Any) -> Table | None:
    if isinstance(table, Mapping):
        return [(str(name), _as_column(column)) for name, column in table.items()]
    if hasattr(table, "column_names"):  # An Arrow table or record batch.
        return list(zip(table.column_names, table.columns, strict=True))
    if hasattr(table, "columns"):
        if hasattr(table, "items"):
            return [(str(name), column) for name, column in table.items()]
        return [(str(name), table[name]) for name in table.columns]
    if hasattr(table, "null_count") and hasattr(getattr(table, "type", None), "names"):
        return list(zip(table.type.names, table.flatten(), strict=True))  # An Arrow struct.
    if isinstance(table, np.ndarray) and table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    return None


def _as_column(values: Any) -> Any:
    return values if isinstance(values, (list, tuple)) or np.ndim(values) else [values]


def labelled_row(row: Any) -> Table | None:
    """One row of a table, as a table: a pandas Series, a named tuple or a NumPy record."""
    if isinstance(row, tuple):
        labels = getattr(row, "_fields", ())
    elif isinstance(row, np.void):
        labels = row.dtype.names or ()
    else:
        labels = row.index if hasattr(row, "iloc") else ()
    if not len(labels) or not all(isinstance(label, str) for label in labels):
        return None
    values = list(row)
    # A column of geometries or of boxes may have names for its rows too.
    if all(hasattr(value, "bounds") or np.ndim(value) for value in values):
        return None
    return [(label, [value]) for label, value in zip(labels, values, strict=True)]


def _first_cells(column: Any, count: int) -> list[Any]:
    cells = islice(iter(column), count)
    return [_as_python(cell) for cell in cells]


def _as_python(cell: Any) -> Any:
    if hasattr(cell, "as_py"):
        return cell.as_py()
    # A list in polars is a series.
    return cell.to_list() if hasattr(cell, "to_list") else cell


def is_written_geometry(cell: Any) -> bool:
    """Whether a cell is WKB or WKT."""
    words = ("POINT", "LINESTRING", "POLYGON", "MULTI", "GEOMETRYCOLLECTION", "SRID=")
    return isinstance(cell, bytes) or (isinstance(cell, str) and cell.upper().startswith(words))


def geometry_column(boxes: Any) -> list[Any] | None:
    """The cells of the column that a table's boxes come from, if those are geometries."""
    if hasattr(boxes, "__dask_graph__") or type(boxes).__name__ in NOT_YET_RUN:
        return None
    table = _own_columns(boxes)
    reading = TableReading.of(table, "outer", None) if table else None
    if reading is None or len(reading.columns) != 1:
        return None
    [column] = reading.columns
    first = _first_cells(column, SAMPLE)
    has_geometries = any(is_written_geometry(it) or hasattr(it, "geom_type") for it in first)
    return _first_cells(column, len(column)) if has_geometries else None


def _numbers_in(cell: Any) -> list[float]:
    if isinstance(cell, (int, float)):
        return [cell]
    try:
        return [] if is_missing(cell) else list(np.asarray(cell, float).ravel()[:9].tolist())
    except (TypeError, ValueError):
        return []


def _with_members(table: Table) -> Table:
    """The members of a column of objects count as `column.member`, as they do in JSON."""
    members = []
    for name, column in table:
        first = next(iter(_first_cells(column, 1)), None)
        if isinstance(first, Mapping):
            cells = [
                cell if isinstance(cell, Mapping) else {}
                for cell in _first_cells(column, len(column))
            ]
            members += [(f"{name}.{key}", [cell.get(key) for cell in cells]) for key in first]
    return table + members


@dataclass(frozen=True)
class TableReading:
    """The columns that hold a table's boxes: one, four, or eight for four corners."""

    columns: list[Any]
    format: str
    is_point: bool
    # Where the one column has each of the four numbers.
    order: list[int]
    heights: Table

    @staticmethod
    def of(table: Table, role: Role, box_format: str | None) -> TableReading | None:
        def read(table: Table) -> TableReading | None:
            def sample(column: int) -> list[list[float]]:
                return [_numbers_in(cell) for cell in _first_cells(table[column][1], SAMPLE)]

            found = _core.read_table(
                [name for name, _ in table], role == "outer", box_format, sample
            )
            if found is None:
                return None
            which, found_format, order, heights = found
            return TableReading(
                columns=[table[column][1] for column in which],
                format=found_format,
                is_point=len(which) == 4 and which[:2] == which[2:],
                order=order,
                heights=[table[column] for column in heights or []],
            )

        return read(table) or read(_with_members(table))

    def whole_boxes(self) -> Any:
        """The one column, with its numbers in their usual order."""
        [column] = self.columns
        if self.order == sorted(self.order):
            return column
        # The service that has this order writes its numbers as text.
        blank = [np.nan] * 4
        rows = [blank if is_missing(cell) else cell for cell in as_array(column).tolist()]
        return np.array(rows, float).reshape(-1, 4)[:, self.order]
