"""Many outers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import INVALID, Invalid, masked_or_refused, masks, refuse, run_kernel
from ._boxes import Boxes, BoxFormat, OuterFormat
from ._geometries import Allow, crs_of, refuse_non_rectangles, refuse_two_systems
from ._reading import one, read
from ._types import BoxesLike, BoxLike
from ._verdict import Verdict, check

Numbered = NDArray[np.int64]
Share = float | str
# `min_inside`, `best` and `threads`, as the extension takes them.
How = tuple[str | None, bool, int | None]
Joined = tuple[Numbered, Numbered, int | None]
VETTED: dict[str, Any] = {"outer_envelopes": True, "allow": "two-systems"}


@dataclass(frozen=True, eq=False)
class Location:
    """Where one box lies among the outers of an `Index`. It is true if some outer contains it.

    `outers` has the positions of those that contain it. If none does, `nearest` is the position of
    the one with the greatest share of it, or else of the one that it misses by least, and `verdict`
    is the box checked in that one. Otherwise both are `None`.
    """

    outers: Numbered
    nearest: int | None
    verdict: Verdict | None

    def __bool__(self) -> bool:
        return len(self.outers) > 0


def how_to_pair(min_inside: Share | None, best: bool, threads: int | None) -> How:
    if threads is not None and threads < 1:
        raise ValueError(f"expected at least one thread, but got {threads}")
    return None if min_inside is None else str(min_inside), bool(best), threads


def refuse_rounded(*sides: Boxes) -> None:
    if any(side.lost is not None for side in sides):
        raise ValueError("a share would round integers beyond 2**53; convert them to floats")


class Index:
    """An index of outers, to ask again and again. It can be shared between threads, and pickled.

    `tolerance` widens every outer. An invalid one raises `InvalidBox`, and one that is no rectangle
    `ValueError`, unless `outer_envelopes` is set. `crs` is the outers' coordinate system, if they
    declare one; inners in another raise `Doubt`, unless `allow` has "two-systems".

    >>> sheets = Index([(0, 0, 10, 10), (5, 0, 15, 10)])
    >>> sheets.containing((6, 1, 9, 2))
    array([0, 1])
    """

    def __init__(
        self,
        outers: BoxesLike,
        *,
        outer_format: OuterFormat | None = None,
        tolerance: float | str = 0,
        outer_envelopes: bool = False,
        allow: Allow = (),
    ) -> None:
        boxes = read(outers, "outer", outer_format)
        if not outer_envelopes:
            refuse_non_rectangles(outers, tolerance)
        refuse_two_systems(None, None, allow)
        self.crs = crs_of(outers)
        self._allow = allow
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
            "crs": self.crs,
            "allow": self._allow,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        def rows(key: str) -> NDArray[np.float64]:
            return np.frombuffer(state[key], "<f8").reshape(-1, 4).astype(np.float64)

        self.crs = state.get("crs")
        self._allow = state.get("allow", ())
        lost = None if state["lost"] is None else rows("lost")
        self._build(Boxes(rows("boxes"), "outer", "xyxy", lost), state["tolerance"])

    def _read(self, inners: Any, box_format: BoxFormat | None) -> Boxes:
        if self.crs is not None:
            refuse_two_systems(self.crs, crs_of(inners), self._allow)
        return read(inners, "inner", box_format)

    def __len__(self) -> int:
        return len(self._outers)

    def __repr__(self) -> str:
        return f"<boxnest.Index of {len(self):,} outer{'' if len(self) == 1 else 's'}>"

    def join(
        self,
        inners: BoxesLike,
        *,
        box_format: BoxFormat | None = None,
        invalid: Invalid = "raise",
        threads: int | None = None,
        min_inside: Share | None = None,
        best: bool = False,
    ) -> tuple[Numbered, Numbered]:
        """As `boxnest.join`, with these outers."""
        boxes = self._read(inners, box_format)
        how = how_to_pair(min_inside, best, threads)
        if min_inside is not None or best:
            refuse_rounded(self._outers, boxes)
        return self._confirm(self._pairs(inners, boxes, how), boxes, invalid)

    def locate(self, inner: BoxLike, *, box_format: BoxFormat | None = None) -> Location:
        """The outers that contain one box or, if none does, the nearest one and why it fails.

        >>> Index([(0, 0, 10, 10), (20, 0, 30, 10)]).locate((8, 1, 12, 2))
        Location(outers=array([], dtype=int64), nearest=0, verdict=<Verdict: not contained ...>)
        """
        outers = self.containing(inner, box_format=box_format)
        if len(outers):
            return Location(outers, None, None)
        boxes = one(inner, "inner", box_format).as_corners()
        nearest = self._index.nearest(boxes.rows(0).tolist())
        if nearest is None:
            return Location(outers, None, None)
        verdict = check(self._outers.exact(nearest), boxes.exact(0), tolerance=self._tolerance)
        return Location(outers, nearest, verdict)

    def covers(
        self, inners: BoxesLike, *, box_format: BoxFormat | None = None, invalid: Invalid = "raise"
    ) -> NDArray[np.bool_]:
        """As `boxnest.covered`, with these outers."""
        boxes = self._read(inners, box_format)
        refuse_rounded(self._outers, boxes)
        marks = self._covered(inners, boxes)
        return masked_or_refused(marks == 1, marks == INVALID, [boxes], invalid)

    def containing(self, inner: BoxLike, *, box_format: BoxFormat | None = None) -> Numbered:
        """The positions of the outers that contain one box, from the least."""
        if self._outers.lost is None:
            quick = self._index.quick_containing(inner, box_format)
            if quick is not None:
                return quick
        refuse_two_systems(self.crs, crs_of(inner), self._allow)
        boxes = one(inner, "inner", box_format)
        boxes.refuse(0)
        return self._join(boxes, "raise", 1)[0]

    def contains(
        self, inners: BoxesLike, *, box_format: BoxFormat | None = None, invalid: Invalid = "raise"
    ) -> NDArray[np.bool_]:
        """Whether some outer contains each inner. The options are those of `boxnest.contains`."""
        boxes = self._read(inners, box_format)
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
        joined = self._index.join(inners.arrays, inners.format, threads)
        return self._confirm(joined, inners, invalid)

    # These two get the inners as the user gave them too, since those may have a column of keys.
    def _pairs(self, given: Any, inners: Boxes, how: How) -> Joined:
        min_inside, best, threads = how
        if min_inside is None and not best:
            return self._index.join(inners.arrays, inners.format, threads)
        return self._index.join_by_share(inners.arrays, inners.format, how)

    def _covered(self, given: Any, inners: Boxes) -> NDArray[np.uint8]:
        return self._index.covered(inners.arrays, inners.format)

    def _confirm(
        self, joined: Joined, inners: Boxes, invalid: Invalid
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
    """The caller has vetted both sides, so this index refuses nothing more."""
    if not isinstance(outers, Index):
        return Index(outers, outer_format=outer_format, tolerance=tolerance, **VETTED)
    if tolerance != 0:
        raise ValueError("an Index has its own tolerance; give it to Index()")
    # A plain copy would be made through the pickle, and so lay the index out again.
    vetted = object.__new__(type(outers))
    vars(vetted).update(vars(outers), crs=None)
    return vetted
