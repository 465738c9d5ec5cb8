"""Joins by share, boxes within boxes, and sheets that cover a record together."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import boxnest
import numpy as np
import shapely
import workloads
from measure import BOXNEST, call, command, race, report


def shares_of(outers: np.ndarray, inners: np.ndarray) -> np.ndarray:
    sides = np.minimum(outers[..., 2:], inners[..., 2:]) - np.maximum(
        outers[..., :2], inners[..., :2]
    )
    return sides.clip(0).prod(-1) / (inners[..., 2:] - inners[..., :2]).prod(-1)


def mostly_inside(count: int) -> None:
    paths = (
        workloads.side("uniform", 10_000, 10_000, True),
        workloads.side("uniform", count, 10_000, False),
    )
    outers, inners = (np.fromfile(path).reshape(-1, 4) for path in paths)
    polygons = [shapely.box(*boxes.T) for boxes in (outers, inners)]

    def with_shapely() -> np.ndarray:
        inner, outer = shapely.STRtree(polygons[0]).query(polygons[1])
        enough = shares_of(outers[outer], inners[inner]) >= 0.8
        return np.stack([outer[enough], inner[enough]])

    ours = partial(boxnest.join, outers, inners, min_inside=0.8)
    every, one, theirs = race(
        *(partial(call, job) for job in (ours, partial(ours, threads=1), with_shapely))
    )
    assert np.array_equal(theirs.answer[:, np.lexsort(theirs.answer)], every.answer)
    report(f"`join`, `min_inside=0.8`, {count:,} × 10,000", every, "`STRtree` and NumPy", theirs)
    report("… on one thread", one, "`STRtree` and NumPy", theirs)


def nested(images: int) -> None:
    rng = np.random.default_rng(8)
    origins = rng.uniform(0, [600, 440], (images * 20, 2))
    boxes = np.hstack([origins, origins + rng.lognormal(4, 0.9, origins.shape)])
    keys = np.arange(len(boxes)) // 20
    others = ~np.eye(20, dtype=bool)

    def loop() -> np.ndarray:
        pairs = []
        for start in range(0, len(boxes), 20):
            own = boxes[start : start + 20]
            inner, outer = ((shares_of(own[None], own[:, None]) >= 0.8) & others).nonzero()
            pairs.append((outer + start, inner + start))
        return np.hstack(pairs)

    ours = partial(boxnest.nested, boxes, on=keys, min_inside=0.8)
    every, one, theirs = race(
        *(partial(call, job) for job in (ours, partial(ours, threads=1), loop)), rounds=3
    )
    assert np.array_equal(every.answer, theirs.answer)
    report(f"`nested`, {images:,} images of 20 boxes", every, "a NumPy loop", theirs)
    report("… on one thread", one, "a NumPy loop", theirs)


def sheets(side: int) -> np.ndarray:
    corners = np.indices((side, side)).reshape(2, -1).T
    return np.hstack([corners, corners + 1]).astype(float)


def save(path: Path, boxes: np.ndarray) -> Path:
    np.savetxt(path, boxes, "%.4f", ",", header="minx,miny,maxx,maxy", comments="")
    return path


def union(count: int, out: Path) -> None:
    # At this size, a fifth of the records cross a seam.
    origins = np.random.default_rng(9).uniform(0, 99.8, (count, 2))
    records = save(out / "records.csv", np.hstack([origins, origins + 0.1056]))
    scan = partial(
        command, BOXNEST, "scan", records, "--outers", save(out / "sheets.csv", sheets(100))
    )
    together, alone = race(partial(scan, "--union"), scan, rounds=9)
    assert f"{count:,} of {count:,}" in str(together.answer)
    report(f"`--union`, {count:,} records on 10,000 sheets", together, "`scan --outers`", alone)

    def under_one(side: int) -> partial:
        index = boxnest.Index(sheets(side))
        return partial(call, lambda: index.covers([(0, 0, side, side)]).all())

    few, many = race(under_one(100), under_one(316))
    assert few.answer and many.answer
    report("`covered`, 10,000 sheets under one record", few, "ten times as many", many)


def crowds(count: int, out: Path) -> None:
    """Searches in which each record meets a large share of the outers, at two sizes."""
    rng = np.random.default_rng(11)

    def large_over_sheets(count: int) -> tuple[np.ndarray, np.ndarray]:
        side = round(count**0.5)
        origins = rng.uniform(0, side / 2, (count, 2))
        return np.hstack([origins, origins + side / 2]), sheets(side)

    def nested_outers(count: int) -> tuple[np.ndarray, np.ndarray]:
        reach = np.arange(1, count + 1)[:, None] * [-1, -1, 1, 1]
        return rng.uniform(0, 9, (count, 1)) + [0, 0, 1, 1], reach

    def identical_outers(count: int) -> tuple[np.ndarray, np.ndarray]:
        return nested_outers(count)[0], np.tile([0, 0, 10, 10], (count, 1))

    def overlapping(count: int) -> tuple[np.ndarray, np.ndarray]:
        origins = rng.uniform(0, 60, (count, 2))
        return np.tile(origins / 6, 2) + [15, 15, 70, 70], np.hstack([origins, origins + 40])

    def job(shapes: Callable, count: int, words: str) -> partial:
        inners, outers = shapes(count)
        files = save(out / f"inners{count}.csv", inners), save(out / f"outers{count}.csv", outers)
        return partial(command, BOXNEST, *words.split(), files[0], "--outers", files[1])

    for words, shapes in (
        ("scan", large_over_sheets),
        ("join --best", nested_outers),
        ("join --best", identical_outers),
        ("scan --union", overlapping),
    ):
        few, many = race(job(shapes, count // 10, words), job(shapes, count, words), rounds=3)
        title = f"`{words}`, {count // 10:,} × {count // 10:,}, {shapes.__name__.replace('_', ' ')}"
        report(title, few, "ten times the size", many)
