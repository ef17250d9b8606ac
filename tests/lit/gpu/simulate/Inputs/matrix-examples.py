"""Runs the GEMM or attention example, and compares it with plain loops. Usage: NAME IR"""

import math
import random
import subprocess
import sys

import arrays

Matrix = list[list[float]]
random.seed(1)


def matrix(name: str, rows: int, columns: int) -> Matrix:
    values = [[random.randint(-16, 16) / 8 for _ in range(columns)] for _ in range(rows)]
    arrays.save(f"{name}.npy", "e", [value for row in values for value in row])
    return values


def dot(left: list[float], right: list[float]) -> float:
    return sum(x * y for x, y in zip(left, right, strict=True))


def run(grid: str, block: str, specs: list[str], output: int) -> list[float]:
    command = ["passtrace", "gpu", "run", sys.argv[2], "--grid", grid, "--block", block]
    command += [f"--arg={spec}" for spec in specs]
    subprocess.run([*command, "--save", f"{output}=out.npy"], check=True)
    return arrays.load("out.npy")


if sys.argv[1] == "gemm":
    a, b = matrix("a", 64, 128), matrix("b", 96, 128)
    got = run("3,2", "256", ["a.npy", "b.npy", "f32[64,96]:zero", "i32:96", "i32:128"], 2)
    assert got == [dot(row, column) for row in a for column in b]
else:
    q, k, v = (matrix(name, 64, 32) for name in "qkv")
    got = run("2", "128", ["q.npy", "k.npy", "v.npy", "f32[64,32]:zero", "i32:64"], 3)
    expected: list[float] = []
    for query in q:
        weights = [math.exp(dot(query, key) / math.sqrt(32)) for key in k]
        expected += [dot(weights, [row[j] for row in v]) / sum(weights) for j in range(32)]
    # The kernel rounds its weights to halves.
    assert max(abs(x - y) for x, y in zip(got, expected, strict=True)) < 1e-3
