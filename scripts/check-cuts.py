#!/usr/bin/env python3
"""Cuts each file of a recording at every byte, and checks what is left.

It must open, and hold exactly the steps whose records are still whole. Those are counted here
from docs/format.md, without the reader. The recording must be of one thread of one process, and
`passtrace` must be in PATH.
"""

import argparse
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

FILE_HEADER, CHUNK_HEADER, TAIL_HEADER = 24, 32, 16
EVENTS_LANE, STEP_BEGIN = 0, 7


def varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def step_ends(path: Path) -> list[int]:
    """For each step that begins in the file, how many of its bytes that step needs."""
    data, ends = path.read_bytes(), []
    if path.suffix == ".ptrace":
        at = FILE_HEADER
        while at < len(data):
            size, steps = struct.unpack_from("<2I", data, at + 16)
            at += CHUNK_HEADER + size
            ends += [at] * steps
    elif path.suffix == ".ptail" and data[3] == EVENTS_LANE:
        at, end = TAIL_HEADER, used_size(path)
        while at < end:
            tag, at = varint(data, at)
            size, at = varint(data, at)
            at = varint(data, at)[1] + size
            ends += [at] * (tag == STEP_BEGIN)
    return ends


def used_size(path: Path) -> int:
    data = path.read_bytes()
    if path.suffix == ".ptail":
        return TAIL_HEADER + int.from_bytes(data[12:TAIL_HEADER], "little")
    return len(data)


def query(command: str, recording: Path, where: str) -> list[dict[str, object]]:
    done = subprocess.run(
        ["passtrace", command, recording, "--json"], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{where}: {command} fails: {done.stderr}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--every", type=int, default=1, help="cut only at every so many bytes")
    options = parser.parse_args()
    work = tempfile.TemporaryDirectory()
    copy = Path(shutil.copytree(options.recording, Path(work.name, "cut")))
    whole = [step["pass"] for step in query("steps", copy, "uncut")]
    outcomes = query("report", copy, "uncut")[0]["outcomes"]
    if not whole:
        sys.exit("the recording has no steps")

    cuts = 0
    for path in sorted(copy.iterdir()):
        ends = step_ends(path)
        for size in reversed(range(0, used_size(path), options.every)):
            os.truncate(path, size)
            where = f"{path.name} cut at {size}"
            expected = len(whole) - sum(end > size for end in ends)
            found = [step["pass"] for step in query("steps", copy, where)]
            if found != whole[:expected]:
                sys.exit(f"{where}: expected the first {expected} steps, and found {found}")
            report = query("report", copy, where)[0]
            if report["outcomes"] not in (outcomes, []):
                sys.exit(f"{where}: the command's end is misread as {report['outcomes']}")
            if expected < len(whole) and not (report["caveats"] or report["problems"]):
                sys.exit(f"{where}: the report does not say that anything is missing")
            cuts += 1
        shutil.copy(options.recording / path.name, path)
    print(f"no step was lost: {cuts:,} cuts of {len(list(copy.iterdir()))} files")


if __name__ == "__main__":
    main()
