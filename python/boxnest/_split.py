"""`split`, which writes a file for each tile or outer."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._files import Options, Path, Report, keywords, make_report, path_list

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, repr=False)
class SplitReport(Report):
    """What `split` found and did. `pandas.DataFrame(report.outputs)` lists the files.

    Its columns are `file`, `outer`, `records`, and the envelope of those as `min_x` and so on.
    """

    outputs: dict[str, Any] = field(default_factory=dict, compare=False, kw_only=True)

    def _lines(self) -> list[str]:
        return [f"{len(self.outputs['file']):,} files written.", *super()._lines()]


def split(
    path: Path,
    output: Path,
    *,
    max_zoom: int | None = None,
    zoom: int | None = None,
    min_inside: float | str | None = None,
    best: bool = False,
    **options: Unpack[Options],
) -> SplitReport:
    """Makes the folder `output`, with a file for each tile or outer, as `boxnest split` does.

    Each record goes to its deepest tile down to `max_zoom`, or to every tile of `zoom` that it lies
    on, or to each of `outers` that `join` would pair it with. All others go to `_rest`.
    """
    how = {"output": output, "max_zoom": max_zoom, "zoom": zoom, "min_inside": min_inside}
    [path] = path_list(path)
    summary, invalid, files = _core.split(
        path, keywords({**how, "best": bool(best)}), keywords(options)
    )
    extents = np.array([extent for *_, extent in files], float).reshape(-1, 4)
    outputs = {
        "file": [os.fspath(file) for file, *_ in files],
        "outer": [outer for _, outer, *_ in files],
        "records": np.array([records for _, _, records, _ in files], np.int64),
        **dict(zip(("min_x", "min_y", "max_x", "max_y"), extents.T.copy(), strict=True)),
    }
    report: SplitReport = make_report(summary, [invalid], SplitReport, outputs=outputs)
    return report
