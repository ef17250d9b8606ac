#!/usr/bin/env python3
"""Times mlir-opt plain, recorded, and with its own IR dumps, on two generated modules."""

import argparse
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PIPELINE = (
    "builtin.module(func.func(canonicalize,cse,linalg-generalize-named-ops),"
    "one-shot-bufferize{bufferize-function-boundaries},"
    "func.func(canonicalize,convert-linalg-to-loops,canonicalize,cse,convert-scf-to-cf),"
    "expand-strided-metadata,finalize-memref-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,"
    "convert-cf-to-llvm,reconcile-unrealized-casts,llvm.func(canonicalize,cse))"
)


def layer(name: str, m: int, n: int, k: int, weights: str, randomness: random.Random) -> str:
    """A matrix product, a bias and a clamp. Without `weights`, those are an argument."""
    a, b, c = (f"tensor<{rows}x{columns}xf32>" for rows, columns in [(m, k), (k, n), (m, n)])
    bias = f"tensor<{n}xf32>"
    return f"""
func.func @{name}(%a: {a}, {"" if weights else f"%b: {b}, "}%bias: {bias}, %c: {c}) -> {c} {{
  {f"%b = arith.constant {weights} : {b}" if weights else ""}
  %0 = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
  %floor = arith.constant {randomness.random():.4f} : f32
  %1 = linalg.generic {{
      indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}} ins(%bias : {bias}) outs(%0 : {c}) {{
  ^bb0(%x: f32, %y: f32):
    %sum = arith.{randomness.choice(["addf", "mulf", "subf"])} %x, %y : f32
    %clamped = arith.maximumf %sum, %floor : f32
    linalg.yield %clamped : f32
  }} -> {c}
  return %1 : {c}
}}"""


def many_functions() -> str:
    randomness = random.Random(1)
    sizes = [[4 * randomness.randrange(2, 64) for _ in range(3)] for _ in range(600)]
    return "".join(layer(f"layer{i}", m, n, k, "", randomness) for i, (m, n, k) in enumerate(sizes))


def large_constant() -> str:
    """The weights are random bytes, so no recording of them can be under 100 MB."""
    randomness = random.Random(1)
    weights = f'dense<"0x{randomness.randbytes(100_000_000).hex()}">'
    return layer("layer", 64, 5000, 5000, weights, randomness)


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def measure(source: Path, passtrace: str, rounds: int) -> None:
    output = source.with_name("output")
    opt = ["mlir-opt-22", str(source), "-p", PIPELINE, "-o", "/dev/null"]
    record = [passtrace, "record", "-o", str(output)]
    dump = ["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"]
    commands = {
        "plain": opt,
        "record --ir none": [*record, "--ir", "none", "--", *opt],
        "record": [*record, "--", *opt],
        "record --decisions": [*record, "--decisions", "--", *opt],
        "after-change, tree-dir": [*opt, *dump, f"--mlir-print-ir-tree-dir={output}"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    sizes: dict[str, int] = {}
    # The commands take turns, so that a drift in the machine's speed meets all of them.
    for _ in range(rounds):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(command, check=True)
            times[name].append(time.perf_counter() - start)
            sizes[name] = size_of(output)
            shutil.rmtree(output, ignore_errors=True)

    plain = statistics.median(times["plain"])
    for name in commands:
        median = statistics.median(times[name])
        print(f"  {name:24}{median:8.3f} s{median / plain:7.2f}x{sizes[name] / 1e6:10.2f} MB")


def main() -> None:
    modules: dict[str, Callable[[], str]] = {
        "functions": many_functions,
        "constant": large_constant,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--module", choices=modules, help="only this one")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--passtrace", default=Path(__file__).parents[1] / "build/bin/passtrace")
    options = parser.parse_args()
    for name in [options.module] if options.module else modules:
        print(f"{name}: median of {options.rounds}")
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "input.mlir")
            source.write_text(modules[name]())
            measure(source, str(options.passtrace), options.rounds)


if __name__ == "__main__":
    main()
