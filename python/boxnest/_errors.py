"""The error that an invalid box gets in place of a verdict."""

from __future__ import annotations


class InvalidBox(ValueError):
    """A bound is not a finite number, or a min is greater than its max.

    `row` is the box's place in its array, or None for a single box. `errors` has a dict for each
    fault, with its `code`, `box`, `field` and `message`.
    """

    def __init__(
        self, errors: list[dict[str, str]], row: int | None = None, advice: str = ""
    ) -> None:
        super().__init__(errors, row, advice)
        self.errors = errors
        self.row = row

    def __str__(self) -> str:
        place = "" if self.row is None else f"row {self.row}: "
        sentences = [error["message"] for error in self.errors] + [self.args[2]]
        return place + ". ".join(sentence for sentence in sentences if sentence)
