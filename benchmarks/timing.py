"""Running the real command, and measuring its time and the memory of all its processes."""

import contextlib
import subprocess
import time
from dataclasses import dataclass

import psutil

from benchmarks import loopback


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak: int  # bytes of PSS, which counts a shared page once over all processes


def family(pid):
    """A process and its descendants; none once it has gone."""
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    return []


def memory(pid):
    total = 0
    for process in family(pid):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


def run(folder, *arguments):
    """Run a command to its end."""
    began, peak = time.perf_counter(), 0
    process = loopback.daemon(folder, *map(str, arguments))
    try:
        while process.returncode is None:
            peak = max(peak, memory(process.pid))
            look = time.perf_counter() + 0.5  # Reading PSS is slow enough to sway the timing.
            while process.poll() is None and time.perf_counter() < look:
                time.sleep(0.01)
    finally:
        process.kill()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - began, peak)


def finish(folder, *arguments):
    """Run the daemon until it is idle. Work that was set aside would flatter the time."""
    cost = run(folder, "start", "--until-idle", *arguments)
    if errors := [event for event in loopback.events(folder) if event["level"] == "error"]:
        raise SystemExit(f"the daemon logged an error: {errors[0]}")
    return cost
