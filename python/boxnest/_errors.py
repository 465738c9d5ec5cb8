"""The errors that take the place of a verdict."""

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


class Doubt(ValueError):
    """There is evidence that the verdicts would answer another question than yours.

    `code` says which, such as "two-systems". To go on all the same, pass it in `allow=[...]`.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return f'{self.args[1]}\nTo go on all the same, pass allow=["{self.code}"].'
