#!/usr/bin/env python3
"""Runs clang-tidy on the given C and C++ files, in the batches that the build compiles them in."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"


def sources_of(compiled: str) -> list[str]:
    if Path(compiled).parent.name != "Unity":
        return [compiled]
    return re.findall(r'^#include "(.*)"$', Path(compiled).read_text(), re.MULTILINE)


def findings(compiled: str) -> str:
    command = ["clang-tidy-22", "--quiet", "-p", str(BUILD / "tidy"), compiled]
    command += [f"--config-file={BUILD.parent / '.clang-tidy'}"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    return f"{result.stdout}{result.stderr}clang-tidy failed on {compiled}\n"


def main() -> int:
    # A file that is built for several LLVM majors is checked once, against the newest.
    database = json.loads((BUILD / "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in database}
    batch_of = {source: entry["file"] for entry in database for source in sources_of(entry["file"])}
    (BUILD / "tidy").mkdir(exist_ok=True)
    (BUILD / "tidy" / "compile_commands.json").write_text(json.dumps(list(entries.values())))

    batches = {batch_of.get(file, file) for file in map(os.path.abspath, sys.argv[1:])}
    largest_first = sorted(batches, key=lambda batch: (-len(sources_of(batch)), batch))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(findings, largest_first))
    print(report, end="", file=sys.stderr)
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
