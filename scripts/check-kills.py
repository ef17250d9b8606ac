#!/usr/bin/env python3
"""Kills compiles at random moments, and checks that their recordings lack no completed step.

The witness is the compiler's own log of the passes that it starts: once it has named one, all
earlier steps that do not enclose that one are complete. It needs `passtrace` and `clang` in PATH.
"""

import argparse
import collections
import dataclasses
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

Step = dict[str, Any]
STARTED = re.compile(r"Running pass: (.*?) on |\[.*Executing Pass '(.*?)' on (?:Function|Module)")
FUNCTION = """
int f@(const int *a, int n) {
  int total = @;
  for (int i = 0; i < n; ++i)
    total += a[i] > @ ? a[i] * @ : use(a[i] ^ total);
  return total;
}
"""


@dataclasses.dataclass
class Reference:
    """A compile that ran to its end."""

    steps: list[Step]
    # For each pass in the log, its place in `steps`.
    places: list[int]
    seconds_to_first_pass: float


def passtrace(*arguments: str) -> str:
    done = subprocess.run(["passtrace", *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"passtrace {' '.join(arguments)}: {done.stderr}")
    return done.stdout


def steps_of(recording: str) -> list[Step]:
    return [json.loads(line) for line in passtrace("steps", recording, "--json").splitlines()]


def pass_started(line: str) -> str | None:
    found = STARTED.match(line)
    name = found and (found[1] or found[2])
    # The old pass manager names its managers, and our own passes between those of the compiler.
    return None if not name or re.search("Pass Manager$|passtrace", name) else name


def compile_until(recording: str, passes: int | None, delay: float, both: bool) -> list[str]:
    """Kills the compiler, or `both` it and `record`, `delay` after the log has so many passes."""
    command = "echo $$; exec clang -O2 -g -c a.c -Xclang -fdebug-pass-manager"
    command += " -mllvm -debug-pass=Executions 2>&1"
    with subprocess.Popen(
        ["passtrace", "record", "-o", recording, "--", "sh", "-c", command],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as record:
        assert record.stdout
        compiler = int(record.stdout.readline())
        log = (name for line in record.stdout if (name := pass_started(line)))
        if passes is None:
            return list(log)
        handle = os.pidfd_open(compiler)
        seen = [next(log) for _ in range(passes)]
        time.sleep(delay)
        if both:
            os.killpg(record.pid, signal.SIGKILL)
        elif record.poll() is None:
            signal.pidfd_send_signal(handle, signal.SIGKILL)
        os.close(handle)
        return seen + list(log)


def make_reference() -> Reference:
    start = time.monotonic()
    compile_until("whole", 1, 0, both=False)
    seconds = time.monotonic() - start
    log = compile_until("whole", None, 0, both=False)
    steps = steps_of("whole")
    remaining = iter(enumerate(steps))
    places = [next((at for at, step in remaining if step["pass"] == name), -1) for name in log]
    if -1 in places:
        sys.exit(f"a whole compile has no step for pass {places.index(-1)} of its log")
    return Reference(steps, places, seconds)


def check(recording: str, logged: int, reference: Reference) -> int:
    """Returns how many steps the log shows to be complete."""
    passtrace("report", recording)
    steps = steps_of(recording)
    whole = reference.steps
    for found, expected in zip(steps, whole, strict=False):
        if (found["pass"], found["unit"]) != (expected["pass"], expected["unit"]):
            sys.exit(f"{recording}: found {found} in place of {expected}")
    if logged == 0:
        return 0
    last = reference.places[logged - 1]
    enclosing, step = set(), whole[last]
    while step["parent"]:
        enclosing.add(step["parent"] - 1)
        step = whole[step["parent"] - 1]
    # The log names a pass just before its step, and those around it, may begin.
    complete = [at for at in range(last) if at not in enclosing]
    for at in complete:
        found = steps[at] if at < len(steps) else {}
        if any(found.get(key) != whole[at][key] for key in ("status", "changed")):
            sys.exit(f"{recording}: step {at + 1} was complete, but the recording has {found}")
    if logged < len(reference.places) and any(
        step["status"] == "ok" for step in steps[reference.places[logged] :]
    ):
        sys.exit(f"{recording}: a step is complete that the compiler had not started")
    for at in [at for at in complete if whole[at]["changed"]][-1:]:
        number = str(at + 1)
        if passtrace("show", recording, "--step", number) != passtrace(
            "show", "whole", "--step", number
        ):
            sys.exit(f"{recording}: step {number} has other IR than in a whole compile")
    return len(complete)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--functions", type=int, default=40, help="the size of the source")
    options = parser.parse_args()
    generator = random.Random(options.seed)
    work = tempfile.TemporaryDirectory()
    os.chdir(work.name)
    functions = (FUNCTION.replace("@", str(number)) for number in range(options.functions))
    Path("a.c").write_text("int use(int);\n" + "".join(functions))

    reference = make_reference()
    counts: collections.Counter[str] = collections.Counter()
    while counts["kills"] < options.kills:
        early = generator.random() < 0.1
        passes = 0 if early else generator.randrange(len(reference.places))
        delay = generator.uniform(0, reference.seconds_to_first_pass if early else 0.002)
        both = generator.random() < 0.5
        logged = len(compile_until("killed", passes, delay, both))
        counts["completed steps checked"] += check("killed", logged, reference)
        if logged == len(reference.places):
            counts["came too late, and were not counted"] += 1
            continue
        counts["kills"] += 1
        counts["of record too"] += both
        counts["before the first pass"] += logged == 0
    print("no step was lost:", ", ".join(f"{count:,} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
