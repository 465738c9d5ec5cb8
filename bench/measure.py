"""Timing in interleaved rounds, and the table of results."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
BOXNEST = HERE.parent / "target/release/boxnest"
# No further round begins once a race has taken this long.
RACE_SECONDS = 20


@dataclass
class Run:
    seconds: float
    megabytes: float = 0
    answer: object = None


def command(*words: object, quiet: bool = False) -> Run:
    with tempfile.NamedTemporaryFile("r") as memory:
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", memory.name, *map(str, words)],
            stdout=subprocess.DEVNULL if quiet else subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        seconds = time.perf_counter() - start
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
        return Run(seconds, int(memory.read().split()[-1]) / 1000, done.stdout)


def peer(*words: object) -> Run:
    run = command(sys.executable, HERE / "peers.py", *words)
    answer, seconds = str(run.answer).split()[-2:]
    return Run(float(seconds), run.megabytes, answer)


def call(function: Callable[[], object]) -> Run:
    start = time.perf_counter()
    answer = function()
    return Run(time.perf_counter() - start, answer=answer)


def race(*contenders: Callable[[], Run], rounds: int = 5) -> list[Run]:
    """Each contender's median time, greatest memory and last answer."""
    runs: list[list[Run]] = [[] for _ in contenders]
    start = time.perf_counter()
    for _ in range(rounds):
        if time.perf_counter() - start > RACE_SECONDS:
            break
        for contender, own in zip(contenders, runs, strict=True):
            # As in the Rust benchmarks, a round may reuse the memory of the last one's answer.
            if own:
                own[-1].answer = None
            own.append(contender())
    return [
        Run(
            statistics.median(r.seconds for r in own), max(r.megabytes for r in own), own[-1].answer
        )
        for own in runs
    ]


def library(*words: object) -> dict[str, Run]:
    output = subprocess.check_output(
        [HERE / "target/release/boxnest-bench", *map(str, words)], text=True
    )
    return {
        name: Run(float(seconds))
        for name, seconds in (line.split("\t") for line in output.splitlines())
    }


def report(workload: str, ours: Run, peer_name: str, theirs: Run) -> None:
    def cell(run: Run) -> str:
        scale, unit = (1e6, "µs") if run.seconds < 1e-3 else (1e3, "ms")
        amount = run.seconds * scale
        return f"{amount:,.{0 if amount >= 100 else 1 if amount >= 10 else 2}f} {unit}" + (
            f", {run.megabytes:,.0f} MB" if run.megabytes else ""
        )

    ratio = theirs.seconds / ours.seconds
    print(
        f"| {workload} | {cell(ours)} | {peer_name} | {cell(theirs)} | {ratio:.2f}× |", flush=True
    )


def fresh(out: Path, name: str) -> Path:
    """A path in an empty folder, so that nobody is timed deleting an earlier output."""
    shutil.rmtree(folder := out / name.replace(".", "-"), ignore_errors=True)
    folder.mkdir()
    return folder / name


def written(out: Path, name: str) -> Path:
    return out / name.replace(".", "-") / name
