"""Imports each order in which two threads can write the dumps of two functions with one name.

The dumps of a serial run say what each pass really did. An import may leave that open, but must
not contradict it, or put one of those passes inside another.

Usage: interleave.py SERIAL_LOG FUNCTION
"""

import collections
import itertools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

log, function = Path(sys.argv[1]).read_text(), sys.argv[2]
dumps = re.split(r"(?m)^(?=// -----// IR Dump)", log)[1:]
bodies = [dump.split("\n", 1)[1].strip() for dump in dumps]
start = next(i for i, body in enumerate(bodies) if body.startswith(f"func.func @{function}("))
end = start + 8
truth = collections.Counter(
    (dumps[i].split()[5].rstrip(":"), bodies[i] != bodies[i + 1]) for i in range(start, end, 2)
)
assert {changed for _, changed in truth} == {True, False}, truth

with tempfile.TemporaryDirectory() as folder:
    logs = []
    for turns in itertools.combinations(range(8), 4):
        first, second = iter(dumps[start : start + 4]), iter(dumps[start + 4 : end])
        mixed = [next(first if i in turns else second) for i in range(8)]
        logs.append(Path(folder, f"{len(logs):02}.log"))
        logs[-1].write_text("".join(dumps[:start] + mixed + dumps[end:]))
    subprocess.run(["passtrace", "import", *logs, "-o", "mixed"], check=True)

rows = subprocess.check_output(["passtrace", "steps", "mixed", "--json"], text=True)
steps = [step for step in map(json.loads, rows.splitlines()) if step["unit"] == function]
assert len(steps) == 4 * len(logs), len(steps)
assert not {step["parent"] for step in steps} & {step["step"] for step in steps}
known = collections.defaultdict(collections.Counter)
for step in steps:
    if step["changed"] is not None:
        known[step["process"]][step["pass"], step["changed"]] += 1
for process, asserted in known.items():
    assert not asserted - truth, (process, asserted)
# In six orders, no pass overlaps another.
assert sum(asserted == truth for asserted in known.values()) >= 6, known
