"""Does this axis-aligned box contain that one, and if not, which edge fails and by how much?

>>> import boxnest
>>> boxnest.check((0, 0, 10, 10), (2, 2, 12, 8)).failed
['max_x']
>>> boxnest.contains((0, 0, 10, 10), [(2, 2, 8, 8), (2, 2, 12, 8)])
array([ True, False])

A box is `min_x, min_y, max_x, max_y`. Edges may coincide, and there is no tolerance unless you ask
for one. An invalid box raises `InvalidBox`, and never gets a verdict.
"""

from . import _core
from ._api import contains, covered, failed_edges, inside_share, join, straddles
from ._arrays import clip
from ._core import Tile
from ._crops import crop, cut_off, outermost, windows
from ._errors import Doubt, InvalidBox
from ._files import FilterReport, Report, filter, scan
from ._index import Index, Location
from ._inners import InnerIndex, tiles
from ._keyed import nested
from ._slice import SliceReport, slice
from ._split import SplitReport, split
from ._verdict import EdgeVerdict, Verdict, check

__version__ = _core.VERSION

__all__ = [
    "Doubt",
    "EdgeVerdict",
    "FilterReport",
    "Index",
    "InnerIndex",
    "InvalidBox",
    "Location",
    "Report",
    "SliceReport",
    "SplitReport",
    "Tile",
    "Verdict",
    "check",
    "clip",
    "contains",
    "covered",
    "crop",
    "cut_off",
    "failed_edges",
    "filter",
    "inside_share",
    "join",
    "nested",
    "outermost",
    "scan",
    "slice",
    "split",
    "straddles",
    "tiles",
    "windows",
]

# Pickles and tracebacks name the public place of each, which does not change.
for _public in (
    Doubt,
    EdgeVerdict,
    FilterReport,
    Index,
    InnerIndex,
    InvalidBox,
    Location,
    Report,
    SliceReport,
    SplitReport,
    Verdict,
):
    _public.__module__ = __name__
