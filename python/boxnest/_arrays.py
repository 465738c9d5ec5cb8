"""One outer, or one for each inner, against many inners in memory."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._boxes import Boxes, BoxFormat, OuterFormat, comparable
from ._geometries import (
    PART_OF_THE_INNERS,
    Allow,
    crs_of,
    refuse_mixed_units,
    refuse_non_rectangles,
    refuse_two_systems,
)
from ._reading import read
from ._types import BoxesLike

Invalid = Literal["raise", "mask"]

INVALID = 128


def masks(invalid: Invalid) -> bool:
    if invalid not in ("raise", "mask"):
        raise ValueError(f'expected invalid="raise" or "mask", but got {invalid!r}')
    return invalid == "mask"


def read_both(
    outer: Any, inners: Any, box_format: str | None, outer_format: str | None, allow: Allow
) -> list[Boxes]:
    outers = read(outer, "outer", outer_format)
    if outers.is_single:
        outers.refuse(0)
    boxes = read(inners, "inner", box_format)
    if crs_of(outer) is None or crs_of(inners) is None:
        refuse_mixed_units(outers, boxes, allow)
    return [outers, boxes]


def run_kernel(
    sides: list[Boxes], tolerance: float | str, as_mask: bool
) -> tuple[NDArray[np.uint8], int | None]:
    outers, inners = comparable(sides, str(tolerance))
    return _core.failed_edges(outers.arrays, inners.arrays, inners.format, str(tolerance), as_mask)


def refuse(sides: list[Boxes], row: int | None) -> None:
    if row is not None:
        for side in sides:
            side.refuse(min(row, len(side) - 1), can_mask=True)


def contains(
    outer: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: str | None,
    outer_format: str | None,
    tolerance: float | str,
    invalid: Invalid,
    allow: Allow = PART_OF_THE_INNERS,
) -> NDArray[np.bool_]:
    sides = read_both(outer, inners, box_format, outer_format, allow)
    bits, first_invalid = run_kernel(sides, tolerance, as_mask=not masks(invalid))
    if masks(invalid):
        return np.ma.MaskedArray(bits == 0, mask=bits == INVALID, fill_value=False)
    refuse(sides, first_invalid)
    return bits.view(np.bool_)


def failed_edges(
    outer: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: str | None,
    outer_format: str | None,
    tolerance: float | str,
    allow: Allow = PART_OF_THE_INNERS,
) -> NDArray[np.uint8]:
    return run_kernel(
        read_both(outer, inners, box_format, outer_format, allow), tolerance, as_mask=False
    )[0]


def straddles(
    outer: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: str | None,
    outer_format: str | None,
    tolerance: float | str,
    invalid: Invalid,
    allow: Allow = PART_OF_THE_INNERS,
) -> NDArray[np.bool_]:
    sides = read_both(outer, inners, box_format, outer_format, allow)
    outers, boxes = comparable(sides, str(tolerance))
    bits = _core.straddles(outers.arrays, boxes.arrays, boxes.format, str(tolerance))
    return masked_or_refused(bits == 1, bits == INVALID, sides, invalid)


def inside_share(
    outer: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: str | None,
    outer_format: str | None,
    tolerance: float | str,
    invalid: Invalid,
    allow: Allow = PART_OF_THE_INNERS,
) -> NDArray[np.float64]:
    outers, boxes = sides = read_both(outer, inners, box_format, outer_format, allow)
    if any(side.lost is not None for side in sides):
        raise ValueError("a share would round integers beyond 2**53; convert them to floats")
    shares = _core.inside_share(outers.arrays, boxes.arrays, boxes.format, str(tolerance))
    return masked_or_refused(shares, np.isnan(shares), sides, invalid)


def masked_or_refused(
    results: NDArray[Any], is_invalid: NDArray[np.bool_], sides: list[Boxes], invalid: Invalid
) -> NDArray[Any]:
    if masks(invalid):
        return np.ma.MaskedArray(results, mask=is_invalid, fill_value=False)
    refuse(sides, next(map(int, np.flatnonzero(is_invalid)), None))
    return results


def clip(
    outer: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    outer_envelopes: bool = False,
    allow: Allow = (),
) -> NDArray[np.float64]:
    """Each box cut to the outer, as an (N, 4) array of `float64` in the inners' own format.

    A box that is contained, with the tolerance, stays as it is. One that lies wholly outside ends
    on the outer's edge with no area. The options are those of `contains`.

    >>> clip((0, 0, 10, 10), [(5, -3, 12, 4)])
    array([[ 5.,  0., 10.,  4.]])
    """
    quick = _core.quick_clip(outer, inners, (box_format, outer_format, tolerance, invalid))
    if quick is not None:
        return quick
    if not outer_envelopes:
        refuse_non_rectangles(outer, tolerance)
    refuse_two_systems(crs_of(outer), crs_of(inners), allow)
    outers, boxes = sides = read_both(outer, inners, box_format, outer_format, allow)
    if any(side.lost is not None for side in sides):
        raise ValueError("clipping would round integers beyond 2**53; convert them to floats")
    cut = _core.clip(outers.arrays, boxes.arrays, boxes.format, str(tolerance))
    cut = cut[:, :2] if box_format == "xy" else cut
    if masks(invalid):
        return np.ma.MaskedArray(cut, mask=np.isnan(cut))
    refuse(sides, next(map(int, np.flatnonzero(np.isnan(cut[:, 0]))), None))
    return cut
