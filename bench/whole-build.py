#!/usr/bin/env python3
"""Measures what recording adds to a whole CMake build, and how queries cope with 1,000 compiles.

Usage: bench/whole-build.py build|queries [ROUNDS]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from turns import print_table, take_turns

PASSTRACE = str(Path(__file__).resolve().parent.parent / "build" / "bin" / "passtrace")
GOOGLETEST = Path("/usr/src/googletest")
BUILD = (
    f"cmake -S {GOOGLETEST} -B tree -G Ninja -DCMAKE_CXX_FLAGS='{{flags}}'"
    " -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22"
    f" -DCMAKE_CXX_COMPILER_LAUNCHER= && ninja -C tree -j {len(os.sched_getaffinity(0))}"
)
QUERIES = ["report", "top --by pass", "top --by unit", "top --by header", "top --by template"]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def measure(command: list[str], folder: Path) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(column) for column in zip(*costs, strict=True)))


def measure_build(folder: Path, rounds: int) -> None:
    wrappers = {
        "plain": [],
        "record --ir none": [PASSTRACE, "record", "--ir", "none", "--"],
        "record --ir replay": [PASSTRACE, "record", "--ir", "replay", "--"],
        "record": [PASSTRACE, "record", "--"],
    }
    for flags in ("-O2", "-O2 -g"):
        build = ["sh", "-c", BUILD.format(flags=flags)]
        builds = {name: [*wrapper, *build] for name, wrapper in wrappers.items()}
        runs = [take_turns(builds, folder) for _ in range(rounds)]
        print_table(f"googletest {flags}", {name: [run[name] for run in runs] for name in builds})


def multiply(recording: Path, copy: Path, count: int) -> None:
    """Copying process files into one folder is how recordings are merged."""
    files = sorted(recording.glob("*.ptrace"))
    copy.mkdir()
    for number in range(count):
        shutil.copy(files[number % len(files)], copy / f"{number}.ptrace")


def measure_queries(folder: Path, rounds: int) -> None:
    gtest = GOOGLETEST / "googletest"
    samples = gtest / "samples"
    workloads = {
        "small files": [samples / f"sample{number}.cc" for number in (1, 2, 4)],
        "unit tests": [samples / f"sample{number}_unittest.cc" for number in (1, 2, 3, 4, 5)],
    }
    for name, sources in workloads.items():
        compile_all = ["clang++-22", "-O2", "-c", f"-I{gtest}/include", *map(str, sources)]
        measure([PASSTRACE, "record", "--", *compile_all], folder)
        small, large = folder / f"100 {name}", folder / f"1000 {name}"
        multiply(folder / "passtrace.out", small, 100)
        multiply(folder / "passtrace.out", large, 1000)
        summary = subprocess.check_output([PASSTRACE, "report", large], text=True)
        print(summary.splitlines()[0].removeprefix(f"{folder}/"))
        for query in QUERIES:
            few, many = (
                median([measure([PASSTRACE, *query.split(), path], folder) for _ in range(rounds)])
                for path in (str(small), str(large))
            )
            print(
                f"  {query:18} {many.wall_s:5.2f} s, {many.cpu_s:.2f} s of CPU,"
                f" {many.peak_mb:.0f} MB"
                f"   {many.wall_s / few.wall_s:4.1f}x the time and"
                f" {many.peak_mb / few.peak_mb:.1f}x the memory of 100"
            )


def main() -> None:
    parts = {"build": measure_build, "queries": measure_queries}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        parts[sys.argv[1]](Path(folder), int(sys.argv[2]) if len(sys.argv) > 2 else 3)


if __name__ == "__main__":
    main()
