"""The types of the arguments that hold boxes. Other libraries are known by what they have."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from typing import Protocol, TypeAlias

from ._core import Tile


class SupportsArray(Protocol):
    """An array, a tensor or a table."""

    def __array__(self) -> object: ...


class HasBounds(Protocol):
    """A geometry, or an open raster."""

    @property
    def bounds(self) -> object: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


# Four numbers, a mapping of their names, text as on the command line, a tile or a geometry.
BoxLike: TypeAlias = Iterable[object] | SupportsArray | HasBounds | Tile
# One such box, a list or an array of them, four columns, a table, or a detector's results.
BoxesLike: TypeAlias = BoxLike | Sized | ArrowStream
# A value for each box, or the name of the column that has them.
Column: TypeAlias = Iterable[object] | SupportsArray
