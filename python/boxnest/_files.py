"""`scan` and `filter`, for files."""

from __future__ import annotations

import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _core
from ._boxes import BoxFormat
from ._geometries import refuse_non_rectangles
from ._lists import as_arrow, save_as_parquet
from ._reading import corners
from ._records import Part, as_columns, as_dicts
from ._tables import has_lists_of_boxes
from ._types import BoxLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = str | os.PathLike[str]
Records = Literal["faults", "all", "none"]
Keywords = dict[str, bool | str | list[str]]


class Options(TypedDict, total=False):
    """The command's flags, as keywords."""

    outer: BoxLike | None
    outers: Path | None
    against: Literal["page", "parent", "bbox"] | None
    outer_columns: Sequence[str] | None
    outer_id: str | None
    outer_layer: str | None
    outer_no_parts: bool
    outer_envelopes: bool
    union: bool
    all_outers: bool
    images: Path | None
    no_exif: bool
    parts: bool | None
    no_parts: bool
    rotated_envelopes: bool
    tolerance: float | str
    format: str | None
    columns: Sequence[str] | None
    box_format: BoxFormat | None
    geometry: str | None
    id: str | None
    delimiter: str | None
    decimal_comma: bool
    encoding: str | None
    layer: str | None
    key: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    gitignore: bool
    allow_empty: bool
    allow: str | Sequence[str] | None
    on: str | Sequence[str] | None
    beside: str | Sequence[str] | None
    outer_carry: str | Sequence[str] | None
    outer_key: str | Sequence[str] | None
    outer_format: str | None
    outer_box_format: BoxFormat | None
    outer_geometry: str | None
    outer_delimiter: str | None
    outer_decimal_comma: bool
    outer_encoding: str | None
    outer_exclude: str | Sequence[str] | None
    outer_gitignore: bool
    outer_only: Sequence[str] | None
    outer_beside: str | Sequence[str] | None
    outer_parts: bool | None
    outer_rotated_envelopes: bool
    carry: str | Sequence[str] | None
    only: Sequence[str] | None
    y_down: bool
    mercator: bool
    threads: int | None


@dataclass(frozen=True, repr=False)
class Report:
    """What a scan found. `pandas.DataFrame(report.table())` makes a table of the records.

    `ok` is whether the command would exit with 0. `edges` counts the failures of each edge, and
    `unreadable` has a message for each file that could not be read to its end. `read_as` says how
    the files were understood, and what in them was not checked. Each of `doubts` has a `code` and a
    `message`, and `allowed` has the codes of those that `allow=` let pass.
    """

    total: int
    contained: int
    outside: int
    invalid: int
    empty: int
    edges: dict[str, int]
    files: int
    ok: bool
    hints: list[str]
    unreadable: list[str]
    records: list[dict[str, Any]]
    _headline: str = field(compare=False)
    # Keywords, so that the fields of a subclass keep their places.
    read_as: list[dict[str, Any]] = field(default_factory=list, kw_only=True)
    doubts: list[dict[str, Any]] = field(default_factory=list, kw_only=True)
    allowed: list[str] = field(default_factory=list, kw_only=True)
    warnings: list[str] = field(default_factory=list, kw_only=True)
    passed_over: int = field(default=0, kw_only=True)
    straddling: int = field(default=0, kw_only=True)
    disjoint: int = field(default=0, kw_only=True)
    images: dict[str, int] | None = field(default=None, kw_only=True)
    wrong_sizes: list[dict[str, Any]] = field(default_factory=list, kw_only=True)
    missing_images: list[str] = field(default_factory=list, kw_only=True)
    _parts: list[Part] = field(default_factory=list, compare=False, kw_only=True)
    _readings: list[str] = field(default_factory=list, compare=False, kw_only=True)

    if not TYPE_CHECKING:  # A checker would take any name for an attribute.

        def __getattr__(self, name: str) -> Any:
            """Makes the records when they are first read."""
            if name != "records":
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return vars(self).setdefault(name, as_dicts(self._parts))

    def table(self) -> dict[str, Any]:
        """The records in the columns of `scan --csv`, for pandas, polars or pyarrow.

        Each column has one type. What is unknown is "" in text, NaN in numbers, and 0 in `line`
        and `page`.
        """
        return as_columns(self._parts)

    def _lines(self) -> list[str]:
        hints = (f"hint: {hint}" for hint in self.hints)
        doubts = (f"doubt: {doubt['message']}" for doubt in self.doubts)
        faults = [*doubts, *self.unreadable[:5], *self.warnings]
        return [self._headline, *self._readings, *faults, *hints]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: " + "\n  ".join(self._lines()) + ">"


@dataclass(frozen=True, repr=False)
class FilterReport(Report):
    """What `filter` found and did. `records` has the first ten that were invalid.

    `ok` is whether the command would exit with 0, and `warnings` says what it could not change.
    """

    kept: int
    clipped: int
    dropped: int
    dropped_within: int
    clipped_with_masks: int
    emptied_images: int
    stale_texts: int = field(default=0, kw_only=True)
    grown: int = field(default=0, kw_only=True)
    skipped: int = field(default=0, kw_only=True)
    unclipped: int = field(default=0, kw_only=True)
    linked_images: int = field(default=0, kw_only=True)
    not_grown: int = field(default=0, kw_only=True)
    too_small: int = field(default=0, kw_only=True)
    without_image: int = field(default=0, kw_only=True)
    shortened: list[str] = field(default_factory=list, kw_only=True)

    def _lines(self) -> list[str]:
        return [
            f"{self.kept:,} kept, {self.clipped:,} clipped, {self.dropped:,} dropped.",
            *super()._lines(),
        ]


def keywords(options: Mapping[str, Any]) -> Keywords:
    """The options that are given, in the three types that the extension takes."""
    given = {name: value for name, value in options.items() if value is not None}
    if "outer" in given and isinstance(given["outer"], _core.Tile):
        given["outer"] = f"tile:{given['outer']}"
    # The extension must see that a tile is one, and it has the advice for a file in place of a box.
    is_for_the_extension = isinstance(given.get("outer"), (str, os.PathLike)) and (
        ":" in str(given["outer"]) or os.path.exists(given["outer"])
    )
    if "outer" in given and not is_for_the_extension:
        if not given.get("outer_envelopes"):
            refuse_non_rectangles(given["outer"], given.get("tolerance", 0))
        given["outer"] = ",".join(map(repr, corners(given["outer"], "outer")))
    return {name: plain(value) for name, value in given.items()}


def plain(value: Any) -> bool | str | list[str]:
    if isinstance(value, (bool, str)):
        return value
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    return [str(item) for item in value] if isinstance(value, Iterable) else str(value)


def path_list(paths: Path | Iterable[Path]) -> list[Path]:
    if hasattr(paths, "columns") or hasattr(paths, "geom_type"):
        raise TypeError(
            f"expected paths of files, but got a {type(paths).__name__}; for boxes in memory, call "
            "boxnest.contains(outer, boxes) or boxnest.join(outers, boxes)"
        )
    return [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)


@contextmanager
def files_of(paths: Any) -> Iterator[list[Path]]:
    """A table with a list of boxes in each row is read as its file would be."""
    table = as_arrow(paths)
    if table is paths and not (hasattr(paths, "columns") and has_lists_of_boxes(paths)):
        yield path_list(paths)
        return
    with tempfile.TemporaryDirectory() as folder:
        yield [save_as_parquet(table, folder)]


def make_report(summary: str, parts: list[Part], kind: type[Report] = Report, **more: Any) -> Any:
    fields = json.loads(summary)
    for message in fields["unreadable"][:5]:
        warnings.warn(message, stacklevel=3)
    report = kind(**fields, **more, records=[], _parts=parts)
    del vars(report)["records"]
    return report


def scan(
    paths: Path | Iterable[Path], *, records: Records = "faults", **options: Unpack[Options]
) -> Report:
    """Checks every record in files and folders, as `boxnest scan` does.

    `records` says which the report lists: those that are outside or invalid, all, or none. The
    other keywords are the command's flags, such as `outer=(0, 0, 10, 10)` or `against="parent"`.

    A lone file that cannot be read raises `OSError` or `ValueError`. Among others it gives a
    warning, and is named in the report.
    """
    with files_of(paths) as files:
        summary, listed = _core.scan(files, keywords(options), records)
    report: Report = make_report(summary, [listed])
    return report


def filter(
    path: Path,
    output: Path,
    *,
    rejects: Path | None = None,
    clip: bool = False,
    keep: str | Sequence[str] | None = None,
    min_inside: float | str | None = None,
    min_size: float | str | None = None,
    grow: bool = False,
    trust_index: bool = False,
    link_images: bool = False,
    mark: bool = False,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> FilterReport:
    """Writes the contained records to `output` in the input's own format, as `boxnest filter` does.

    All others go to `rejects`, if that is given. `clip` cuts boxes to their outer in place of
    dropping them, and `mark` keeps every record and writes its verdict into it. The other keywords
    are the command's flags too. A doubt raises `Doubt`. If this raises, no output appears.
    """
    switches = {
        "clip": clip,
        "grow": grow,
        "trust_index": trust_index,
        "link_images": link_images,
        "mark": mark,
        "overwrite": overwrite,
    }
    values = {
        "output": output,
        "rejects": rejects,
        "keep": keep,
        "min_inside": min_inside,
        "min_size": min_size,
    }
    how = keywords({**values, **{name: bool(is_on) for name, is_on in switches.items()}})
    with files_of(path) as [file]:
        summary, invalid = _core.filter(file, how, keywords(options))
    report: FilterReport = make_report(summary, [invalid], FilterReport)
    return report
