"""`slice`, which cuts a data set into windows."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypedDict

from . import _core
from ._crops import WindowSize, spell_size
from ._files import Path, Report, keywords, make_report, path_list

if TYPE_CHECKING:
    from collections.abc import Sequence

    from typing_extensions import Unpack


class SliceOptions(TypedDict, total=False):
    allow: str | Sequence[str]
    allow_empty: bool
    box_format: str | None
    encoding: str | None
    exclude: str | Sequence[str]
    format: str | None
    images: Path | None
    no_exif: bool
    no_parts: bool
    parts: bool
    threads: int | None


@dataclass(frozen=True, repr=False)
class SliceReport(Report):
    """What `slice` found and did.

    `written` counts the labels of all windows together, and `clipped` those of them that are a part
    of a label. `lost` counts the valid labels that no window kept. `left_out` says why for each
    image or mask that could not be sliced.
    """

    sliced_images: int = field(default=0, kw_only=True)
    windows: int = field(default=0, kw_only=True)
    written: int = field(default=0, kw_only=True)
    clipped: int = field(default=0, kw_only=True)
    lost: int = field(default=0, kw_only=True)
    left_out: list[str] = field(default_factory=list, kw_only=True)

    def _lines(self) -> list[str]:
        counts = f"{self.windows:,} windows hold {self.written:,} labels; {self.lost:,} lost."
        return [counts, *self.left_out[:5], *super()._lines()]


def slice(
    path: Path,
    output: Path,
    *,
    size: WindowSize,
    overlap: float | str = "20%",
    labels_only: bool = False,
    drop_empty: bool = False,
    min_inside: float | str | None = None,
    min_size: float | str | None = None,
    **options: Unpack[SliceOptions],
) -> SliceReport:
    """Makes the folder `output`, with a data set's images and labels cut into windows.

    It takes COCO, YOLO and Pascal VOC, and its keywords are the flags of `boxnest slice`. An image
    that cannot be sliced gives a warning, and is named in the report, which is then not `ok`.
    """
    if unknown := options.keys() - SliceOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword {min(unknown)!r}")
    how = {
        "output": output,
        "size": spell_size(size),
        "overlap": overlap,
        "labels_only": bool(labels_only),
        "drop_empty": bool(drop_empty),
        "min_inside": min_inside,
        "min_size": min_size,
    }
    [path] = path_list(path)
    summary, invalid = _core.slice(path, keywords(how), keywords(options))
    report: SliceReport = make_report(summary, [invalid], SliceReport)
    for message in report.left_out[:5]:
        warnings.warn(message, stacklevel=2)
    return report
