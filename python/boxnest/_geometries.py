"""Refuses geometries whose envelopes would give answers that their users do not mean."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from . import _core
from ._boxes import Boxes
from ._errors import Doubt
from ._numbers import as_array
from ._tables import geometry_column

Allow = str | Sequence[str]

# One partition of many may well lie apart from the outer, so it can raise no doubt by its numbers.
PART_OF_THE_INNERS = ("two-systems",)


def _allows_two_systems(allow: Allow) -> bool:
    codes = allow.split(",") if isinstance(allow, str) else allow
    return "two-systems" in [_core.doubt_code(code) for code in codes]


def as_bytes(geometries: Any) -> list[bytes | None]:
    """Geometries that are WKB or WKT, as the extension takes them."""
    encoded = (item.encode() if isinstance(item, str) else item for item in geometries)
    return [item if isinstance(item, bytes) else None for item in encoded]


def _geometries_in(outers: Any) -> Any:
    """The outers' geometries as WKB or WKT, or nothing if they are plain boxes."""

    shapely: Any = sys.modules.get("shapely")
    is_geopandas = hasattr(outers, "geom_type") and hasattr(outers, "crs")
    column = outers.geometry if is_geopandas else geometry_column(outers)
    shapes = outers if column is None else column
    if hasattr(shapes, "__dask_graph__"):
        return []
    if (
        tuple(getattr(shapes, "shape", ()))[1:] in ((8,), (4, 2))
        and column is None
        and not hasattr(shapes, "columns")
    ):
        rings = as_array(shapes).reshape(-1, 4, 2).tolist()
        return [f"POLYGON(({','.join(f'{x} {y}' for x, y in [*ring, ring[0]])}))" for ring in rings]
    if hasattr(shapely, "Geometry"):
        shapes = [shapes] if isinstance(shapes, shapely.Geometry) else shapes
        is_list = isinstance(shapes, (list, tuple)) or str(getattr(shapes, "dtype", "")) in (
            "object",
            "geometry",
        )
        first = next((shape for shape in shapes if shape is not None), None) if is_list else None
        if isinstance(first, shapely.Geometry):
            return shapely.to_wkb(
                [it if isinstance(it, shapely.Geometry) else None for it in shapes]
            )
    return [] if column is None else column


def refuse_non_rectangles(outers: Any, tolerance: float | str) -> None:
    _core.refuse_non_rectangles(as_bytes(_geometries_in(outers)), str(tolerance))


def crs_of(boxes: Any) -> str | None:
    """The coordinate system that boxes declare, as WKT."""
    crs = getattr(boxes, "crs", None)
    if hasattr(crs, "to_wkt"):
        return str(crs.to_wkt())  # type: ignore[union-attr]
    return crs if isinstance(crs, str) else None


_are_alike = lru_cache(maxsize=64)(_core.are_alike)


def refuse_two_systems(outer: str | None, inner: str | None, allow: Allow) -> None:
    if _allows_two_systems(allow) or outer is None or inner is None or _are_alike(outer, inner):
        return
    outer, inner = (crs.split('"')[1] if '"' in crs else crs for crs in (outer, inner))
    raise Doubt(
        "two-systems",
        f"the outers are in {outer} and the inners in {inner}; boxnest does not reproject, so "
        "call .to_crs() on one side",
    )


def refuse_mixed_units(outers: Boxes, inners: Boxes, allow: Allow) -> None:
    if len(outers) != 1 or _allows_two_systems(allow):
        return
    if sign := _core.mixed_units(outers.rows(0).tolist(), inners.arrays, inners.format):
        why = f"{sign}; boxnest does not reproject, so give both in one coordinate system"
        raise Doubt("two-systems", why)
