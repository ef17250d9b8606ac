"""Adds thread-trace markers to Triton's AMD kernels, through Triton's hook for its stages.

`passtrace gpu instrument` puts this folder on PYTHONPATH, so every Python program of the command
imports this file. Until Triton is imported it only waits, and imports little.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import Counter
    from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
MARK = os.path.join(os.path.dirname(FOLDER), "passtrace-gpu-mark")
FIGURES = {
    "VGPRs": r"; NumVgprs: (\d+)",
    "AGPRs": r"; NumAgprs: ([1-9]\d*)",
    "SGPRs": r"\.sgpr_count: +(\d+)",
    "scratch bytes": r"\.private_segment_fixed_size: +([1-9]\d*)",
    "occupancy": r"; Occupancy: (\d+)",
}


def say(text: str) -> None:
    print(f"passtrace: {text}", file=sys.stderr)


def note(outcome: str) -> None:
    """Tells the command why a kernel has no markers. See gpu/markers/outcomes.h."""
    path = os.environ.get("PASSTRACE_GPU_OUTCOMES", "")
    if os.path.exists(path):
        with open(path, "a", encoding="utf-8") as outcomes:
            outcomes.write(outcome + "\n")


def give_up(name: str, reason: str) -> None:
    reason = reason.strip().partition("\n")[0]
    say(f"warning: {name} is left without markers: {reason}")
    note(f"{name}: {reason}")


def add_markers(text: str, name: str) -> str:
    import subprocess
    import tempfile

    with tempfile.NamedTemporaryFile("w+", encoding="utf-8", suffix=".ll") as file:
        file.write(text)
        file.flush()
        done = subprocess.run(
            [MARK, file.name, name], stdout=subprocess.PIPE, text=True, check=False
        )
        if done.returncode != 0:
            give_up(name, done.stdout or f"{MARK} ended with status {done.returncode}")
            return text
        with open(file.name, encoding="utf-8") as marked:
            return marked.read()


def memory_instructions(assembly: str) -> dict[str, Counter[str]]:
    """How often each mnemonic occurs on each source line."""
    import collections
    import re

    files = dict(re.findall(r'^\s*\.file\s+(\d+) (?:"[^"]*" )?"([^"]*)"', assembly, re.MULTILINE))
    found: dict[str, Counter[str]] = collections.defaultdict(collections.Counter)
    place = "without a line"
    if os.environ.get("PASSTRACE_GPU_LDS_SERIALIZE") == "1":
        # The store that releases the lock.
        assembly = re.sub(r"global_store_(b32|dword) ", "", assembly)
    for line in assembly.splitlines():
        words = line.split()
        if words[:1] == [".loc"]:
            place = f"{files.get(words[1])}:{words[2]}"
        elif words and re.match(
            r"(ds|global|buffer|flat|scratch)_(read|write|load|store)", words[0]
        ):
            found[place][words[0]] += 1
    return found


def print_cost(name: str, plain: str, marked: str) -> None:
    import collections
    import re

    changes = []
    for label, pattern in FIGURES.items():
        old, new = ((re.findall(pattern, each) or ["0"])[-1] for each in (plain, marked))
        if (old, new) != ("0", "0"):
            changes.append(f"{label} {old}" + ("" if old == new else f" -> {new}"))
    say(f"  {name}: {', '.join(changes)}")

    def describe(counts: Counter[str]) -> str:
        return (
            " + ".join(f"{count} x {each}" for each, count in sorted(counts.items())) or "nothing"
        )

    before, after = memory_instructions(plain), memory_instructions(marked)
    # The same instruction may be given another line.
    none: Counter[str] = collections.Counter()
    if sum(before.values(), none) != sum(after.values(), none):
        for place in sorted({*before, *after}):
            lost, gained = before[place] - after[place], after[place] - before[place]
            if lost or gained:
                say(f"  {place}: {describe(lost)} becomes {describe(gained)}")


def wrap_stages(backend: Any, stages: dict[str, Any]) -> None:
    import re

    if "amdgcn" not in stages:
        note(f"target Triton's {backend.target.backend} back end")
        return
    generate = stages["amdgcn"]
    if generate.__module__ == __name__:
        return

    def generate_with_markers(text: str, metadata: dict[str, Any]) -> Any:
        name = "".join(re.findall(r"define amdgpu_kernel void @(\w+)", text)[:1]) or "a kernel"
        marked = add_markers(text, name)
        try:
            assembly = generate(marked, metadata)
        except RuntimeError as problem:
            assembly = generate(text, metadata)
            give_up(name, f"Triton cannot compile it with them: {problem}")
        if ".sqtt_funcmap" in assembly and os.environ.get("PASSTRACE_GPU_RESOURCES") == "1":
            print_cost(name, generate(text, dict(metadata)), assembly)
        return assembly

    stages["amdgcn"] = generate_with_markers


class Hook:
    """Stands in front of the program's own hook, if it has one."""

    key = ""

    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def __call__(self, *arguments: Any) -> Any:
        if arguments:
            result = self.inner(*arguments) if self.inner else None
            wrap_stages(*arguments[:2])
            return result
        # Triton asks for a key to its cache, at every launch.
        key, digest = self.inner() if self.inner else ("", "")
        return key + Hook.key, digest + Hook.key


def attach(knobs: Any) -> None:
    import hashlib

    name = "add_stages_inspection_hook"
    if not hasattr(knobs.runtime, name):
        note("this Triton has no hook for its stages")
        return
    if not os.path.exists(MARK):
        note("passtrace was built without LLVM, which it needs to read Triton's IR")
        return
    settings = sorted(
        (variable, value)
        for variable, value in os.environ.items()
        if variable.startswith(("SQTT_", "PASSTRACE_GPU_")) and not variable.endswith("_OUTCOMES")
    )
    Hook.key = hashlib.sha256(repr((settings, os.path.getmtime(MARK))).encode()).hexdigest()
    note("triton")

    def set_hook(runtime: Any, hook: Any) -> None:
        vars(runtime)[name] = hook

    def delete_hook(runtime: Any) -> None:
        vars(runtime).pop(name, None)

    hook = property(lambda runtime: Hook(vars(runtime).get(name)), set_hook, delete_hook)
    setattr(type(knobs.runtime), name, hook)


class TritonWatcher:
    """Finds no module itself, but sees Triton's compiler being imported, after its knobs."""

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> None:
        if name == "triton.compiler.compiler" and not Hook.key:
            try:
                knobs = import_module("triton.knobs")
            except ImportError:
                note("this Triton has no hook for its stages")
            else:
                attach(knobs)


def run_hidden_sitecustomize() -> None:
    """Python runs only the first module of this name."""
    others = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


sys.meta_path.insert(0, TritonWatcher())
run_hidden_sitecustomize()
