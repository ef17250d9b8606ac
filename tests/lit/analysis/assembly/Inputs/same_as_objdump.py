"""Fails unless each function of an object has llvm-objdump's offsets and mnemonics in a recording.

Usage: same_as_objdump.py REC OBJECT
"""

import re
import subprocess
import sys

recording, path = sys.argv[1:]


def output(*command: str) -> list[str]:
    return subprocess.check_output(command, text=True).splitlines()


functions = 0
for symbol in output("llvm-nm", "--defined-only", "--print-size", "--radix=d", path):
    start, size, kind, name = symbol.split(" ", 3)
    if kind not in "tTW" or int(size) == 0:
        continue
    expected = []
    for line in output("llvm-objdump", "--no-show-raw-insn", f"--disassemble-symbols={name}", path):
        found = re.match(r"\s+(?P<offset>[0-9a-f]+):\s+(?!R_)(?P<mnemonic>\S+)", line) or re.match(
            r"\t(?P<mnemonic>\S+).*// (?P<offset>[0-9A-F]+):", line
        )
        if found and int(found["offset"], 16) < int(start) + int(size):
            expected.append((int(found["offset"], 16), found["mnemonic"]))
    shown = output("passtrace", "show", recording, "--unit", name, "--level", "asm")
    actual = [(int(line.split(":")[0], 16), line.split()[1]) for line in shown]
    assert expected and actual == expected, (name, actual, expected)
    functions += 1
assert functions != 0
