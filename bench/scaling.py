#!/usr/bin/env python3
"""How the recorder's own time grows with ten times the functions, or one ten times the size."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

PASSTRACE = str(Path(__file__).resolve().parent.parent / "build" / "bin" / "passtrace")


def many_functions(count: int) -> str:
    """Each has a loop, and a switch that a function pass turns into a new global table."""
    cases = "case 0: return 3 + {0}; case 1: return 17; case 2: return 5; case 3: return 11;"
    return "".join(
        f"int pick{i}(int k) {{ switch (k) {{ {cases.format(i)} }} return 0; }}\n"
        f"int sum{i}(int* p, int n) {{ int s = 0; while (n--) s ^= p[s & 7] + {i}; return s; }}\n"
        for i in range(count)
    )


def one_function(statement: str) -> Callable[[int], str]:
    def source(count: int) -> str:
        body = "".join(statement.format(i) for i in range(count))
        return f"int g(int);\nint f(int x) {{\n{body}return x; }}\n"

    return source


CASES: list[tuple[str, Callable[[int], str], int]] = [
    ("functions", many_functions, 200),
    ("branches in one function", one_function("if (g(x) > {0}) x = g(x + {0});\n"), 300),
    ("loops in one function", one_function("while (g(x) > {0}) x += {0};\n"), 50),
]


def seconds(source: str) -> tuple[float, float]:
    """The compiler's time and the recorder's, from the recording."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "a.c").write_text(source)
        record = [PASSTRACE, "record", "--", "clang-22", "-O2", "-c", "a.c"]
        subprocess.run(record, cwd=folder, check=True)
        report = json.loads(subprocess.check_output([PASSTRACE, "report", "--json"], cwd=folder))
    return (report["time_ns"] - report["recorder_ns"]) / 1e9, report["recorder_ns"] / 1e9


def main() -> None:
    print("| Ten times the | Compiler | Recorder |\n| --- | --- | --- |")
    for name, source, count in CASES:
        small, large = seconds(source(count)), seconds(source(10 * count))
        cells = [f"{a:.3f} s to {b:.2f} s: {b / a:.0f}x" for a, b in zip(small, large, strict=True)]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
