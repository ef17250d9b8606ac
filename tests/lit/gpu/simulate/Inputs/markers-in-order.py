"""Follows assembly in which some lane takes every side of a branch, and prints its markers' ids."""

import sys

lines = [line.split(";")[0].split() or [""] for line in sys.stdin]
at = lines.index(["kernel:"])
while (words := lines[at])[0] != "s_endpgm":
    if words[0] == "s_ttracedata_imm":
        print(int(words[1], 0) // 4)
    assert not words[0].startswith(("s_cbranch_scc", "s_cbranch_vcc"))
    at = lines.index([f"{words[1]}:"]) if words[0] in ("s_branch", "s_cbranch_execnz") else at + 1
