"""Many inners that stay still: the outer moves, or they are shared out among tiles."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arrays import Invalid, masked_or_refused, masks, refuse
from ._boxes import Boxes, BoxFormat
from ._index import Numbered
from ._reading import one, read
from ._types import BoxesLike, BoxLike


def _unrounded(boxes: Boxes) -> Boxes:
    if boxes.lost is not None:
        raise ValueError("this would round integers beyond 2**53; convert them to floats")
    return boxes


def viewport(outer: Any) -> list[float]:
    boxes = _unrounded(one(outer, "outer"))
    boxes.refuse(0)
    return list(boxes.rows(0).tolist())


class InnerIndex:
    """An index of inners, for an outer that moves. It can be shared between threads, and pickled.

    Answers are positions in the input, in an order that is unspecified but the same on every run.
    An invalid box raises `InvalidBox`; with `invalid="mask"` it is never found.

    >>> sprites = InnerIndex([(1, 1, 2, 2), (9, 1, 11, 2), (20, 1, 21, 2)])
    >>> sprites.within((0, 0, 10, 10)), sprites.straddling((0, 0, 10, 10))
    (array([0]), array([1]))
    """

    def __init__(
        self, inners: BoxesLike, *, box_format: BoxFormat | None = None, invalid: Invalid = "raise"
    ) -> None:
        boxes = _unrounded(read(inners, "inner", box_format))
        self._index = _core.InnerIndex(boxes.arrays, boxes.format)
        if not masks(invalid):
            refuse([boxes], self._index.first_invalid)

    # A pickle holds the boxes alone, so it outlives any change to the index's layout.
    def __getstate__(self) -> dict[str, bytes]:
        return {"boxes": self._index.boxes()}

    def __setstate__(self, state: dict[str, bytes]) -> None:
        rows = np.frombuffer(state["boxes"], "<f8").reshape(-1, 4).astype(np.float64)
        self._index = _core.InnerIndex(rows, "xyxy")

    def __len__(self) -> int:
        return self._index.len

    def __repr__(self) -> str:
        return f"<boxnest.InnerIndex of {len(self):,} inner{'' if len(self) == 1 else 's'}>"

    def within(self, viewport: BoxLike) -> Numbered:
        """The positions of the inners that lie wholly in the viewport."""
        return self._index.within(viewport)

    def straddling(self, viewport: BoxLike) -> Numbered:
        """The positions of those that do not, but share a point with it."""
        return self._index.straddling(viewport)

    def intersecting(self, viewport: BoxLike) -> Numbered:
        """The positions of all that share a point with it, whether within it or straddling."""
        return self._index.intersecting(viewport)

    def newly_within(self, before: BoxLike | None, now: BoxLike) -> Numbered:
        """The positions of those that lie wholly in the viewport `now`, and did not `before`.

        With the two changed over, it gives those that have left.
        """
        return self._index.newly_within(before, now)

    def count_within(self, viewport: BoxLike) -> int:
        """How many inners lie wholly in the viewport."""
        return self._index.count_within(viewport)


def tiles(
    inners: BoxesLike,
    *,
    max_zoom: int = 30,
    mercator: bool = False,
    box_format: BoxFormat | None = None,
    invalid: Invalid = "raise",
) -> tuple[Numbered, Numbered, Numbered]:
    """The zoom, column and row of each box's deepest web map tile; -1 where none contains it.

    Boxes are in degrees, or in metres with `mercator`. The other options are those of `contains`.

    >>> tiles([(9.97, 53.54, 10.02, 53.56), (0, 80, 10, 89)])
    (array([ 9, -1]), array([270,  -1]), array([165,  -1]))
    """
    boxes = read(inners, "inner", box_format)
    found = _core.tiles(boxes.arrays, boxes.format, _core.Tile(max_zoom, 0, 0).z, bool(mercator))
    is_invalid = found[0] == -2
    z, x, y = (masked_or_refused(numbers, is_invalid, [boxes], invalid) for numbers in found)
    return z, x, y
