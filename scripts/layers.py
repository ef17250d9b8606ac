#!/usr/bin/env python3
"""Fails on an include that points against the arrows of docs/architecture.md.

Usage: layers.py [SRC]
"""

import re
import sys
from pathlib import Path

# What each part may include. It may also include whatever those may.
USES: dict[str, list[str]] = {
    "support": [],
    "format": ["support"],
    "ir": ["format"],
    "capture": ["ir"],
    "import": ["ir"],
    "gpu/markers": ["ir"],
    "gpu/instrument": ["gpu/markers"],
    "gpu/decode": ["gpu/markers"],
    "gpu/simulate": ["gpu/instrument", "gpu/decode"],
    "model": ["ir"],
    "gpu/report": ["model", "gpu/markers"],
    "analysis": ["model"],
    "export": ["analysis", "gpu/report"],
    "replay": ["analysis", "capture"],
    "view": ["replay", "gpu/report"],
    "cli": ["view", "export", "import", "gpu/simulate"],
}
COMPILER_HEADER = re.compile(r"(llvm|llvm-c|mlir|mlir-c|clang|clang-c)/|Halide")
# The SDK's files are the probes' entry points, which a compiler builds into itself.
WITH_COMPILER_HEADERS = ("capture/probes/", "capture/sdk/", "gpu/instrument/", "gpu/simulate/")
WITHOUT_COMPILER_HEADERS = ("capture/probes/portable/",)
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def part_of(path: str) -> str | None:
    return next((part for part in USES if path.startswith(f"{part}/")), None)


def reachable(part: str) -> set[str]:
    return {part}.union(*map(reachable, USES[part]))


def complaint(file: str, header: str) -> str | None:
    own, other = part_of(file), part_of(header)
    if own is None:
        return "its folder is not a part that scripts/layers.py knows"
    if COMPILER_HEADER.match(header):
        if file.startswith(WITHOUT_COMPILER_HEADERS) or not file.startswith(WITH_COMPILER_HEADERS):
            return f"{header} is a compiler's header"
    elif ".." in header.split("/"):
        return f"name {header} from src/"
    elif other is not None and other not in reachable(own):
        return f"{own} may not include {other}"
    return None


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"
    status = 0
    for path in sorted(root.rglob("*")):
        if path.suffix not in (".c", ".cpp", ".h"):
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            include = INCLUDE.match(line)
            if include and (text := complaint(str(path.relative_to(root)), include[1])):
                print(f"{path}:{number}: {text}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
