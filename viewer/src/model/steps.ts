import type { PipelineStep } from "../data/pipeline-types";
import type { Params } from "../route";

/** The route parameters that select a row of a pipeline. */
export function addressOf({ step, version }: PipelineStep): Params {
  return { step, version: step === undefined ? version : null };
}

/** Whether the row is listed while unchanged steps are folded away. */
export function isNotable(row: PipelineStep): boolean {
  return row.changed !== false || (row.status ?? "ok") !== "ok" || (row.others ?? 0) > 0;
}

/** A step that the pipeline does not list, such as a pass manager, selects the first one inside it. */
export function selectedRow(
  rows: PipelineStep[],
  step: number | undefined,
  version: number | undefined,
): number {
  const choices: ((row: PipelineStep) => boolean)[] = [
    (row) => step !== undefined && row.step === step,
    (row) => step !== undefined && (row.step ?? -1) > step,
    (row) => version !== undefined && row.version === version,
    (row) => row.status === "failed" || row.status === "unfinished",
    (row) => row.step !== undefined && row.made_it === true,
  ];
  return choices.map((choice) => rows.findIndex(choice)).find((index) => index >= 0) ?? 0;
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
}

export function foldSteps(rows: PipelineStep[], isShown: (index: number) => boolean): ListItem[] {
  const items: ListItem[] = [];
  rows.forEach((row, index) => {
    const last = items.at(-1);
    if (isNotable(row) || isShown(index)) items.push({ index });
    else if (last?.count) ++last.count;
    else items.push({ index, count: 1 });
  });
  return items;
}
