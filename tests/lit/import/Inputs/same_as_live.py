"""Imports a compile's log in each dump mode, and compares it with a live recording of that compile.

Whatever an import asserts must be what the recording says. So that an import cannot pass by
asserting nothing, a mode also states the least share of its steps whose `changed` must be known.

Usage: same_as_live.py [--only MODE,...] COMPILER ARGUMENT...
"""

import collections
import itertools
import json
import re
import shutil
import subprocess
import sys

BOTH = "-print-before-all -print-after-all"
LLVM_MODES = {
    "after": ("-print-after-all", 0.85),
    "before": ("-print-before-all", 0.75),
    "both": (BOTH, 0.9),
    "after-module": ("-print-after-all -print-module-scope", 0.9),
    "before-module": ("-print-before-all -print-module-scope", 0.9),
    "both-module": (f"{BOTH} -print-module-scope", 0.9),
    "after-function": ("-print-after-all -print-loop-func-scope", 0.9),
    "directory": (f"{BOTH} -ir-dump-directory=dumps", 0.9),
    "changed": ("-print-changed", 0.9),
    "changed-module": ("-print-changed -print-module-scope", 0.9),
    "before-changed": ("-print-changed -print-before-changed", 0.9),
    "quiet": ("-print-changed=quiet", 0.5),
    "diff": ("-print-changed=diff", 0.3),
    "diff-quiet": ("-print-changed=diff-quiet", 0.5),
    "chosen-after": ("-print-after=instcombine,gvn,machine-sink", 0),
    "chosen-before": ("-print-before=sroa,licm,greedy", 0),
    "chosen-both": (
        "-print-before=instcombine,greedy -print-after=instcombine,greedy",
        0.9,
    ),
    "chosen-changed": ("-print-changed -filter-passes=instcombine,globalopt,greedy", 0),
    "filter-after": ("-print-after-all -filter-print-funcs=sum", 0.7),
    "filter-module": ("-print-after-all -print-module-scope -filter-print-funcs=sum", 0.15),
    "filter-changed": ("-print-changed -filter-print-funcs=sum", 0.05),
}

BEFORE, AFTER = "--mlir-print-ir-before-all", "--mlir-print-ir-after-all"
SERIAL = "--mlir-disable-threading"
SCOPE = f"{SERIAL} --mlir-print-ir-module-scope"
MLIR_MODES = {
    "after": (f"{AFTER} {SERIAL}", 0.3),
    "before": (f"{BEFORE} {SERIAL}", 0.3),
    "both": (f"{BEFORE} {AFTER} {SERIAL}", 0.9),
    "threads": (f"{BEFORE} {AFTER}", 0.5),
    "after-module": (f"{AFTER} {SCOPE}", 0.5),
    "before-module": (f"{BEFORE} {SCOPE}", 0.5),
    "both-module": (f"{BEFORE} {AFTER} {SCOPE}", 0.7),
    "change": (f"{AFTER} --mlir-print-ir-after-change {SERIAL}", 0),
    "both-change": (f"{BEFORE} {AFTER} --mlir-print-ir-after-change {SERIAL}", 0.7),
    "failure": (f"{BEFORE} --mlir-print-ir-after-failure {SERIAL}", 0.3),
    "tree": (f"{BEFORE} {AFTER} --mlir-print-ir-tree-dir=dumps", 0.7),
    "generic": (f"{BEFORE} {AFTER} {SERIAL} --mlir-print-op-generic", 0.9),
    "locations": (f"{AFTER} {SERIAL} --mlir-print-debuginfo", 0.3),
    "chosen-after": (f"--mlir-print-ir-after=cse,symbol-dce {SERIAL}", 0),
    "chosen-before": (f"--mlir-print-ir-before=cse,symbol-dce {SCOPE}", 0),
    "chosen-both": (
        f"--mlir-print-ir-before=cse,inline --mlir-print-ir-after=cse,inline {SERIAL}",
        0.5,
    ),
}
# These change what a live recording holds too.
PRINTER_FLAGS = {"--mlir-print-op-generic", "--mlir-print-debuginfo"}
INSTRUCTION = {
    "llvm": re.compile(r"^(%\S+ = |(tail call|call|store|br|ret|unreachable)\b)"),
    "mir": re.compile(r"(^|= )([a-z-]+ )*(?!Function|Frame|Constant|Jump)[A-Z]\w*( |$)"),
    "mlir": re.compile(r"^%\S+ = "),
}


def rows(*arguments):
    done = subprocess.run(["passtrace", *arguments, "--json"], capture_output=True, text=True)
    assert done.returncode == 0 or "no IR" in done.stderr, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def changes_by_name(step):
    """A log knows units by name alone, so it sees no renaming and no replacement."""
    changes = {}
    for change in step["changes"]:
        event = change["event"]
        if event == "renamed":
            changes[change["old_name"], change["kind"]] = ("deleted", 0)
            event = "created"
        key = change["unit"], change["kind"]
        earlier, size = changes.get(key, (event, 0))
        if {earlier, event} == {"created", "deleted"}:
            changes[key] = ("changed", max(size, change["size"]))
        else:
            changes[key] = (earlier if event == "changed" else event, change["size"])
    return changes


def steps_without_assembly(recording):
    """The printer's step makes assembly, which no log has."""
    steps = rows("steps", recording)
    for step in steps:
        if any(change["kind"] == "assembly" for change in step["changes"]):
            step["changes"] = [each for each in step["changes"] if each["kind"] != "assembly"]
            step["changed"] = bool(step["changes"])
    return steps


def blamed_growth(recording):
    """By step and unit, how many instructions `blame` says that it added, less those removed."""
    growth = collections.defaultdict(int)
    for row in rows("blame", recording, "--grep", " "):
        sign = {"added": 1, "removed": -1, "inlined": -1}.get(row["event"])
        # What inlining folded away was never in the caller.
        if row["from"] and row["from"]["event"] == "folded":
            continue
        pattern = INSTRUCTION.get(row["level"])
        if sign and row["step"] and pattern and pattern.search(row["text"]):
            growth[row["step"], row["unit"]] += sign
    return growth


def identity(step, unitless):
    # A log may not have the name of the module.
    is_module = step["breadcrumb"].startswith("module") and " > " not in step["breadcrumb"]
    return (
        step["pass"],
        "" if is_module or step["pass"] in unitless else step["unit"],
        step["level"],
    )


def closest_order(steps, candidates, differences_of):
    return min(
        itertools.permutations(candidates),
        key=lambda order: sum(map(len, map(differences_of, steps, order))),
    )


def pair_up(imported, live, mode, differences_of):
    """Of the runs of one pass on one unit, a log has none, all, or the changing ones."""
    # -print-changed names a call-graph component as the pass left it.
    reports_changes = re.search("changed|quiet|diff", mode)
    unitless = {step["pass"] for step in live if reports_changes and "scc" in step["breadcrumb"]}
    runs = collections.defaultdict(list)
    for step in live:
        if not step["skipped"]:
            runs[identity(step, unitless)].append(step)
    own = collections.defaultdict(list)
    for step in imported:
        own[identity(step, unitless)].append(step)
    for key, steps in own.items():
        candidates = runs[key]
        if len(candidates) > len(steps) and re.search("quiet|^change$", mode):
            candidates = [step for step in candidates if step["changed"] or step["changed_inside"]]
            if len(candidates) != len(steps):
                continue
        if len(candidates) == len(steps):
            # Threads take operations that have one name in any order.
            has_namesakes = len({step["breadcrumb"] for step in candidates}) > 1
            is_threaded = key[2] == "mlir" and SERIAL not in MLIR_MODES[mode][0]
            if has_namesakes and is_threaded:
                candidates = closest_order(steps, candidates, differences_of)
            yield from zip(steps, candidates, strict=True)
        else:
            yield f"{len(steps)} runs of {key}, and live {len(candidates)}", None


def differences(step, live, growth, live_growth):
    for field in ["status", "pipeline_name", "changed"]:
        if step[field] is not None and step[field] != live[field]:
            yield f"{field} is {step[field]}, and live {live[field]}"
    if not set(re.findall(r"\w+", step["unit"])) <= set(re.findall(r"\w+", live["unit"])):
        yield f"live is on {live['unit']}"
    live_changes = changes_by_name(live)
    for key, (event, size) in changes_by_name(step).items():
        live_event, live_size = live_changes.get(key, (None, None))
        if event != live_event or size not in (None, live_size):
            yield f"{key} is {event} with size {size}, and live {live_event} with {live_size}"
        elif event == "changed" and (step["step"], key[0]) in growth:
            blamed = growth[step["step"], key[0]], live_growth.get((live["step"], key[0]), 0)
            # The dump of a loop may show only a part of a change.
            is_part = size is None and sorted([0, *blamed])[1] == blamed[0]
            if blamed[0] != blamed[1] and not is_part:
                yield f"blame grows {key} by {blamed[0]}, and live by {blamed[1]}"


def compare(mode, least_known, live, live_growth):
    imported = rows("steps", "imported")
    growth = blamed_growth("imported")
    problems = []

    def differences_of(step, partner):
        return list(differences(step, partner, growth, live_growth))

    for step, partner in pair_up(imported, live, mode, differences_of):
        if partner is None:
            problems.append(step)
        else:
            problems += [
                f"step {step['step']}, {step['pass']} on {step['unit']}: {text}"
                for text in differences_of(step, partner)
            ]
    compiles = len({step["process"] for step in imported})
    if compiles != 1:
        problems.append(f"{compiles} compiles")
    known = sum(step["changed"] is not None for step in imported) / len(imported)
    if known < least_known:
        problems.append(f"`changed` is known for only {known:.0%} of the steps")
    changed = sum(step["changed"] is True for step in imported)
    print(f"{mode}: {len(imported)} steps, {known:.0%} known, {changed} changed")
    for problem in problems[:12]:
        print(f"  {problem}")
    return not problems


def main():
    command = sys.argv[1:]
    only = None
    if command[0] == "--only":
        only, command = command[1].split(","), command[2:]
    modes = MLIR_MODES if "mlir" in command[0] else LLVM_MODES
    recordings = {}
    agrees = True
    for mode in only or modes:
        flags, least_known = modes[mode][0].split(), modes[mode][1]
        printer = tuple(PRINTER_FLAGS.intersection(flags))
        if printer not in recordings:
            serial = [SERIAL] if modes is MLIR_MODES else []
            record = ["passtrace", "record", "-o", "live", "--", *command, *printer, *serial]
            subprocess.run(record, capture_output=True)
            recordings[printer] = steps_without_assembly("live"), blamed_growth("live")
        if "clang" in command[0]:
            flags = [word for flag in flags for word in ("-mllvm", flag)]
        shutil.rmtree("dumps", ignore_errors=True)
        with open("log", "w") as log:
            subprocess.run([*command, *flags], stdout=subprocess.DEVNULL, stderr=log)
        source = "dumps" if any(flag.endswith("=dumps") for flag in flags) else "log"
        subprocess.run(
            ["passtrace", "import", source, "-o", "imported"], check=True, capture_output=True
        )
        agrees &= compare(mode, least_known, *recordings[printer])
    sys.exit(0 if agrees else 1)


main()
