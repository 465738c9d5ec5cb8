"""Warnings for geometries whose envelopes would give answers that their users do not mean."""

from __future__ import annotations

import sys
import warnings
from types import FrameType
from typing import Any

from . import _core
from ._boxes import Boxes


def warn_of_non_rectangles(outers: Any) -> None:
    shapely: Any = sys.modules.get("shapely")
    if not hasattr(shapely, "Geometry"):
        return
    shapes = outers.geometry if hasattr(outers, "geom_type") and hasattr(outers, "crs") else outers
    if isinstance(shapes, shapely.Geometry):
        shapes = [shapes]
    first = next(iter(shapes), None) if hasattr(shapes, "__len__") else None
    if not isinstance(first, shapely.Geometry):
        return
    shapes = [shape for shape in shapes if isinstance(shape, shapely.Geometry)]
    if count := _core.count_non_rectangles(shapely.to_wkb(shapes).tolist()):
        _warn(
            f"{count} of the outers are not axis-aligned rectangles, so an inner could lie in the "
            "box around one and still be outside it; pass their .envelope if you mean those boxes"
        )


def warn_of_two_systems(outers: Any, inners: Any) -> bool:
    """Returns whether it has warned."""
    outer, inner = (getattr(side, "crs", None) for side in (outers, inners))
    if outer is None or inner is None or not hasattr(outer, "to_epsg"):
        return False
    if outer.equals(inner, ignore_axis_order=True):
        return False
    _warn(
        f"the outers are in {outer.name} and the inners in {inner.name}; boxnest does not "
        "reproject, so call .to_crs() on one side"
    )
    return True


def warn_of_mixed_units(outers: Boxes, inners: Boxes) -> None:
    if len(outers) != 1 or not (
        sign := _core.mixed_units(outers.rows(0).tolist(), inners.arrays, inners.format)
    ):
        return
    _warn(f"{sign}; boxnest does not reproject, so give both in one coordinate system")


def _warn(message: str) -> None:
    """Points at the user's own line, however deep in this package the warning arises."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, stacklevel=level)
