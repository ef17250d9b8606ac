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
WORK = BUILD / "tidy"
MEMBER = re.compile(r'^#include "(.*)"$', re.MULTILINE)


class Batch:
    """One file of the build. Several checks pass over included files, so members are pasted in."""

    def __init__(self, entry: dict[str, str], number: int) -> None:
        self.entry = entry
        self.sources = [entry["file"]]
        # For each pasted line, where it comes from.
        self.origins: list[str] = []
        compiled = Path(entry["file"])
        if compiled.parent.name != "Unity":
            return
        self.sources = MEMBER.findall(compiled.read_text())
        lines: list[str] = []
        for line in compiled.read_text().splitlines():
            member = MEMBER.match(line)
            pasted = Path(member[1]).read_text().split("\n") if member else [line]
            lines += pasted
            origin = member[1] if member else compiled
            self.origins += [f"{origin}:{index + 1}" for index in range(len(pasted))]
        copy = WORK / f"batch-{number}{compiled.suffix}"
        copy.write_text("\n".join(lines) + "\n")
        folders = "".join(sorted({f' -iquote "{Path(file).parent}"' for file in self.sources}))
        command = entry["command"].replace(entry["file"], str(copy)) + folders
        self.entry = entry | {"file": str(copy), "command": command}

    def findings(self) -> str:
        file = self.entry["file"]
        command = ["clang-tidy-22", "--quiet", "-p", str(WORK), file]
        command += [f"--config-file={BUILD.parent / '.clang-tidy'}"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            return ""
        report = f"{result.stdout}{result.stderr}clang-tidy failed on {' '.join(self.sources)}\n"
        if not self.origins:
            return report
        return re.sub(re.escape(file) + r":(\d+)", lambda at: self.origins[int(at[1]) - 1], report)


def main() -> int:
    WORK.mkdir(exist_ok=True)
    database = json.loads((BUILD / "compile_commands.json").read_text())
    batches = [Batch(entry, number) for number, entry in enumerate(database)]
    # A file that is built for several LLVM majors is checked once, against the newest.
    batch_of = {source: batch for batch in batches for source in batch.sources}
    entries = {batch.entry["file"]: batch.entry for batch in batches}
    (WORK / "compile_commands.json").write_text(json.dumps(list(entries.values())))

    files = map(os.path.abspath, sys.argv[1:])
    wanted = {batch_of.get(file) or Batch({"file": file}, 0) for file in files}
    largest_first = sorted(wanted, key=lambda batch: (-len(batch.sources), batch.sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(Batch.findings, largest_first))
    print(report, end="", file=sys.stderr)
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
