"""Warnings for geometries whose envelopes would give answers that their users do not mean."""

from __future__ import annotations

import sys
import warnings
from typing import Any

from . import _core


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
        warnings.warn(
            f"{count} of the outers are not axis-aligned rectangles, and their envelopes approve "
            "ground that they do not cover; pass their .envelope if that is meant",
            stacklevel=3,
        )


def warn_of_two_systems(outers: Any, inners: Any) -> None:
    outer, inner = (getattr(side, "crs", None) for side in (outers, inners))
    if outer is None or inner is None or not hasattr(outer, "to_epsg"):
        return
    if not outer.equals(inner, ignore_axis_order=True):
        warnings.warn(
            f"the outers are in {outer.name} and the inners in {inner.name}; boxnest does not "
            "reproject, so call .to_crs() on one side",
            stacklevel=3,
        )
