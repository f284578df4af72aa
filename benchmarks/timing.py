"""Timing and reporting. A ratio above 1 means that we beat the peer or the target."""

import statistics
import subprocess
import sys
import time

import psutil


def seconds(action, repeats=7, warm=True):
    """The median time."""
    if warm:
        action()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command(*words):
    """Run uxo-dss in a new process; return its seconds and its peak memory in MB."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        [sys.executable, "-m", "dss_core", *map(str, words)], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    assert process.returncode == 0, words
    return time.perf_counter() - start, peak / 1e6


def report(task, ours, against=None, name="target", unit="s"):
    def show(value):
        return (
            f"{value * 1000:.3g} ms" if unit == "s" and value < 1 else f"{value:.3g} {unit}".strip()
        )

    other = f"{name} {show(against)} | {against / ours:.1f}" if against else " | "
    print(f"| {task} | {show(ours)} | {other} |", flush=True)


def skip(task, reason):
    print(f"| {task} | skipped: {reason} | | |")
