#!/bin/sh
# Usage: guard.sh BASE_COMMIT >summary.md
set -eu
build="clang-22 -O2 -gline-tables-only -c image.c"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/base"
git archive "$1" | tar -x -C "$work/base"
(cd "$work/base" && passtrace record -o "$work/before" -- sh -c "$build" >&2)
passtrace record -o "$work/after" -- sh -c "$build" >&2

status=0
passtrace check "$work/after" --rules image.rules --markdown || status=1
passtrace compare "$work/before" "$work/after" --allow-divergence --max-code 5 -n 5 --markdown || status=1
exit $status
