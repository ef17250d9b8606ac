"""Judges the rows of `mlir-links` by source locations, which are unique in a parsed file.

A line agrees with its links if it has a location of a line that it is linked to, or of an operation
nested in that one. An older operation that takes over the uses of another keeps its own location,
so such links are only counted. With an argument, the lines that disagree are printed too.
"""

import collections
import json
import re
import sys


def places(text: str) -> set[tuple[str, str]]:
    return set(re.findall(r'\w"?:([1-9]\d*):(\d+)', text))


lines: dict[str, list[dict[str, str]]] = collections.defaultdict(list)
for row in map(json.loads, sys.stdin):
    lines[row["line"]].append(row)

tallies: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
for links in lines.values():
    same = [link for link in links if link["relation"] == "same"]
    if len(same) < len(links) and same:
        tallies["absorbed observed"]["lines"] += 1
    first = (same or links)[-1]
    tally = tallies[f"{first['relation']} {first['evidence']}"]
    tally["lines"] += 1
    own = places(first["to_location"])
    theirs = places(" ".join(one["from_location"] + one["from_inside"] for one in same or links))
    if own and theirs:
        tally["checked"] += 1
        tally["wrong"] += not own & theirs
        if not own & theirs and sys.argv[1:]:
            print(*(first[key][:150] for key in ["relation", "evidence", "pass"]), file=sys.stderr)
            print(f"  {first['to'][:200]}\n  {first['from'][:200]}", file=sys.stderr)

for kind, tally in sorted(tallies.items()):
    print(kind, *(f"{key}={tally[key]}" for key in ["lines", "checked", "wrong"]))
