import type { Diff } from "../data/pipeline-types";

export type Side = "before" | "after";

export interface LineRef {
  side: Side;
  line: number;
}

export type Mark = "same" | "removed" | "added" | "changed";

/** A line of each side, by its index there. -1 stands for a side that has none. */
export interface LineRow {
  mark: Mark;
  before: number;
  after: number;
}

/** Unchanged lines that are left out. */
export interface FoldRow {
  mark: "fold";
  count: number;
  /** Names the fold: the index of its first row among all rows. */
  first: number;
}

export type Row = LineRow | FoldRow;

export interface AlignedText {
  before: string[];
  after: string[];
  rows: LineRow[];
}

const marks: Record<string, Mark> = { "=": "same", "-": "removed", "+": "added" };

export function alignDiff(diff: Pick<Diff, "marks" | "before" | "after">): AlignedText {
  let before = 0;
  let after = 0;
  const rows = Array.from(diff.marks, (letter) => ({
    mark: marks[letter] ?? "changed",
    before: letter === "+" ? -1 : before++,
    after: letter === "-" ? -1 : after++,
  }));
  return { before: diff.before?.lines ?? [], after: diff.after?.lines ?? [], rows };
}

/** One text, with nothing marked. */
export function alignUnchanged(lines: string[]): AlignedText {
  return {
    before: lines,
    after: lines,
    rows: lines.map((_, line) => ({ mark: "same", before: line, after: line })),
  };
}

/** Reads a unified diff. What it leaves out is a hole in each text, and one empty row. */
export function alignUnified(unified: string): AlignedText {
  const text: AlignedText = { before: [], after: [], rows: [] };
  let before = -1;
  let after = -1;
  /** The first removed row that no added line has been paired with. */
  let unpaired = 0;
  for (const line of unified.split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk && before >= 0) text.rows.push({ mark: "same", before: -1, after: -1 });
    if (hunk)
      [before, after] = [Math.max(Number(hunk[1]) - 1, 0), Math.max(Number(hunk[2]) - 1, 0)];
    if (before < 0) continue;
    const inBefore = line.startsWith("-") || line.startsWith(" ");
    const inAfter = line.startsWith("+") || line.startsWith(" ");
    if (inBefore) text.before[before] = line.slice(1);
    if (inAfter) text.after[after] = line.slice(1);
    const partner = text.rows[unpaired];
    if (inBefore && inAfter)
      unpaired = text.rows.push({ mark: "same", before: before++, after: after++ });
    else if (inBefore) text.rows.push({ mark: "removed", before: before++, after: -1 });
    else if (inAfter && partner)
      text.rows[unpaired++] = { ...partner, mark: "changed", after: after++ };
    else if (inAfter) unpaired = text.rows.push({ mark: "added", before: -1, after: after++ });
    else unpaired = text.rows.length;
  }
  return text;
}

const context = 4;

/** Folds each long stretch of rows that are not `wanted`, unless it is among the `opened`. */
export function foldRows(
  rows: LineRow[],
  wanted: (row: LineRow) => boolean,
  opened: ReadonlySet<number>,
): Row[] {
  const folded: Row[] = [];
  const keep = (from: number, to: number) =>
    rows.slice(from, to).forEach((row) => folded.push(row));
  let start = 0;
  for (let end = 0; end <= rows.length; ++end) {
    const row = rows[end];
    if (row && !wanted(row)) continue;
    const first = start === 0 ? 0 : start + context;
    const count = (row ? end - context : end) - first;
    if (count > context && count < rows.length && !opened.has(first)) {
      keep(start, first);
      folded.push({ mark: "fold", count, first });
      start = first + count;
    }
    keep(start, end + 1);
    start = end + 1;
  }
  return folded;
}

/** Splits each changed row in two, with the old lines of a run before its new ones. */
export function unifyRows(rows: Row[]): Row[] {
  const unified: Row[] = [];
  const added: LineRow[] = [];
  const endRun = () => added.splice(0).forEach((row) => unified.push(row));
  for (const row of rows) {
    if (row.mark === "same" || row.mark === "fold") {
      endRun();
      unified.push(row);
    } else {
      if (row.before >= 0) unified.push({ ...row, mark: "removed" });
      if (row.after >= 0) added.push({ ...row, mark: "added" });
    }
  }
  endRun();
  return unified;
}
