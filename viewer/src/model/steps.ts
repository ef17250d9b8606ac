import type { PipelineStep } from "../data/pipeline-types";
import type { Params } from "../route";

export function madeVersion(row: PipelineStep): boolean {
  return row.moment !== undefined;
}

/** The route parameters that select a row of a pipeline. A step alone selects its first. */
export function addressOf(row: PipelineStep): Params {
  const { step, version } = row;
  return { step, version: madeVersion(row) && version !== `${step}-0` ? version : null };
}

/** The row that made a version. */
export function makerOf(rows: PipelineStep[], version?: string): PipelineStep | undefined {
  return rows.find((row) => madeVersion(row) && row.version === version);
}

/** Whether the row is listed while unchanged steps are folded away. */
export function isNotable(row: PipelineStep): boolean {
  if (row.outer) return false;
  return row.changed !== false || (row.status ?? "ok") !== "ok" || (row.others ?? 0) > 0;
}

/** -1 if the pipeline lacks what is asked for. With nothing asked, what failed or the first change. */
export function selectedRow(rows: PipelineStep[], step?: number, version?: string): number {
  if (version !== undefined) return rows.indexOf(makerOf(rows, version) as PipelineStep);
  if (step !== undefined) return rows.findIndex((row) => row.step === step);
  const failed = rows.findLastIndex((row) => (row.status ?? "ok") !== "ok" && !row.outer);
  const changed = rows.findIndex((row) => row.step !== undefined && madeVersion(row));
  return failed >= 0 ? failed : changed >= 0 ? changed : Math.max(rows.findIndex(isListed), 0);
}

export function isListed(row: PipelineStep): boolean {
  return !row.outer;
}

/** The nearest row in a direction that `accepts` takes. */
export function rowBeside(
  rows: PipelineStep[],
  from: number,
  direction: number,
  accepts = isNotable,
): PipelineStep | undefined {
  for (let index = from + direction; index >= 0 && index < rows.length; index += direction) {
    const row = rows[index];
    if (row && accepts(row)) return row;
  }
  return undefined;
}

/** A row of the pipeline, or with a count, that many unchanged ones from there on. */
export interface ListItem {
  index: number;
  count?: number;
  /** The index after a fold's last row. */
  end?: number;
}

/** A pass manager is listed only while it is selected. */
export function foldSteps(
  rows: PipelineStep[],
  selected: number,
  isShown: (index: number) => boolean,
): ListItem[] {
  const items: ListItem[] = [];
  rows.forEach((row, index) => {
    const last = items.at(-1);
    if (!isListed(row) && index !== selected) return;
    if (isNotable(row) || index === selected || isShown(index)) items.push({ index });
    else if (last?.count) Object.assign(last, { count: last.count + 1, end: index + 1 });
    else items.push({ index, count: 1, end: index + 1 });
  });
  return items;
}
