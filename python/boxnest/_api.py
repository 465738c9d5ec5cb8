"""The functions that take boxes in memory, or else stay lazy on Dask's collections."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core
from ._arrays import Invalid
from ._boxes import BoxFormat, OuterFormat
from ._geometries import Allow, crs_of, refuse_non_rectangles, refuse_two_systems
from ._index import Index, Numbered, Share
from ._keyed import On, index_for
from ._types import BoxesLike


def _lazy(inners: Any) -> Any:
    """The module for Dask, if that is what the inners need."""
    parts = inners if isinstance(inners, (tuple, list)) and len(inners) in (2, 4) else [inners]
    if not hasattr(parts[0], "__dask_graph__"):
        return None
    from . import dask

    return dask


def _vet(outers: Any, inners: Any, tolerance: float | str, envelopes: bool, allow: Allow) -> None:
    if not envelopes:
        refuse_non_rectangles(outers, tolerance)
    allowed_by_index = getattr(outers, "_allow", ()) if isinstance(outers, Index) else ()
    refuse_two_systems(crs_of(outers), crs_of(inners), allow or allowed_by_index)


def _worker(name: str, inners: Any, allow: Allow) -> Any:
    """The function of this name that suits the inners."""
    lazy = _lazy(inners)
    return getattr(lazy, name) if lazy else partial(getattr(_arrays, name), allow=allow)


def contains(
    outer: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    outer_envelopes: bool = False,
    allow: Allow = (),
) -> NDArray[np.bool_]:
    """Whether each inner lies wholly in the outer, which is one box or one for each inner.

    Boxes may be four numbers, an (N, 4) array or tensor, a tuple of four columns, a data frame or
    Arrow table, or anything with `.bounds` or `.xyxy`. Dask's collections stay lazy.

    `box_format` says what the inners' four numbers are, and `outer_format` the outers'; both are
    corners by default. `tolerance` widens the outer on every side, by an amount or a share such as
    "2%". An invalid box raises `InvalidBox`, or with `invalid="mask"` is masked in a NumPy masked
    array.

    An outer that is no rectangle raises `ValueError`, unless `outer_envelopes` lets it stand as its
    envelope. Sides in two coordinate systems raise `Doubt`, unless `allow` has "two-systems".

    >>> contains((0, 0, 640, 480), [(600, 0, 40, 9), (600, 0, 41, 9)], box_format="xywh")
    array([ True, False])
    """
    quick = _core.quick_contains(outer, inners, (box_format, outer_format, tolerance, invalid))
    if quick is not None:
        return quick
    _vet(outer, inners, tolerance, outer_envelopes, allow)
    mask: NDArray[np.bool_] = _worker("contains", inners, allow)(
        outer,
        inners,
        box_format=box_format,
        outer_format=outer_format,
        tolerance=tolerance,
        invalid=invalid,
    )
    return mask


def failed_edges(
    outer: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    outer_envelopes: bool = False,
    allow: Allow = (),
) -> NDArray[np.uint8]:
    """The edges that fail for each inner, as bits: 1 `min_x`, 2 `max_x`, 4 `min_y`, 8 `max_y`.

    0 is contained, and 128 alone is an invalid box. The arguments are those of `contains`.

    >>> failed_edges((0, 0, 10, 10), [(2, 2, 8, 8), (2, -1, 12, 8), (8, 2, 2, 8)])
    array([  0,   6, 128], dtype=uint8)
    """
    quick = _core.quick_failed_edges(outer, inners, (box_format, outer_format, tolerance, "raise"))
    if quick is not None:
        return quick
    _vet(outer, inners, tolerance, outer_envelopes, allow)
    bits: NDArray[np.uint8] = _worker("failed_edges", inners, allow)(
        outer, inners, box_format=box_format, outer_format=outer_format, tolerance=tolerance
    )
    return bits


def straddles(
    outer: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    outer_envelopes: bool = False,
    allow: Allow = (),
) -> NDArray[np.bool_]:
    """Whether each inner is not contained, yet shares a point with the outer.

    The arguments are those of `contains`.

    >>> straddles((0, 0, 10, 10), [(2, 2, 8, 8), (8, 0, 12, 4), (20, 0, 30, 4)])
    array([False,  True, False])
    """
    quick = _core.quick_straddles(outer, inners, (box_format, outer_format, tolerance, invalid))
    if quick is not None:
        return quick
    _vet(outer, inners, tolerance, outer_envelopes, allow)
    results: NDArray[np.bool_] = _worker("straddles", inners, allow)(
        outer,
        inners,
        box_format=box_format,
        outer_format=outer_format,
        tolerance=tolerance,
        invalid=invalid,
    )
    return results


def inside_share(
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
    """The share of each inner's area that lies in the outer; of its length, if it is a line.

    It is 1 only for a contained box. The arguments are those of `contains`.

    >>> inside_share((0, 0, 10, 10), [(2, 2, 8, 8), (8, 0, 12, 4), (20, 0, 30, 4)])
    array([1. , 0.5, 0. ])
    """
    quick = _core.quick_inside_share(outer, inners, (box_format, outer_format, tolerance, invalid))
    if quick is not None:
        return quick
    _vet(outer, inners, tolerance, outer_envelopes, allow)
    results: NDArray[np.float64] = _worker("inside_share", inners, allow)(
        outer,
        inners,
        box_format=box_format,
        outer_format=outer_format,
        tolerance=tolerance,
        invalid=invalid,
    )
    return results


def join(
    outers: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    threads: int | None = None,
    on: On | None = None,
    min_inside: Share | None = None,
    best: bool = False,
    outer_envelopes: bool = False,
    allow: Allow = (),
) -> tuple[Numbered, Numbered]:
    """The positions of the outer and the inner in every pair where one contains the other.

    Pairs are sorted by inner, then by outer. `outers` may be an `Index`. A geometry stands as its
    envelope if it is an inner. With `invalid="mask"`, invalid inners are in no pair. `threads` is
    one a processor unless given. With `on`, only boxes with equal keys pair up: it is the name
    of a column of both tables, "inner=outer" for two names, or the outers' keys and the inners'.

    `min_inside` also pairs an inner with the outers that hold at least that share of it, as 0.8 or
    "80%"; 0 is all that share a point with it. `best` keeps one outer for each inner: the one with
    the greatest share, then the least area, then the first.

    >>> join([(0, 0, 10, 10), (5, 0, 15, 10)], [(11, 1, 12, 2), (6, 1, 9, 2)])
    (array([1, 0, 1]), array([0, 1, 1]))
    """
    if on is None and threads is None and not best:
        keywords = (box_format, outer_format, tolerance, invalid)
        quick = _core.quick_join(outers, inners, keywords, min_inside, False)
        if quick is not None:
            return quick
    _vet(outers, inners, tolerance, outer_envelopes, allow)
    if lazy := _lazy(inners):
        pairs: tuple[Numbered, Numbered] = lazy.join(
            outers,
            inners,
            box_format=box_format,
            outer_format=outer_format,
            tolerance=tolerance,
            invalid=invalid,
            threads=threads or 1,
            on=on,
            min_inside=min_inside,
            best=best,
        )
        return pairs
    return index_for(outers, outer_format, tolerance, on).join(
        inners,
        box_format=box_format,
        invalid=invalid,
        threads=threads,
        min_inside=min_inside,
        best=best,
    )


def covered(
    outers: BoxesLike,
    inners: BoxesLike,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    invalid: Invalid = "raise",
    on: On | None = None,
    outer_envelopes: bool = False,
    allow: Allow = (),
) -> NDArray[np.bool_]:
    """Whether the outers together cover each inner, which need not lie in any one of them.

    This is exact: outers that share an edge leave no gap, and the thinnest gap is one. The
    arguments are those of `join`, and `invalid="mask"` gives a masked array.

    >>> covered([(0, 0, 10, 10), (10, 0, 20, 10)], [(8, 1, 16, 3), (8, 1, 16, 11)])
    array([ True, False])
    """
    _vet(outers, inners, tolerance, outer_envelopes, allow)
    if lazy := _lazy(inners):
        mask: NDArray[np.bool_] = lazy.covered(
            outers,
            inners,
            box_format=box_format,
            outer_format=outer_format,
            tolerance=tolerance,
            invalid=invalid,
            on=on,
        )
        return mask
    index = index_for(outers, outer_format, tolerance, on)
    return index.covers(inners, box_format=box_format, invalid=invalid)
