"""Checks the frames in rows from `--origins --json` against the extents that nm gives symbols."""

import functools
import json
import os
import subprocess
import sys


@functools.cache
def symbols(library: str) -> list[tuple[int, int, str]]:
    for table in [[], ["--dynamic"]]:
        command = ["llvm-nm", "--defined-only", "--print-size", *table, library]
        lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        if lines:
            break
    rows = [line.split() for line in lines.splitlines()]
    return [(int(row[0], 16), int(row[1], 16), row[3]) for row in rows if len(row) == 4]


frames = {
    (frame["library"], frame["address"], frame["function"])
    for row in map(json.loads, sys.stdin)
    for frame in row["origin_stack"] or []
    if frame["line"] is None and os.path.isabs(frame["library"])
}
assert len(frames) > 5, frames
for library, address, function in frames:
    holders = [name for start, size, name in symbols(library) if 0 <= address - start < size]
    if function is not None:
        member = function.split("<")[0].split("(")[0].split("::")[-1]
        assert any(member in name for name in holders) or "operator" in member, (function, holders)
    else:
        assert not holders, (hex(address), holders)
