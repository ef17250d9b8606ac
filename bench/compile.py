#!/usr/bin/env python3
"""What recording one file costs, beside plain clang and clang's own flags.

A shared machine's speed drifts by more than recording costs. So a round starts all variants and
lets one run at a time, in turns of a fifth of a second, while the others are stopped. A ratio is
the median over rounds of the variant's figure divided by that round's plain compile. Times cover
all that `record` does.
"""

import argparse
import filecmp
import json
import os
import select
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

GTEST = "/usr/src/googletest/googletest"
FILES = {
    "duktape.c": ["clang-22", "/usr/share/duktape/duktape.c"],
    "gtest-all.cc": ["clang++-22", f"-I{GTEST}", f"-I{GTEST}/include", f"{GTEST}/src/gtest-all.cc"],
}
RECORDED = {
    "record": [],
    "record --ir none": ["--ir", "none"],
    "record --decisions": ["--decisions"],
}
STOCK = {"-ftime-trace": ["-ftime-trace", "-ftime-trace-granularity=0"]}
# These run for many minutes, so they run once, under a time limit.
SLOW = {
    "-print-changed=quiet": ["-mllvm", "-print-changed=quiet"],
    "-print-after-all": ["-mllvm", "-print-after-all"],
}

TURN_SECONDS = 0.2


@dataclass
class Run:
    wall: float
    cpu: float
    peak_kib: int
    output_bytes: int = 0
    finished: bool = True


def start(command: list[str], folder: Path) -> subprocess.Popen[bytes]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with open(folder / "log", "wb") as log:
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, process_group=0)


def collect(child: subprocess.Popen[bytes], folder: Path, wall: float) -> Run:
    """A command's output is all that it wrote in its folder but the object."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, -signal.SIGKILL):
        raise SystemExit(f"{child.args!r} failed: {(folder / 'log').read_text()[-2000:]}")
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".o")
    size = sum(path.stat().st_size for path in files)
    return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, size, child.returncode == 0)


def take_turns(commands: dict[str, list[str]], work: Path, limit: float = 3600) -> dict[str, Run]:
    """Runs each command in a new folder of its own. Its wall time is the sum of its turns."""
    children: dict[str, subprocess.Popen[bytes]] = {}
    wall = dict.fromkeys(commands, 0.0)
    runs: dict[str, Run] = {}
    while len(runs) < len(commands):
        for key in [key for key in commands if key not in runs]:
            began = time.perf_counter()
            if key not in children:
                children[key] = start(commands[key], work / key)
            pid = children[key].pid
            os.killpg(pid, signal.SIGCONT)
            handle = os.pidfd_open(pid)
            ended = bool(select.select([handle], [], [], TURN_SECONDS)[0])
            os.close(handle)
            wall[key] += time.perf_counter() - began
            if not ended:
                os.killpg(pid, signal.SIGKILL if wall[key] > limit else signal.SIGSTOP)
            if ended or wall[key] > limit:
                runs[key] = collect(children[key], work / key, wall[key])
    return runs


def print_row(name: str, runs: list[Run], plain: list[Run]) -> None:
    def ratio(field: str) -> str:
        pairs = zip(runs, plain, strict=False)
        value = statistics.median(getattr(run, field) / getattr(base, field) for run, base in pairs)
        return f"{value:.2f}x" if runs[0].finished or field == "peak_kib" else f"over {value:.1f}x"

    size = f"{'' if runs[0].finished else 'over '}{runs[0].output_bytes / 1e6:.1f} MB"
    print(f"| `{name}` | {ratio('wall')} | {ratio('cpu')} | {ratio('peak_kib')} | {size} |")


def print_query_times(passtrace: str, recording: Path, scratch: Path) -> None:
    """Times `report`, and `show` and `diff` on the steps that have the most IR and on a spread."""
    listing = [passtrace, "steps", str(recording), "--changed", "--json"]
    rows = [json.loads(line) for line in subprocess.check_output(listing).splitlines()]
    rows.sort(key=lambda row: sum(change["size"] for change in row["changes"]))
    on_modules = [row for row in rows if " > " not in row["breadcrumb"]]
    on_functions = [row for row in rows if " > " in row["breadcrumb"]]

    def milliseconds(*arguments: str) -> float:
        command = [passtrace, arguments[0], str(recording), *arguments[1:]]
        return 1000 * statistics.median(
            take_turns({"query": command}, scratch)["query"].wall for _ in range(3)
        )

    print(f"\n`report`: {milliseconds('report'):.0f} ms.")
    for kind, steps in [("function", on_functions), ("module", on_modules)]:
        sample = steps[:: max(1, len(steps) // 3)] + steps[-2:]
        for query in ["show", "diff"]:
            times = [milliseconds(query, "--step", str(row["step"])) for row in sample]
            median = statistics.median(times)
            print(f"`{query}` of a {kind} step: {median:.0f} ms, at worst {max(times):.0f} ms.")


def benchmark(name: str, debug: bool, options: argparse.Namespace, work: Path) -> None:
    plain = [*FILES[name], "-O2", *(["-g"] if debug else []), "-fdebug-compilation-dir=."]
    plain += ["-c", "-o", "out.o"]
    variants = {"plain": plain}
    variants |= {
        key: [options.passtrace, "record", *v, "--", *plain] for key, v in RECORDED.items()
    }
    variants |= {key: plain + flags for key, flags in STOCK.items()}
    chosen = [key for key in variants if key == "plain" or key in (options.only or variants)]
    runs: dict[str, list[Run]] = {key: [] for key in chosen}
    for _ in range(options.rounds):
        for key, run in take_turns({key: variants[key] for key in chosen}, work).items():
            runs[key].append(run)
        for key in RECORDED.keys() & runs.keys():
            if not filecmp.cmp(work / key / "out.o", work / "plain" / "out.o", shallow=False):
                raise SystemExit(f"the object file differs under {key}")
    for key, flags in SLOW.items():
        if key in (options.only or SLOW) and not debug:
            runs[key] = [take_turns({key: plain + flags}, work, options.limit)[key]]

    seconds = statistics.median(run.wall for run in runs["plain"])
    print(f"\n{name} -O2{' -g' if debug else ''}: plain takes {seconds:.2f} s\n")
    print("| | wall | CPU | peak memory | output |\n| --- | --- | --- | --- | --- |")
    for key in list(runs)[1:]:
        print_row(key, runs[key], runs["plain"])
    if "record" in runs and not options.no_queries:
        print_query_times(options.passtrace, work / "record" / "passtrace.out", work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parent.parent / "build" / "bin" / "passtrace"
    parser.add_argument("--passtrace", default=str(built))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--limit", type=float, default=60, help="seconds for the printing flags")
    parser.add_argument("--file", choices=FILES, action="append")
    parser.add_argument("--debug", choices=["no", "yes"], action="append", help="with -g")
    parser.add_argument("--only", choices=[*RECORDED, *STOCK, *SLOW], action="append")
    parser.add_argument("--no-queries", action="store_true")
    options = parser.parse_args()
    for name in options.file or FILES:
        for debug in options.debug or ["no", "yes"]:
            with tempfile.TemporaryDirectory() as work:
                benchmark(name, debug == "yes", options, Path(work))


if __name__ == "__main__":
    main()
