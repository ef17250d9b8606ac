"""Compiles a Triton kernel ahead of time, with no GPU. Usage: scale_kernel.py hip|cuda"""

import hashlib
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def scale(values, count, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = offsets < count
    tl.store(values + offsets, tl.load(values + offsets, mask=inside) * 3.0, mask=inside)


target, binary = {
    "hip": (GPUTarget("hip", "gfx942", 64), "hsaco"),
    "cuda": (GPUTarget("cuda", 90, 32), "cubin"),
}[sys.argv[1]]
signature = {"values": "*fp32", "count": "i32", "BLOCK": "constexpr"}
source = triton.compiler.ASTSource(scale, signature, constexprs={"BLOCK": 64})
print(hashlib.sha256(triton.compile(source, target=target).asm[binary]).hexdigest())
