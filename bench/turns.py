"""Compares the cost of commands on a machine whose speed drifts by more than they differ.

A round starts all variants and lets one run at a time, in turns of a fifth of a second, while the
others are stopped. A ratio is the median over rounds of the variant's figure divided by that of the
round's plain run.
"""

import contextlib
import os
import select
import shutil
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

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
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)


def collect(child: subprocess.Popen[bytes], folder: Path, wall: float) -> Run:
    """A command's output is all that it wrote in its folder but objects and the folder `tree`."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, -signal.SIGKILL):
        raise SystemExit(f"{child.args!r} failed: {(folder / 'log').read_text()[-2000:]}")
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".o")
    size = sum(path.stat().st_size for path in files if not path.is_relative_to(folder / "tree"))
    return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, size, child.returncode == 0)


def signal_session(leader: int, number: signal.Signals) -> set[int]:
    """Returns the process groups. Ninja gives each job its own, and may start one meanwhile."""
    groups = {leader}
    os.killpg(leader, number)
    while True:
        known = len(groups)
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with contextlib.suppress(ProcessLookupError):
                if os.getsid(pid) == leader and (group := os.getpgid(pid)) not in groups:
                    groups.add(group)
                    os.killpg(group, number)
        if len(groups) == known:
            return groups


def take_turns(commands: dict[str, list[str]], work: Path, limit: float = 3600) -> dict[str, Run]:
    """Runs each command in a new folder of its own. Its wall time is the sum of its turns."""
    children: dict[str, subprocess.Popen[bytes]] = {}
    wall = dict.fromkeys(commands, 0.0)
    stopped: dict[str, set[int]] = {}
    runs: dict[str, Run] = {}
    while len(runs) < len(commands):
        for key in [key for key in commands if key not in runs]:
            began = time.perf_counter()
            if key not in children:
                children[key] = start(commands[key], work / key)
            pid = children[key].pid
            for group in stopped.get(key, ()):
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(group, signal.SIGCONT)
            handle = os.pidfd_open(pid)
            ended = bool(select.select([handle], [], [], TURN_SECONDS)[0])
            os.close(handle)
            wall[key] += time.perf_counter() - began
            if not ended:
                stop = signal.SIGKILL if wall[key] > limit else signal.SIGSTOP
                stopped[key] = signal_session(pid, stop)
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


def print_table(title: str, runs: dict[str, list[Run]]) -> None:
    plain = runs["plain"]
    print(f"\n{title}: plain takes {statistics.median(run.wall for run in plain):.2f} s\n")
    print("| | wall | CPU | peak memory | output |\n| --- | --- | --- | --- | --- |")
    for name in runs:
        if name != "plain":
            print_row(name, runs[name], plain)
