"""One box in another, explained."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from . import _core
from ._boxes import BoxFormat, OuterFormat, comparable
from ._errors import InvalidBox
from ._geometries import Allow, crs_of, refuse_non_rectangles, refuse_two_systems
from ._reading import one
from ._types import BoxLike


@dataclass(frozen=True)
class EdgeVerdict:
    """One of the four inequalities. `margin` is the room left: negative where it fails."""

    side: str
    ok: bool
    outer: float
    inner: float
    margin: float | None

    def __getitem__(self, key: str) -> Any:
        """Reads a field as from the command's JSON."""
        return asdict(self)[key]


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether one box contains another, edge by edge. It is true when it does."""

    contains: bool
    relation: str
    failed: list[str]
    edges: dict[str, EdgeVerdict]

    if not TYPE_CHECKING:  # A checker would take any name for an attribute.

        def __getattr__(self, name: str) -> Any:
            """Makes the edges when they are first read. Most callers want only the verdict."""
            if name != "edges" or "_pair" not in vars(self):
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            edges = json.loads(_core.explain(*self._pair))["edges"]
            return vars(self).setdefault(name, _as_verdicts(edges))

    def __bool__(self) -> bool:
        return self.contains

    def __repr__(self) -> str:
        failed = ((name, self.edges[name]) for name in self.failed)
        how = ", ".join(
            f"{edge.side} ({name}) out by {-(edge.margin or -1e999)}" for name, edge in failed
        )
        return f"<Verdict: {'' if self else 'not '}contained ({self.relation}){how and ': '}{how}>"


def _as_verdicts(edges: dict[str, Any]) -> dict[str, EdgeVerdict]:
    return {name: EdgeVerdict(**edge) for name, edge in edges.items()}


def check(
    outer: BoxLike,
    inner: BoxLike,
    *,
    box_format: BoxFormat | None = None,
    outer_format: OuterFormat | None = None,
    tolerance: float | str = 0,
    y_down: bool = False,
    outer_envelopes: bool = False,
    allow: Allow = (),
) -> Verdict:
    """Checks one box in another.

    `box_format` says what the inner's four numbers are, and `outer_format` the outer's; both are
    corners by default. `tolerance` widens the outer on every side, by an amount or a share such as
    "2%". `y_down` calls `min_y` the top, as in images. `outer_envelopes` and `allow` are as in
    `contains`.

    >>> check((0, 0, 10, 10), (2, 2, 12, 8))
    <Verdict: not contained (overlaps): right (max_x) out by 2>
    """
    fields = _core.quick_check(outer, inner, box_format, outer_format, tolerance, y_down)
    if fields is not None:
        verdict = object.__new__(Verdict)
        object.__setattr__(verdict, "__dict__", fields)
        return verdict
    if not outer_envelopes:
        refuse_non_rectangles(outer, tolerance)
    refuse_two_systems(crs_of(outer), crs_of(inner), allow)
    exact = [one(outer, "outer", outer_format), one(inner, "inner", box_format)]
    if errors := exact[0].errors(0) + exact[1].errors(0):
        raise InvalidBox(errors)
    sides = comparable(exact, str(tolerance))
    outer, inner = (side.rows(0).tolist() for side in sides)
    answer = json.loads(_core.check(outer, inner, sides[1].format, str(tolerance), bool(y_down)))
    edges = answer.pop("edges")
    if sides is not exact:
        numbers = zip(
            ("min_x", "min_y", "max_x", "max_y"), exact[0].exact(0), exact[1].exact(0), strict=True
        )
        for name, out, inn in numbers:
            room = int(inn) - int(out) if inn == int(inn) and out == int(out) else inn - out
            edges[name].update(outer=out, inner=inn, margin=room if "min" in name else -room)
    return Verdict(**answer, edges=_as_verdicts(edges))
