#!/usr/bin/env python3
"""Applies what `advise` suggests to real projects, and compares its estimates with the CPU saved.

Each kind of advice is applied by itself: the first set of headers to precompile, the first ten
`extern template` declarations together, and the first function that dominates its file. The changed
builds then take turns with a plain and a recorded one, as turns.py describes. The estimates are
that recording's, so that they and the savings are measured at the same speed of the machine.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turns import take_turns

PASSTRACE = str(Path(__file__).resolve().parent.parent / "build" / "bin" / "passtrace")
GTEST = Path("/usr/src/googletest/googletest")
DOCS = Path("/usr/share/doc")

Row = dict[str, Any]


@dataclass
class Project:
    package: str
    sources: list[Path]
    flags: list[str]

    def compile(self, source: Path, *extra: str) -> list[str]:
        return ["clang++-22", "-w", *self.flags, *extra, "-c", str(source)]


PROJECTS = {
    "googletest": Project(
        "googletest", sorted(GTEST.glob("samples/*.cc")), ["-O2", f"-I{GTEST}/include"]
    ),
    "tclap": Project("libtclap-dev", sorted(DOCS.glob("libtclap-dev/examples/test?.cpp")), ["-O0"]),
}


def script(commands: list[list[str]]) -> list[str]:
    return ["sh", "-ec", "\n".join(map(shlex.join, commands))]


def precompile(project: Project, rows: list[Row], work: Path) -> list[list[str]]:
    header = work / "precompiled.hpp"
    header.write_text("\n".join(rows[0]["lines"]) + "\n")
    make = project.compile(header, "-fpch-instantiate-templates", "-o", "all.pch")
    uses = dict.fromkeys(rows[0]["files"], ("-include-pch", "all.pch"))
    return [make, *(project.compile(file, *uses.get(str(file), ())) for file in project.sources)]


def declare_extern(project: Project, rows: list[Row], work: Path) -> list[list[str]]:
    """The sources cannot be edited, so a file that includes each one has the lines at its end."""
    commands = []
    for source in project.sources:
        lines = [f'#include "{source}"']
        for row in (row for row in rows if str(source) in row["files"]):
            defines = row["files"][0] == str(source)
            lines.append(row["lines"][0].removeprefix("extern " if defines else ""))
        (work / source.name).write_text("\n".join(lines) + "\n")
        commands.append(project.compile(work / source.name))
    return commands


def skip_optimising(project: Project, rows: list[Row], _work: Path) -> list[list[str]]:
    forced = [f"-mllvm=-force-attribute={rows[0]['symbol']}:{it}" for it in ("noinline", "optnone")]
    uses = dict.fromkeys(rows[0]["files"], forced)
    return [project.compile(file, *uses.get(str(file), ())) for file in project.sources]


CHANGES: dict[str, tuple[int, Callable[[Project, list[Row], Path], list[list[str]]]]] = {
    "precompile": (1, precompile),
    "extern-template": (10, declare_extern),
    "dominant-function": (1, skip_optimising),
}


def advice_in(folder: Path) -> list[Row]:
    output = subprocess.check_output([PASSTRACE, "advise", "--json"], cwd=folder, text=True)
    return [json.loads(line) for line in output.splitlines()]


def estimate(applied: list[Row], advice: list[Row]) -> float:
    """A row that this recording does not repeat keeps the estimate of the first."""
    again = {(row["kind"], row["symbol"] or row["name"]): row for row in advice}
    rows = [again.get((row["kind"], row["symbol"] or row["name"]), row) for row in applied]
    return float(sum(row["saving_ns"] for row in rows) / 1e9)


def measure(name: str, rounds: int, work: Path) -> None:
    project = PROJECTS[name]
    if not project.sources:
        raise SystemExit(f"install Debian's {project.package}")
    plain = script([project.compile(source) for source in project.sources])
    builds = {"plain": plain, "record": [PASSTRACE, "record", "--ir", "none", "--", *plain]}
    subprocess.run(builds["record"], cwd=work, check=True)
    advice = advice_in(work)
    applied = {}
    for kind, (count, apply) in CHANGES.items():
        if rows := [row for row in advice if row["kind"] == kind][:count]:
            applied[kind] = rows
            builds[kind] = script(apply(project, rows, work))

    runs = [(take_turns(builds, work), advice_in(work / "record")) for _ in range(rounds)]
    whole = statistics.median(run["plain"].cpu for run, _ in runs)
    for kind, rows in applied.items():
        estimated = statistics.median(estimate(rows, again) for _, again in runs)
        saved = statistics.median(run["plain"].cpu - run[kind].cpu for run, _ in runs)
        print(
            f"| {name}, {len(project.sources)} files | {whole:.1f} s | {kind} ({len(rows)})"
            f" | {estimated:.2f} s | {saved:.2f} s | {estimated / saved - 1:+.0%} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", choices=PROJECTS, action="append", help="only this one")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("| Project | Build | Change (rows) | Estimate | Saved | Error |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name in options.project or PROJECTS:
        with tempfile.TemporaryDirectory() as work:
            measure(name, options.rounds, Path(work))


if __name__ == "__main__":
    main()
