"""Windows, crops, and the detections that tiled inference must drop.

The extension takes plain arrays. Anything else is first read, and checked, as other calls do it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._boxes import Boxes, BoxFormat, OuterFormat, Role
from ._geometries import refuse_non_rectangles
from ._index import Numbered, Share, refuse_rounded
from ._keyed import numbered_keys
from ._numbers import as_array
from ._reading import one, read
from ._types import BoxesLike, BoxLike, Column

WindowSize = int | str | Sequence[int]


def spell_size(size: WindowSize) -> str:
    return str(size) if np.ndim(size) == 0 else "x".join(map(str, np.asarray(size)))


def _valid(boxes: Any, role: Role, box_format: str | None) -> Boxes:
    given = read(boxes, role, box_format)
    refuse_rounded(given)
    rows = _core.to_corners(given.arrays, given.format)
    is_sound = np.isfinite(rows).all(axis=1) & (rows[:, :2] <= rows[:, 2:]).all(axis=1)
    if not is_sound.all():
        given.refuse(int(is_sound.argmin()))
    return given


def _one_outer(box: Any, outer_format: str | None) -> list[float]:
    refuse_non_rectangles(box, 0)
    only = one(box, "outer", outer_format)
    only.refuse(0)
    return list(only.rows(0).tolist())


def _share(min_inside: Share | None) -> float | None:
    return None if min_inside is None else _core.parse_share(str(min_inside))


def _refuse_unless_a_length(name: str, value: float) -> None:
    if not 0 <= value < math.inf:
        raise ValueError(f"expected a {name} from 0 up, but got {value}")


def windows(
    image: Sequence[int], size: WindowSize, *, overlap: float | str = "20%"
) -> NDArray[np.int64]:
    """The windows that cover an image of this width and height, row by row, as corners.

    They start at 0 and step by `size` less `overlap`, which is a share of the size or pixels. The
    last is moved back to end at the edge. `size` is one number, or a width and a height.

    >>> windows((100, 30), 40, overlap=10).tolist()
    [[0, 0, 40, 30], [30, 0, 70, 30], [60, 0, 100, 30]]
    """
    if np.shape(image) != (2,):
        raise ValueError(f"expected the image's width and height, but got {image!r:.60}")
    return _core.windows(spell_size(image), spell_size(size), str(overlap))


def crop(
    window: BoxLike,
    boxes: BoxesLike,
    *,
    min_inside: Share | None = None,
    min_size: float | None = None,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
) -> tuple[NDArray[Any], Numbered]:
    """The boxes as a crop of this window has them, and the positions of those that it kept.

    Each is cut to the window, and measured from the window's min corner. One that sticks out is
    dropped if it has no area inside, or less than the share `min_inside`. So is any whose width
    or height is then at most `min_size`. The boxes keep their format and their type of number, and
    are rounded so that each lies in the crop.

    >>> crop((10, 10, 20, 20), [(15, 15, 30, 18), (0, 0, 5, 5)])
    (array([[ 5.,  5., 10.,  8.]]), array([0]))
    """
    if min_size is not None:
        _refuse_unless_a_length("min_size", min_size)
    result = _core.crop(window, boxes, box_format, outer_format, min_inside, min_size)
    if result is not None:
        return result
    given = _valid(boxes, "inner", box_format)
    kind = _type_of(boxes)
    # The extension rounds for 32 and 64 bits. What fits a smaller integer still does once cropped.
    carrier = np.int64 if kind.kind in "iu" else np.float64 if kind.itemsize > 4 else np.float32
    rows = np.array(given.rows(), carrier)
    corners = _one_outer(window, outer_format)
    result = _core.crop(corners, rows, given.format, None, _share(min_inside), min_size)
    assert result is not None
    cropped, kept = result
    cropped = cropped[:, :2] if box_format == "xy" else cropped
    fits = kind.kind in "iu" and cropped.max(initial=0) <= np.iinfo(kind).max
    return cropped.astype(kind) if fits else cropped, kept


def _type_of(boxes: Any) -> np.dtype[Any]:
    """The type of the numbers in an array or a tensor. Those of any other input are floats."""
    if hasattr(boxes, "dtype") and len(getattr(boxes, "shape", ())) == 2:
        kind = as_array(boxes).dtype
        if kind.kind in "iuf":
            return kind
    return np.dtype(np.float64)


def cut_off(
    windows: BoxesLike,
    boxes: BoxesLike,
    *,
    frame: BoxLike,
    margin: float = 2,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
) -> NDArray[np.bool_]:
    """Whether each detection may be a fragment of an object that its window cut off.

    That is so if it comes within `margin` of an edge of its window that is not also an edge of
    `frame`, the whole image. `windows` is one window, or one for each box. `frame` is a box, or a
    width and a height. All are in the coordinates of the whole image.

    >>> cut_off((0, 0, 640, 640), [(600, 9, 639, 50), (0, 0, 39, 50)], frame=(1000, 1000))
    array([ True, False])
    """
    _refuse_unless_a_length("margin", margin)
    result = _core.cut_off(windows, boxes, frame, box_format, outer_format, margin)
    if result is not None:
        return result
    given = _valid(boxes, "inner", box_format)
    refuse_non_rectangles(windows, 0)
    outers = _valid(windows, "outer", outer_format)
    if len(outers) not in (1, len(given)):
        raise ValueError(
            f"expected one window, or one for each of the {len(given)} boxes, but got {len(outers)}"
        )
    if isinstance(frame, (tuple, list, np.ndarray)) and np.shape(frame) == (2,):
        whole = _one_outer((0, 0, *frame), None)
    else:
        whole = _one_outer(frame, outer_format)
    result = _core.cut_off(_plain(outers), _plain(given), whole, given.format, None, margin)
    assert result is not None
    return result


def _plain(boxes: Boxes) -> NDArray[np.float64]:
    return np.array(boxes.rows(), np.float64)


def outermost(
    boxes: BoxesLike,
    *,
    on: Column | None = None,
    min_inside: Share | None = None,
    scores: Column | None = None,
    box_format: BoxFormat | None = None,
) -> NDArray[np.bool_]:
    """Whether each box lies in no other, wholly or by the share `min_inside`.

    Of two that lie in each other, it keeps the one with the higher of `scores`, then the larger,
    then the first. `on` is a key for each box, such as its image or its class, or the name of the
    column that has them: only boxes with equal keys are compared.

    >>> outermost([(0, 0, 9, 9), (1, 1, 2, 2), (0, 0, 9, 9)], scores=[0.5, 0.9, 0.6])
    array([False, False,  True])
    """
    result = _core.outermost(boxes, box_format, min_inside, scores, None) if on is None else None
    if result is not None:
        return result
    given = _valid(boxes, "inner", box_format)
    keys = np.zeros(len(given), np.int64) if on is None else numbered_keys(boxes, on, len(given))
    order = np.argsort(keys, kind="stable")
    ends = [*(np.flatnonzero(np.diff(keys[order])) + 1).tolist(), len(given)]
    ranked = None if scores is None else _scores(boxes, scores, len(given))[order]
    result = _core.outermost(_plain(given)[order], given.format, _share(min_inside), ranked, ends)
    assert result is not None
    is_outermost = np.empty_like(result)
    is_outermost[order] = result
    return is_outermost


def _scores(boxes: Any, scores: Column, count: int) -> NDArray[np.float64]:
    numbers = as_array(boxes[scores] if isinstance(scores, str) else scores).astype(np.float64)
    if numbers.shape != (count,) or np.isnan(numbers).any():
        raise ValueError(f"expected a score for each of the {count} boxes, and no NaN")
    return numbers
