"""Flat lists of numbers as .npy files. A type is one of the struct module's letters."""

import ast
import struct
from collections.abc import Sequence
from pathlib import Path

DESCRIPTIONS = {"B": "|u1", "I": "<u4", "e": "<f2", "f": "<f4"}


def save(path: str, letter: str, values: Sequence[float]) -> None:
    header = {"descr": DESCRIPTIONS[letter], "fortran_order": False, "shape": (len(values),)}
    content = struct.pack(f"<{len(values)}{letter}", *values)
    Path(path).write_bytes(b"\x93NUMPY\1\0\x76\0" + f"{header!s:117}\n".encode() + content)


def load(path: str) -> list[float]:
    file = Path(path).read_bytes()
    description = ast.literal_eval(file[10:128].decode())["descr"]
    letter = next(key for key, value in DESCRIPTIONS.items() if value == description)
    return [value for (value,) in struct.iter_unpack(f"<{letter}", file[128:])]
