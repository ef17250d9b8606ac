import { useEffect, useMemo } from "preact/hooks";
import { ask, useAnswer } from "../../data/client";
import type { Diff, Pipeline, PipelineStep } from "../../data/pipeline-types";
import { alignDiff, alignUnchanged, type AlignedText } from "../../model/diff-rows";
import { makerOf, rowBeside } from "../../model/steps";
import type { Params } from "../../route";

export interface StepText {
  /** For a plain text, both sides are the same. */
  diff?: Diff;
  text?: AlignedText;
  /** There is nothing to compare it with. */
  isPlain: boolean;
  error?: string;
  stale: boolean;
}

/** A row that changed nothing shows the new side of the diff that made its version. */
function requestFor({ key, steps }: Pipeline, row: PipelineStep | undefined): Params | null {
  if (row?.version === undefined) return null;
  const { version, before } = row.has_diff ? row : (makerOf(steps, row.version) ?? row);
  return { unit: key, version, before };
}

/** The IR of a row. That of the next change is then fetched too, as it is likely to be next. */
export function useStepText(pipeline: Pipeline, index: number, showDebug: boolean): StepText {
  const row = pipeline.steps[index];
  const params = requestFor(pipeline, row);
  const quiet = useAnswer("diff", params);
  const wantsFull = showDebug && params !== null && quiet.data?.hides_debug_info === true;
  const full = useAnswer("diff", wantsFull && !quiet.stale ? { ...params, debug: "show" } : null);
  const { data, error } = full.data || full.error ? full : quiet;
  const stale = quiet.stale || full.stale;
  const isPlain = row?.before === undefined;
  const shown = useMemo(() => {
    if (!data) return undefined;
    if (!isPlain) return { diff: data, text: alignDiff(data) };
    const diff = { ...data, before: data.after, note: undefined };
    return { diff, text: alignUnchanged(data.after?.lines ?? []) };
  }, [data, isPlain]);

  const upcoming = stale ? undefined : rowBeside(pipeline.steps, index, 1);
  useEffect(() => {
    const request = requestFor(pipeline, upcoming);
    if (request) void ask("diff", request);
  }, [pipeline, upcoming]);
  return { ...shown, isPlain, error, stale };
}
