#!/usr/bin/env python3
"""Measures the GPU instrumenting pass: its share of a compile, and its growth with kernel size.

Usage: bench/gpu-instrument.py [BUILD_DIR [CLANG]]
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build"
CLANG = sys.argv[2] if len(sys.argv) > 2 else "clang-22"
RUNS = 3

MODES = {
    "markers": "--barriers --memory 4:8 --lds --functions 10",
    "addresses": "--addresses memory,lds",
    "compact, serialized": "--addresses memory,lds --compact --lds-serialize",
}


class Timing(NamedTuple):
    compile_ms: float
    pass_ms: float


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (usage.ru_utime + usage.ru_stime)


def compile_once(source: Path, mode: str | None, flags: list[str]) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace.json"
        command = [CLANG, "-x", "hip", "--offload-arch=gfx942", "-nogpulib", "-nogpuinc", "-g"]
        command += ["--offload-device-only", "--no-gpu-bundle-output", *flags, str(source)]
        command += [f"-I{ROOT}/include", f"-I{ROOT}/examples/gpu", "-o", f"{folder}/out"]
        command += ["-Xclang", f"-ftime-trace={trace}"]
        command += ["-Xclang", "-ftime-trace-granularity=100000"]
        if mode is not None:
            wrapper = [f"{BUILD}/bin/passtrace", "gpu", "instrument", "--no-resources"]
            command = [*wrapper, *mode.split(), "--", *command]
        start = children_cpu_ms()
        subprocess.run(command, check=True, capture_output=True)
        compile_ms = children_cpu_ms() - start
        events = json.loads(trace.read_text())["traceEvents"]
    ours = [event["dur"] for event in events if event["name"].startswith("Total PasstraceGpu")]
    if mode is not None and not ours:
        sys.exit("the pass is missing from clang's time trace")
    return Timing(compile_ms, sum(ours) / 1000)


def measure(source: Path, mode: str | None, flags: list[str]) -> Timing:
    runs = [compile_once(source, mode, flags) for _ in range(RUNS)]
    return Timing(*(statistics.median(column) for column in zip(*runs, strict=True)))


def print_shares() -> None:
    print("| Kernel | Mode | Plain compile | Instrumented | Pass | Share of instrumented |")
    print("| --- | --- | --- | --- | --- | --- |")
    for source in sorted((ROOT / "examples/gpu").glob("*.hip")):
        plain = measure(source, None, ["-O2"])
        for name, mode in MODES.items():
            marked = measure(source, mode, ["-O2"])
            print(
                f"| {source.stem} | {name} | {plain.compile_ms:.0f} ms | {marked.compile_ms:.0f} ms"
                f" | {marked.pass_ms:.2f} ms | {marked.pass_ms / marked.compile_ms:.1%} |"
            )


def print_growth() -> None:
    """One basic block is the hard case, since every marker splits it."""
    print("\n| Accesses in one block | Pass | For each access |")
    print("| --- | --- | --- |")
    for steps in [500, 2000, 8000]:
        body = "".join(f"tile[{i % 64}] = data[{i}];\n" for i in range(steps))
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / "large.hip"
            source.write_text(
                '#include "device.h"\n__global__ void large(int* data) {\n'
                f"__shared__ int tile[64];\n{body}}}\n"
            )
            timing = measure(source, MODES["compact, serialized"], ["-O0", "-c", "-emit-llvm"])
        accesses = 2 * steps
        each_us = 1000 * timing.pass_ms / accesses
        print(f"| {accesses:,} | {timing.pass_ms:.0f} ms | {each_us:.1f} us |")


print_shares()
print_growth()
