#!/usr/bin/env python3
"""Checks exported tables and examples/clickhouse on ClickHouse and DuckDB, against `top`.

Usage: check-warehouses.py OLD_REC NEW_REC

It needs `passtrace` in PATH and `pip install chdb duckdb`, which is too large a download for CI.
OLD_REC is loaded as a build of the week before NEW_REC.
"""

import datetime
import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "clickhouse"
Row = dict[str, Any]


def passtrace(*arguments: str) -> list[Row]:
    output = subprocess.check_output(["passtrace", *arguments], text=True)
    return [json.loads(line) for line in output.splitlines()]


def times(recording: str, by: str) -> dict[str, int]:
    rows = passtrace("top", recording, "--by", by, "--limit", "0", "--json")
    return {row[by]: row["time_ns"] or 0 for row in rows}


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted or not found:
        sys.exit(f"{what}: found {found}, but passtrace gives {wanted}")
    print(f"ok: {what}")


def export(old: str, new: str, lake: Path) -> None:
    passtrace("export", old, "--format", "tables", "-o", str(lake))
    for folder in list(lake.glob("*/date=*")):
        day = datetime.date.fromisoformat(folder.name.removeprefix("date="))
        folder.rename(folder.with_name(f"date={day - datetime.timedelta(days=7)}"))
    passtrace("export", new, "--format", "tables", "-o", str(lake))


def check_clickhouse(old: str, new: str, lake: Path) -> None:
    session = importlib.import_module("chdb.session").Session()

    def query(text: str, **parameters: str) -> list[Row]:
        output = str(session.query(text, "JSONEachRow", params=parameters))
        return [json.loads(line) for line in output.splitlines()]

    def example(name: str, **parameters: str) -> list[Row]:
        return query((EXAMPLES / f"{name}.sql").read_text(), **parameters)

    query("SET input_format_skip_unknown_fields = 0, output_format_json_quote_64bit_integers = 0")
    example("schema")
    for table in sorted(folder.name for folder in lake.iterdir()):
        for _ in range(2):
            example("load", table=table, files=f"{lake}/{table}/*/*.jsonl.gz")
        count = f"SELECT count(*) AS n FROM {table}"
        rows = sum(passtrace("sql", recording, count, "--json")[0]["n"] for recording in (old, new))
        expect(f"ClickHouse has each row of {table} once", query(count)[0]["n"], rows)

    before, now = times(old, "pass"), times(new, "pass")
    changes = sorted(
        (now.get(name, 0) - before.get(name, 0) for name in before | now), reverse=True
    )
    found = [row["change_ns"] for row in example("regressed_passes")]
    expect("regressed_passes.sql", found, changes[:20])

    before, now = times(old, "unit"), times(new, "unit")
    costs = {row["unit"]: row["time_ns"] for row in example("costliest_functions")}
    wanted = {name: before.get(name, 0) + now.get(name, 0) for name in costs}
    expect("costliest_functions.sql", costs, wanted)
    example("unfinished_steps")


def check_duckdb(new: str, lake: Path) -> None:
    steps = f"read_json('{lake}/steps/*/*.jsonl.gz', hive_partitioning = true)"
    rows = importlib.import_module("duckdb").sql(
        f"SELECT pass, coalesce(sum(self_ns), 0) FROM {steps} "
        f"WHERE date = (SELECT max(date) FROM {steps}) GROUP BY pass"
    )
    expect("DuckDB's time by pass", dict(rows.fetchall()), times(new, "pass"))


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    old, new = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        export(old, new, Path(folder))
        check_clickhouse(old, new, Path(folder))
        check_duckdb(new, Path(folder))


if __name__ == "__main__":
    main()
