#!/usr/bin/env python3
"""How far `why` gets on the benchmark files with -g, how often it is wrong, and how long it takes.

The oracle is the same compile after debugify has given each instruction a line of its own. It is
tests/tools/lineage-oracle, which is built with the tests.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from compile import FILES
from turns import take_turns

BUILD = Path(__file__).resolve().parent.parent / "build"
PASSTRACE = str(BUILD / "bin" / "passtrace")


def rows_of(command: list[str], work: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in subprocess.check_output(command, cwd=work).splitlines()]


def record(name: str, work: Path) -> None:
    clang = FILES[name][0]
    frontend = ["-O2", "-g", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "in.bc"]
    for command in [
        [*FILES[name], *frontend],
        ["opt-22", "-strip-debug", "in.bc", "-o", "bare.bc"],
        ["opt-22", "-passes=debugify", "-debugify-level=locations", "bare.bc", "-o", "lines.bc"],
        [PASSTRACE, "record", "--lineage", "-o", "lines", "--", clang, "-O2", "-c", "lines.bc"],
        [PASSTRACE, "record", "--lineage", "-o", "replayed", "--", clang, "-O2", "-c", "in.bc"],
        [PASSTRACE, "record", "-o", "plain", "--", clang, "-O2", "-c", "in.bc"],
    ]:
        subprocess.run(command, cwd=work, check=True)


def print_accuracy(recording: str, work: Path) -> None:
    rows = rows_of([str(BUILD / "tests" / "bin" / "lineage-oracle"), recording, "lines"], work)
    print(f"\n| {recording} | links | checked | a user's line | wrong |")
    print("| --- | --- | --- | --- | --- |")
    for row in rows:
        if "kind" in row:
            cells = [row[key] for key in ["kind", "links", "checked", "by_user", "wrong"]]
            print("|", " | ".join(map(str, cells)), "|")
    ends = {row["end"]: int(row["instructions"]) for row in rows if "end" in row}
    shares = [f"{end} {100 * count / sum(ends.values()):.1f}%" for end, count in ends.items()]
    print(f"\nWhere {sum(ends.values())} emitted instructions lead: {', '.join(shares)}")
    ambiguous = sum(int(row["ambiguous"]) for row in rows if "end" in row)
    print(f"Chains with an ambiguous link: {100 * ambiguous / sum(ends.values()):.1f}%")


def print_time(work: Path) -> None:
    listing = ["llvm-nm-22", "--defined-only", "--size-sort", "-S", "in.o"]
    lines = subprocess.check_output(listing, cwd=work, text=True).splitlines()
    _, size, _, name = [row for row in map(str.split, lines) if row[2] in "tTwW"][-1]
    times = []
    for tenth in range(10):
        address = f"{name}+{int(size, 16) * tenth // 10:#x}"
        query = [PASSTRACE, "why", str(work / "replayed"), "--address", address]
        times.append(take_turns({"why": query}, work)["why"].wall)
    print(f"\n`why` at ten addresses of {name}: ", end="")
    print(f"{statistics.median(times):.2f} s, at worst {max(times):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", choices=FILES, action="append")
    for name in parser.parse_args().file or FILES:
        with tempfile.TemporaryDirectory() as folder:
            print(f"\n## {name}")
            record(name, Path(folder))
            for recording in ["replayed", "plain"]:
                print_accuracy(recording, Path(folder))
            print_time(Path(folder))


if __name__ == "__main__":
    main()
