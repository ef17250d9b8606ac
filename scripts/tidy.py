#!/usr/bin/env python3
"""Runs clang-tidy on the given C and C++ files, with the flags in build/compile_commands.json.

Most of its time goes on headers, so files with the same folder and flags are checked as one. Their
private names may clash, so a group that fails is split, and only a single file's findings count.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
GROUP_SIZE = 16


def findings(group: list[str]) -> str:
    *others, main = group
    command = ["clang-tidy-22", "--quiet", "-p", str(BUILD / "tidy"), main]
    with tempfile.NamedTemporaryFile("w", suffix=".inc") as before:
        # Each command, importer and exporter defines an object of this name.
        for number, file in enumerate(others):
            print(f'#define registration registration{number}\n#include "{file}"', file=before)
            print("#undef registration", file=before, flush=True)
        if others:
            command += [f"--extra-arg=--include={before.name}"]
            command += ["--checks=-bugprone-suspicious-include"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    if not others:
        return f"{result.stdout}{result.stderr}clang-tidy failed on {main}\n"
    return findings(group[::2]) + findings(group[1::2])


def main() -> int:
    # A file that is built for several LLVM majors is checked once, against the newest.
    database = json.loads((BUILD / "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in database}
    (BUILD / "tidy").mkdir(exist_ok=True)
    (BUILD / "tidy" / "compile_commands.json").write_text(json.dumps(list(entries.values())))

    alike: dict[tuple[str, ...], list[str]] = {}
    for file in map(os.path.abspath, sys.argv[1:]):
        words = shlex.split(entries[file]["command"]) if file in entries else [file, "-o"]
        alike.setdefault((os.path.dirname(file), *words[: words.index("-o")]), []).append(file)
    groups = [
        files[start : start + GROUP_SIZE]
        for files in alike.values()
        for start in range(0, len(files), GROUP_SIZE)
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(findings, sorted(groups, key=len, reverse=True)))
    print(report, end="", file=sys.stderr)
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
