"""Compiles Triton kernels, runs them with `gpu run`, and compares them with NumPy.

Usage: triton_kernels.py compile|run|RECORDING CASE...
A CASE is KERNEL:GPU[:TYPE]. `run` compiles it too.
"""

import os
import subprocess
import sys

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def matmul(a, b, c, height, width, depth, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    inner = tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for start in range(0, depth, TILE):
        left = tl.load(a + rows * depth + start + inner[None, :], rows < height, 0.0)
        right = tl.load(b + (start + inner[:, None]) * width + columns, columns < width, 0.0)
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + rows * width + columns, total, (rows < height) & (columns < width))


@triton.jit
def softmax(x, y, width, TILE: tl.constexpr):
    columns = tl.arange(0, TILE)
    row = tl.load(x + tl.program_id(0) * width + columns, columns < width, -float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(y + tl.program_id(0) * width + columns, weights / tl.sum(weights, 0), columns < width)


@triton.jit
def scaled(a, a_scales, b, b_scales, c, TILE: tl.constexpr):
    lines = tl.arange(0, TILE)
    inner = tl.arange(0, 128)
    scales = lines[:, None] * 4 + tl.arange(0, 4)[None, :]
    left = tl.load(a + lines[:, None] * 128 + inner[None, :])
    right = tl.load(b + tl.arange(0, 64)[:, None] * TILE + lines[None, :])
    total = tl.dot_scaled(
        left, tl.load(a_scales + scales), "e4m3", right, tl.load(b_scales + scales), "e2m1"
    )
    tl.store(c + lines[:, None] * TILE + lines[None, :], total)


@triton.jit
def prints(x, TILE: tl.constexpr):
    tl.device_print("x", tl.load(x + tl.arange(0, TILE)))


random = np.random.default_rng(1)
# The encodings of 0 to 4, and the sign bit.
CODES = {
    "fp8e4nv": ([0, 0x38, 0x40, 0x44, 0x48], 0x80),
    "fp8e4b8": ([0, 0x40, 0x48, 0x4C, 0x50], 0x80),
    "fp8e5": ([0, 0x3C, 0x40, 0x42, 0x44], 0x80),
    "fp8e5b16": ([0, 0x40, 0x44, 0x46, 0x48], 0x80),
    "e2m1": ([0, 2, 4, 5, 6], 8),
}


def encode(values, kind):
    if kind in CODES:
        codes, sign = CODES[kind]
        return (np.array(codes)[abs(values)] | (values < 0) * sign).astype(np.uint8)
    if kind == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return values.astype({"fp16": np.float16, "fp32": np.float32, "i8": np.int8}[kind])


def matmul_case(kind="fp16"):
    a, b = random.integers(-4, 5, (80, 192)), random.integers(-4, 5, (192, 96))
    result = "i32" if kind == "i8" else "fp32"
    types = [f"*{kind}", f"*{kind}", f"*{result}", "i32", "i32", "i32"]
    arguments = [encode(a, kind), encode(b, kind), f"{result[0]}32[80,96]:zero", 80, 96, 192]
    return matmul, types, 64, "2,2", arguments, ("c", a @ b, 0)


def softmax_case():
    x = random.normal(0, 3, (5, 1008)).astype(np.float32)
    expected = np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
    arguments = [x, "f32[5,1008]:zero", 1008]
    return softmax, ["*fp32", "*fp32", "i32"], 1024, "5", arguments, ("y", expected, 1e-5)


def scaled_case(tile="32"):
    size = int(tile)
    a, b = random.integers(-4, 5, (size, 128)), random.integers(-4, 5, (128, size))
    scales = random.integers(125, 130, (2, size, 4), np.uint8)
    factors = np.repeat(2.0 ** (scales - 127.0), 32, axis=2)
    nibbles = encode(b, "e2m1")
    arguments = [encode(a, "fp8e4nv"), scales[0], nibbles[::2] | nibbles[1::2] << 4, scales[1]]
    arguments.append(f"f32[{size},{size}]:zero")
    expected = (a * factors[0]) @ (b * factors[1].T)
    return (
        scaled,
        ["*fp8e4nv", "*u8", "*u8", "*u8", "*fp32"],
        size,
        "1",
        arguments,
        ("c", expected, 0),
    )


def prints_case():
    return prints, ["*fp32"], 256, "2", ["f32[256]:iota"], None


def compile_kernel(kernel, types, tile, gpu):
    signature = dict(zip(kernel.arg_names, [*types, "constexpr"], strict=True))
    # What a launch would find out about the arguments.
    hints = {
        (index,): [["tt.divisibility", 16], *([["tt.pointer_range", 32]] * (kind[0] == "*"))]
        for index, kind in enumerate(types)
    }
    source = triton.compiler.ASTSource(kernel, signature, {"TILE": tile}, hints)
    triton.compile(source, target=GPUTarget("hip", gpu, 32 if gpu[3] == "1" else 64))


def run_kernel(place, name, grid, arguments, check):
    command = ["passtrace", "gpu", "run", place, "--kernel", name, "--grid", grid, "-o", name]
    for index, argument in enumerate(arguments):
        if isinstance(argument, np.ndarray):
            np.save(f"{index}.npy", argument)
            command.append(f"--arg={index}.npy")
        else:
            command.append(f"--arg={'i32:' * isinstance(argument, int)}{argument}")
    subprocess.run(command + ([f"--save={check[0]}=out.npy"] if check else []), check=True)
    if check:
        np.testing.assert_allclose(np.load("out.npy"), check[1], rtol=check[2])


os.environ["TRITON_DEFAULT_FP_FUSION"] = "1"
mode = sys.argv[1]
for case in sys.argv[2:]:
    name, gpu, *details = case.split(":")
    kernel, types, tile, *launch = globals()[f"{name}_case"](*details)
    cache = os.environ["TRITON_CACHE_DIR"] = f"cache/{case}"
    if mode in ("compile", "run"):
        compile_kernel(kernel, types, tile, gpu)
    if mode != "compile":
        run_kernel(cache if mode == "run" else mode, name, *launch)
