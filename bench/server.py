"""`boxnest serve` under load from wrk, on loopback."""

import json
import re
import signal
import subprocess
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import BOXNEST, call

SCRIPT = (
    """wrk.method = "POST"\nwrk.body = '{"outer": [0, 0, 10, 10], "inner": [2, 2, 12.5, 8]}'\n"""
)


def wrk(url: str, seconds: int, *options: str) -> float:
    output = subprocess.check_output(
        ["wrk", "-t1", "-c256", f"-d{seconds}s", *options, url], text=True
    )
    assert "errors" not in output and "Non-2xx" not in output, output
    return float(re.findall(r"Requests/sec:\s+(\S+)", output)[0])


def megabytes(process: subprocess.Popen[str]) -> float:
    return (
        int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0])
        / 1000
    )


def fetch(url: str, body: bytes | None = None) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, body) as response:
        return response.read()


def run(seconds: int) -> None:
    command = [BOXNEST, "serve", "--bind", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            measure(server, re.findall(r"http://\S+", server.stderr.readline())[0], seconds)
        finally:
            server.terminate()


def locate(fences: Path, seconds: int) -> None:
    """Asks about points all over the fences, which are loaded again each second."""
    questions = """
        local asked, nth = {}, 0
        function init() for i = 1, 5000 do
            local point = {math.random() * 150, math.random() * 150}
            local body = '{"inner": [' .. table.concat(point, ",") .. "]}"
            asked[i] = wrk.format("POST", nil, nil, body)
        end end
        function request() nth = nth % 5000 + 1; return asked[nth] end
    """
    script = fences.with_suffix(".lua")
    script.write_text(questions)
    command = [BOXNEST, "serve", "--bind", "127.0.0.1:0", "--outers", fences]
    turn = max(1, seconds // 6)
    health = located = 0.0
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor() as pool,
    ):
        try:
            url = re.findall(r"http://\S+", server.stderr.readline())[0]
            for _ in range(3):
                health += wrk(url + "healthz", turn)
                asking = pool.submit(wrk, url + "v1/locate", turn, "-s", str(script))
                while not asking.done():
                    server.send_signal(signal.SIGHUP)
                    time.sleep(1)
                located += asking.result()
        finally:
            server.terminate()
    print(
        f"\n/v1/locate: {located / 3:,.0f} a second, {located / health:.0%} of /healthz, no errors"
    )


def measure(server: subprocess.Popen[str], url: str, seconds: int) -> None:
    health = []
    checks = []
    memory = []
    turn = max(1, seconds // 6)
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        print(SCRIPT, file=script, flush=True)
        for _ in range(6):
            health.append(wrk(url + "healthz", turn))
            checks.append(wrk(url + "v1/check", turn, "-s", script.name))
            memory.append(megabytes(server))
    print(
        f"\n/v1/check: {sum(checks) / 6:,.0f} a second, "
        f"{sum(checks) / sum(health):.0%} of /healthz, with no errors"
    )
    print("memory after each sixth, in MB:", ", ".join(f"{size:.1f}" for size in memory))

    body = json.dumps(
        {"outer": [0, 0, 5e4, 10], "inners": [[i, 1, i + 0.5, 2] for i in range(100_000)]}
    ).encode()
    with ThreadPoolExecutor() as pool:
        batch = pool.submit(call, lambda: fetch(url + "v1/batch", body))
        waits = []
        while not batch.done():
            waits.append(call(lambda: fetch(url + "healthz")).seconds)
            time.sleep(0.002)
    assert len(json.loads(batch.result().answer)["results"]) == 100_000
    print(
        f"a batch of 100,000: {batch.result().seconds * 1e3:.0f} ms; "
        f"the slowest /healthz meanwhile: {max(waits) * 1e3:.0f} ms"
    )
