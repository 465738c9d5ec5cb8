"""Boxes as the arrays that the compiled module takes."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from . import _core
from ._errors import InvalidBox
from ._numbers import Array, ranks

BoxFormat = Literal["xyxy", "xywh", "cxcywh", "yxyx", "xy"]
OuterFormat = Literal["xyxy", "xywh", "cxcywh", "yxyx"]
Role = Literal["outer", "inner"]


@dataclass(frozen=True)
class Boxes:
    """Rows of four floats, or a list of four columns of them."""

    arrays: Array | list[Array]
    role: Role
    format: str
    # What rounding lost, in rows, where some bound is an integer that no float holds.
    lost: Array | None = None
    is_single: bool = False
    # Gives a row's errors, where these arrays are no longer the numbers that the user wrote.
    errors_as_written: Callable[[int], list[dict[str, str]]] | None = None

    def __len__(self) -> int:
        return len(self.arrays[0] if isinstance(self.arrays, list) else self.arrays)

    def rows(self, which: Any = slice(None)) -> Array:
        if isinstance(self.arrays, list):
            return np.stack([column[which] for column in self.arrays], axis=-1)
        rows: Array = self.arrays[which]
        return rows

    def take(self, which: Array) -> Boxes:
        lost = None if self.lost is None else self.lost[which]
        return replace(self, arrays=self.rows(which), lost=lost, errors_as_written=None)

    def as_corners(self) -> Boxes:
        if self.format == "xyxy":
            return self
        comparable([self], "0")
        corners = _core.to_corners(self.arrays, self.format)
        return replace(self, arrays=corners, format="xyxy", errors_as_written=self.errors)

    def exact(self, row: int) -> list[int | float]:
        numbers = self.rows(row).tolist()
        lost = [0] * 4 if self.lost is None else self.lost[row].tolist()
        return [
            int(n) + int(by) if by and n.is_integer() else n
            for n, by in zip(numbers, lost, strict=True)
        ]

    def errors(self, row: int) -> list[dict[str, str]]:
        if self.errors_as_written:
            return self.errors_as_written(row)

        def of(boxes: Boxes, row: int) -> list[dict[str, str]]:
            numbers = boxes.rows(row).tolist()
            return list(json.loads(_core.problems(numbers, self.role == "outer", self.format)))

        errors = of(self, row)
        if not errors and self.lost is not None:
            errors = of(comparable([self.take(np.array([row]))], "0")[0], 0)
            for error in errors:
                error["message"] = (
                    f"{self.role} {error['field']} is greater than its max, in {self.exact(row)}"
                )
        return errors

    def refuse(self, row: int, can_mask: bool = False) -> None:
        """Raises if the box in this row is invalid."""
        if errors := self.errors(row):
            advice = 'To go on past invalid boxes, pass invalid="mask"' if can_mask else ""
            if not self.errors_as_written and np.isnan(self.rows(row)).all():
                errors = [{**error, "message": ""} for error in errors]
                errors[0]["message"] = (
                    f"{self.role} has NaN for every bound, as a missing or empty geometry does"
                )
            raise InvalidBox(errors, None if self.is_single else row, advice)


def comparable(sides: list[Boxes], tolerance: str) -> list[Boxes]:
    """The same sides as floats that compare as their exact numbers do."""
    if all(side.lost is None for side in sides):
        return sides
    if any(side.format != "xyxy" for side in sides) or float(tolerance.rstrip("% ")) != 0:
        raise ValueError(
            "a size or a tolerance would round integers beyond 2**53; convert them to floats"
        )
    lost = [np.zeros((len(side), 4)) if side.lost is None else side.lost for side in sides]
    ranked = ranks(np.concatenate([side.rows() for side in sides]), np.concatenate(lost))
    parts = np.split(ranked, np.cumsum([len(side) for side in sides])[:-1])
    return [replace(side, arrays=part, lost=None) for side, part in zip(sides, parts, strict=True)]
