"""The records of a report, as dicts or as columns. Neither is made before it is asked for."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np


class Part(Protocol):
    def json(self) -> str: ...
    def table(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Stored:
    """A part that has come from another process, or from a pickle."""

    text: str
    columns: dict[str, Any]

    def json(self) -> str:
        return self.text

    def table(self) -> dict[str, Any]:
        return {name: column.copy() for name, column in self.columns.items()}


def as_dicts(parts: list[Part]) -> list[dict[str, Any]]:
    records = [record for part in parts for record in json.loads(part.json(), parse_int=float)]
    for record in records:
        del record["type"]
        for key in "record", "line", "page":
            if record.get(key) is not None:
                record[key] = int(record[key])
    return records


def as_columns(parts: list[Part]) -> dict[str, Any]:
    table, *others = (part.table() for part in parts)
    for name, first in table.items():
        if isinstance(first, np.ndarray):
            table[name] = np.concatenate([first, *(o[name] for o in others)]) if others else first
            continue
        first.extend(text for other in others for text in other[name])
        # An empty list would have no type.
        table[name] = first or np.array([], str)
    return table
