"""Many outers."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import INVALID, Invalid, masked_or_refused, masks, refuse, run_kernel
from ._boxes import Boxes, BoxFormat, OuterFormat
from ._geometries import warn_of_non_rectangles
from ._reading import one, read

Numbered = NDArray[np.int64]


class Index:
    """An index of outers, to ask again and again. It can be shared between threads, and pickled.

    `tolerance` widens every outer. An invalid outer raises `InvalidBox`.

    >>> sheets = Index([(0, 0, 10, 10), (5, 0, 15, 10)])
    >>> sheets.containing((6, 1, 9, 2))
    array([0, 1])
    """

    def __init__(
        self, outers: Any, *, outer_format: OuterFormat | None = None, tolerance: float | str = 0
    ) -> None:
        boxes = read(outers, "outer", outer_format)
        warn_of_non_rectangles(outers)
        # A copy, so that later changes to the caller's array change nothing here.
        self._build(
            replace(boxes, arrays=boxes.rows().astype(np.float64), is_single=False), str(tolerance)
        )

    def _build(self, outers: Boxes, tolerance: str) -> None:
        if (row := run_kernel([outers, outers], 0, as_mask=False)[1]) is not None:
            outers.refuse(row)
        self._outers = replace(outers, errors_as_written=None)
        self._tolerance = tolerance
        self._lay_out()

    def _lay_out(self) -> None:
        self._index = _core.Index(self._outers.arrays, self._tolerance)

    # A pickle holds the boxes alone, so it outlives any change to the index's layout.
    def __getstate__(self) -> dict[str, Any]:
        lost = self._outers.lost
        return {
            "boxes": self._outers.rows().astype("<f8").tobytes(),
            "lost": None if lost is None else lost.astype("<f8").tobytes(),
            "tolerance": self._tolerance,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        def rows(key: str) -> NDArray[np.float64]:
            return np.frombuffer(state[key], "<f8").reshape(-1, 4).astype(np.float64)

        lost = None if state["lost"] is None else rows("lost")
        self._build(Boxes(rows("boxes"), "outer", "xyxy", lost), state["tolerance"])

    def __len__(self) -> int:
        return len(self._outers)

    def __repr__(self) -> str:
        return f"<boxnest.Index of {len(self):,} outer{'' if len(self) == 1 else 's'}>"

    def join(
        self,
        inners: Any,
        *,
        box_format: BoxFormat | None = None,
        invalid: Invalid = "raise",
        threads: int | None = None,
    ) -> tuple[Numbered, Numbered]:
        """As `boxnest.join`, with these outers."""
        return self._join(read(inners, "inner", box_format), invalid, threads)

    def containing(self, inner: Any, *, box_format: BoxFormat | None = None) -> Numbered:
        """The positions of the outers that contain one box, from the least."""
        if self._outers.lost is None:
            quick = self._index.quick_containing(inner, box_format)
            if quick is not None:
                return quick
        boxes = one(inner, "inner", box_format)
        boxes.refuse(0)
        return self._join(boxes, "raise", 1)[0]

    def contains(
        self, inners: Any, *, box_format: BoxFormat | None = None, invalid: Invalid = "raise"
    ) -> NDArray[np.bool_]:
        """Whether some outer contains each inner. The options are those of `boxnest.contains`."""
        boxes = read(inners, "inner", box_format)
        first = self._index.first(boxes.arrays, boxes.format)
        is_held = first >= 0
        is_invalid = first == -2
        if self._is_rounded(boxes):
            is_held = np.isin(np.arange(len(boxes)), self._join(boxes, "mask", None)[1])
            is_invalid = run_kernel([boxes, boxes], 0, as_mask=False)[0] == INVALID
        return masked_or_refused(is_held, is_invalid, [boxes], invalid)

    def _is_rounded(self, inners: Boxes) -> bool:
        return self._outers.lost is not None or inners.lost is not None

    def _join(
        self, inners: Boxes, invalid: Invalid, threads: int | None
    ) -> tuple[Numbered, Numbered]:
        if threads is not None and threads < 1:
            raise ValueError(f"expected at least one thread, but got {threads}")
        return self._confirm(
            self._index.join(inners.arrays, inners.format, threads), inners, invalid
        )

    def _confirm(
        self, joined: tuple[Numbered, Numbered, int | None], inners: Boxes, invalid: Invalid
    ) -> tuple[Numbered, Numbered]:
        outer, inner, first_invalid = joined
        if self._is_rounded(inners):
            # Rounding can only add pairs, so those that were found are checked again exactly.
            holds = (
                run_kernel(
                    [self._outers.take(outer), inners.take(inner)], self._tolerance, as_mask=False
                )[0]
                == 0
            )
            outer = outer[holds]
            inner = inner[holds]
            first_invalid = run_kernel([inners, inners], 0, as_mask=False)[1]
        if not masks(invalid):
            refuse([inners], first_invalid)
        return outer, inner


def as_index(outers: Any, outer_format: OuterFormat | None, tolerance: float | str) -> Index:
    if not isinstance(outers, Index):
        return Index(outers, outer_format=outer_format, tolerance=tolerance)
    if tolerance != 0:
        raise ValueError("an Index has its own tolerance; give it to Index()")
    return outers
