#!/usr/bin/env python3
"""Times `gpu run` beside Oclgrind on one matrix multiply, and `gpu decode` on large captures.

Usage: bench/gpu-traces.py [BUILD_DIR]. It needs Debian's oclgrind.
"""

import array
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "build"
PASSTRACE = str(BUILD / "bin" / "passtrace")
SIZE = 256
RUNS = 3

KERNEL = """
kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
  local float tileA[16][16], tileB[16][16];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    tileA[y][x] = a[row * n + start + x];
    tileB[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k)
      sum += tileA[y][k] * tileB[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
"""


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def run_once(command: list[str]) -> Cost:
    with open("stdout", "wb") as output, open("stderr", "wb") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(command)} failed:\n{Path('stderr').read_text()}")
    return Cost(seconds, usage.ru_maxrss / 1000)


def measure(*commands: list[str], repeats: int = RUNS) -> Cost:
    """The median time of the commands, one after another, and their highest memory use."""
    runs = [[run_once(command) for command in commands] for _ in range(repeats)]
    return Cost(
        statistics.median(sum(cost.seconds for cost in run) for run in runs),
        max(cost.peak_mb for run in runs for cost in run),
    )


def launch(ir: str, size: int, a: str, b: str) -> list[str]:
    command = [PASSTRACE, "gpu", "run", ir, "--grid", f"{size // 16},{size // 16}"]
    command += ["--block", "16,16", "--arg", a, "--arg", b]
    return [*command, "--arg", f"f32[{size * size}]:zero", "--arg", f"i32:{size}"]


def write_npy(path: str, values: list[int]) -> None:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(values)},)}}".ljust(117)
    content = array.array("f", values).tobytes()
    Path(path).write_bytes(b"\x93NUMPY\x01\x00\x76\x00" + header.encode() + b"\n" + content)


def compare_with_oclgrind() -> None:
    # Small whole numbers, so that both results are exact and can be compared.
    a, b = ([index % period for index in range(SIZE * SIZE)] for period in (7, 11))
    write_npy("a.npy", a)
    write_npy("b.npy", b)
    Path("matmul.cl").write_text(KERNEL)
    buffer = f"size={4 * SIZE * SIZE} float"
    inputs = "".join(f"<{buffer}>\n{' '.join(map(str, values))}\n" for values in (a, b))
    Path("matmul.sim").write_text(
        f"matmul.cl\nmatmul\n{SIZE} {SIZE} 1\n16 16 1\n{inputs}"
        f"<{buffer} fill=0 dump>\n<size=4 int>\n{SIZE}\n"
    )
    oclgrind = measure(["oclgrind-kernel", "matmul.sim"], repeats=1)
    expected = [float(value) for value in re.findall(r"\] = (\S+)", Path("stdout").read_text())]
    print(f"{'Oclgrind':42} {oclgrind.seconds:7.3f} s")

    # Oclgrind compiles the kernel too.
    compile_kernel = ["clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib"]
    compile_kernel += ["-O2", "-g", "-S", "-emit-llvm", "matmul.cl", "-o", "matmul.ll"]
    run = [*launch("matmul.ll", SIZE, "a.npy", "b.npy"), "--save", "2=c.npy"]
    for name, commands in {
        "clang, gpu run --no-instrument": [[*run, "--no-instrument"]],
        "clang, gpu run with addresses, gpu report": [run, [PASSTRACE, "gpu", "report"]],
    }.items():
        seconds = measure(compile_kernel, *commands).seconds
        if list(array.array("f", Path("c.npy").read_bytes()[128:])) != expected:
            sys.exit("the result differs from Oclgrind's")
        print(f"{name:42} {seconds:7.3f} s  {oclgrind.seconds / seconds:5.1f} times as fast")


def time_decoding(mode: str, size: int) -> None:
    command = [PASSTRACE, "gpu", "instrument", "--no-resources", *mode.split(), "--", "clang-22"]
    command += ["-x", "hip", "--offload-arch=gfx942", "-nogpulib", "-nogpuinc", "-O2", "-g", "-S"]
    command += ["--offload-device-only", "-emit-llvm", f"{ROOT}/examples/gpu/matmul.hip"]
    run_once([*command, "-o", "marked.ll"])
    matrix = f"f32[{size * size}]:random"
    run_once([*launch("marked.ll", size, matrix, matrix), "--att", "capture"])
    cost = measure([PASSTRACE, "gpu", "decode", "capture"])
    run_once([PASSTRACE, "gpu", "report", "--json", "--rows", "dispatches"])
    millions = json.loads(Path("stdout").read_text())["records"] / 1e6
    print(
        f"gpu decode, {mode}, {size} x {size}: {millions:.1f} M records, "
        f"{millions / cost.seconds:.1f} M a second, {cost.peak_mb:.0f} MB"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # A child's peak memory is at least its parent's, so this goes before any large list.
        time_decoding("--addresses memory,lds", 64)
        time_decoding("--addresses memory,lds", 160)
        time_decoding("--barriers --lds", 384)
        compare_with_oclgrind()


if __name__ == "__main__":
    main()
