"""Runs each matrix instruction in a table on seeded registers, and checks the sum of its result.

Usage: matrix-forms.py TABLE. A row is `GPU/LANES CRC32 CALL`, where A, B and C stand for operands.
"""

import collections
import random
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import arrays

SIZES = {"half": 2, "bfloat": 2, "i16": 2, "float": 4, "i32": 4, "double": 8, "i64": 8}
OPERAND = re.compile(r"(<(\d+) x (\w+)>|\w+) ([ABC])\b")


def size_of(operand: re.Match[str]) -> int:
    return int(operand[2] or 1) * SIZES[operand[3] or operand[1]]


def registers(gpu: str, lanes: int, call: str, operand: re.Match[str]) -> bytes:
    """Numbers whose products and sums are exact."""
    numbers = random.Random(call + operand[4])
    result, factor = re.findall(r"\.(\w+)\.\d+x\d+x\d+\.?([a-z]+\d+)", call)[0]
    kind = result if operand[4] == "C" else factor
    copies = lanes // 16 if gpu.startswith("gfx11") and operand[4] != "C" else 1
    size = size_of(operand) * lanes // copies
    if kind in ("fp8", "bf8"):
        return bytes(numbers.randrange(0x30, 0x50) | numbers.choice([0, 128]) for _ in range(size))
    if kind[0] == "i":
        return numbers.randbytes(size) * copies
    letter, width = {"f16": ("e", 2), "bf16": ("f", 2), "f64": ("d", 8)}.get(kind, ("f", 4))
    values = (numbers.randint(-16, 16) / 4 for _ in range(size // width))
    return b"".join(struct.pack(letter, value)[-width:] for value in values) * copies


def run(gpu: str, lanes: int, calls: list[str]) -> list[bytes]:
    """Each result replaces its C."""
    memory = b""
    results = []
    body = "%lane = call i32 @llvm.amdgcn.workitem.id.x()\n"
    for index, call in enumerate(calls):
        for operand in OPERAND.finditer(call):
            name = f"%{operand[4]}{index}"
            body += f"{name}.all = getelementptr i8, ptr %memory, i32 {len(memory)}\n"
            body += f"{name}.own = getelementptr {operand[1]}, ptr {name}.all, i32 %lane\n"
            body += f"{name} = load {operand[1]}, ptr {name}.own\n"
            start, memory = len(memory), memory + registers(gpu, lanes, call, operand)
        results.append(slice(start, len(memory)))
        text = OPERAND.sub(rf"\1 %\g<4>{index}", call)
        body += f"%D{index} = call {operand[1]} @llvm.amdgcn.{text}\n"
        body += f"store {operand[1]} %D{index}, ptr %C{index}.own\n"
    head = 'target triple = "amdgcn-amd-amdhsa"\ndefine amdgpu_kernel void @kernel(ptr %memory)'
    Path("forms.ll").write_text(f"{head} {{\n{body}ret void\n}}\n")
    arrays.save("memory.npy", "B", memory)
    options = f"--target {gpu} --wave-size {lanes} --block {lanes} --no-instrument"
    command = f"passtrace gpu run forms.ll {options} --arg memory.npy --save 0=memory.npy"
    subprocess.run(command.split(), check=True)
    memory = Path("memory.npy").read_bytes()[128:]
    return [memory[result] for result in results]


if __name__ == "__main__":
    table = collections.defaultdict(dict)
    for row in Path(sys.argv[1]).read_text().splitlines():
        if row.startswith("gfx"):
            target, checksum, call = row.split(maxsplit=2)
            table[target][call] = int(checksum, 16)
    assert table
    for target, checksums in table.items():
        gpu, lanes = target.split("/")
        for call, result in zip(checksums, run(gpu, int(lanes), list(checksums)), strict=True):
            assert zlib.crc32(result) == checksums[call], f"{target} {call}"
