"""Calls of the size that a detector or a game makes, and one line through a pipe."""

import subprocess
import time
from collections.abc import Callable

import boxnest
import numpy as np
from measure import BOXNEST, Run, library, race, report

FRAME = (0, 0, 640, 480)
REPEATS = 20_000


def each_call(function: Callable[[], object]) -> Callable[[], Run]:
    def many() -> Run:
        start = time.perf_counter()
        for _ in range(REPEATS):
            function()
        return Run((time.perf_counter() - start) / REPEATS, answer=function())

    return many


def detections() -> np.ndarray:
    """Twenty boxes, each with a score and a class."""
    rng = np.random.default_rng(7)
    origins = rng.uniform(-20, [600, 440], (20, 2))
    sizes = rng.lognormal(4, 0.9, (20, 2))
    return np.hstack([origins, origins + sizes, rng.random((20, 2))]).astype(np.float32)


def numpy_line(b: np.ndarray) -> np.ndarray:
    return (b[:, 0] >= 0) & (b[:, 1] >= 0) & (b[:, 2] <= 640) & (b[:, 3] <= 480)


def numpy_join(outers: np.ndarray, inners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    o = outers[None]
    i = inners[:, None]
    holds = (
        (o[..., 0] <= i[..., 0])
        & (o[..., 1] <= i[..., 1])
        & (i[..., 2] <= o[..., 2])
        & (i[..., 3] <= o[..., 3])
    )
    inner, outer = holds.nonzero()
    return outer, inner


def one_frame() -> None:
    view = detections()[:, :4]
    boxes = view.copy()
    index = boxnest.Index(boxes)
    calls = {
        "Python `contains`, 20 `float32` boxes": lambda: boxnest.contains(FRAME, boxes),
        "… as `boxes[:, :4]`": lambda: boxnest.contains(FRAME, view),
        "Python `check` of two tuples": lambda: boxnest.check(FRAME, (600.5, 20.0, 650.0, 60.0)),
        "`Index.containing` of one": lambda: index.containing((300.0, 200.0, 301.0, 201.0)),
    }
    theirs, *ours = race(
        each_call(lambda: numpy_line(boxes)), *map(each_call, calls.values()), rounds=9
    )
    assert all(np.array_equal(run.answer, theirs.answer) for run in ours[:2])
    for name, run in zip(calls, ours, strict=True):
        report(name, run, "NumPy, 20 boxes", theirs)
    joined, broadcast = race(
        each_call(lambda: boxnest.join(boxes, boxes)),
        each_call(lambda: numpy_join(boxes, boxes)),
        rounds=9,
    )
    assert np.array_equal(joined.answer, broadcast.answer)
    report("Python `join`, 20 × 20", joined, "NumPy's broadcast", broadcast)


def areas(b: np.ndarray) -> np.ndarray:
    return (b[..., 2] - b[..., 0]) * (b[..., 3] - b[..., 1])


def numpy_crop(window: tuple[int, ...], boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    origin = np.array(window[:2] * 2, np.float32)
    cut = np.clip(boxes, origin, np.array(window[2:] * 2, np.float32))
    kept = np.flatnonzero(areas(cut) >= 0.25 * areas(boxes))
    return cut[kept] - origin, kept


def numpy_holds(boxes: np.ndarray, least: float) -> np.ndarray:
    lows = np.maximum(boxes[:, None, :2], boxes[None, :, :2])
    sizes = (np.minimum(boxes[:, None, 2:], boxes[None, :, 2:]) - lows).clip(0)
    return sizes[..., 0] * sizes[..., 1] >= least * areas(boxes)[:, None]


def numpy_nested(boxes: np.ndarray, least: float) -> tuple[np.ndarray, ...]:
    holds = numpy_holds(boxes, least)
    np.fill_diagonal(holds, False)
    return holds.nonzero()[::-1]


def crops() -> None:
    boxes = detections()[:, :4].copy()
    window = (100, 80, 500, 400)
    for name, ours, theirs in (
        (
            "`crop`",
            lambda: boxnest.crop(window, boxes, min_inside=0.25),
            lambda: numpy_crop(window, boxes),
        ),
        (
            "`clip`",
            lambda: boxnest.clip(FRAME, boxes),
            lambda: np.clip(boxes, 0, FRAME[2:] * 2),
        ),
        (
            "`join` by share",
            lambda: boxnest.join(boxes, boxes, min_inside=0.8),
            lambda: numpy_holds(boxes, 0.8).nonzero()[::-1],
        ),
        (
            "`nested` by share",
            lambda: boxnest.nested(boxes, min_inside=0.8),
            lambda: numpy_nested(boxes, 0.8),
        ),
    ):
        runs = race(each_call(ours), each_call(theirs), rounds=5)
        assert all(map(np.allclose, runs[0].answer, runs[1].answer))
        report(f"Python {name}, 20 `float32` boxes", runs[0], "NumPy", runs[1])


def bodies() -> None:
    times = library("select")
    for outers in "one outer", "pairs":
        title = f"`batch::select`, 50,000 `f32` rows, in {outers}"
        report(title, times[outers], "a branch-free loop", times[f"loop, {outers}"])


def in_step(*words: object) -> Run:
    """Writes a line, waits for its answer, and does so again."""
    line = b'{"id": 1, "bbox": [1, 1, 2, 2]}\n'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(list(map(str, words)), **pipes) as process:
        times = []
        for _ in range(2000):
            start = time.perf_counter()
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline()
            times.append(time.perf_counter() - start)
        process.communicate()
    return Run(float(np.median(times)))


def one_line() -> None:
    scan = BOXNEST, "scan", "-", "--outer", "0,0,9,9", "--json", "--all"
    ours, theirs = race(lambda: in_step(*scan), lambda: in_step("cat"))
    report("a line through a pipe and back, in step", ours, "`cat`", theirs)
