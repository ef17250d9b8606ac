import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { useAnswer } from "../../data/client";
import { processOfStep } from "../../model/process-tracks";
import { numberIn, update, useRoute } from "../../route";
import { Empty, Pending } from "../../widgets/states";
import { UnitPipeline } from "./unit-pipeline";
import { UnitSearch } from "./unit-search";

/** Other views link here by step, by symbol or by both. This finds the unit that they mean. */
function FindUnit({ step, symbol }: { step?: number; symbol?: string }): JSX.Element {
  const processes = useAnswer("processes", step === undefined ? null : {});
  const process = step === undefined ? undefined : processOfStep(processes.data?.rows ?? [], step);
  const all = useAnswer("units", symbol === undefined ? null : {});
  const some = useAnswer(
    "units",
    all.data && all.data.total > all.data.rows.length ? { symbol } : null,
  );
  const named = (some.stale ? undefined : (some.data ?? all.data))?.rows.filter(
    (row) =>
      row.symbol === symbol && (step === undefined || row.key.startsWith(`${process?.process}.`)),
  );
  const byStep = process && (symbol === undefined || (named && named.length !== 1));
  const timeline = useAnswer("timeline", byStep ? { process: process.process } : null);
  const opens =
    process && step !== undefined
      ? timeline.data?.steps.opens[step - process.first_step]
      : undefined;
  const unit =
    named?.length === 1 ? named[0]?.key : opens ? `${process?.process}.${opens}` : undefined;
  const isAmbiguous = step === undefined && named !== undefined && named.length !== 1;

  useEffect(() => {
    if (unit) update({ unit, symbol: null }, "replace");
    else if (isAmbiguous) update({ find: symbol, symbol: null }, "replace");
  }, [unit, isAmbiguous, symbol]);

  if (!unit && (timeline.data || (processes.data && !process))) {
    return (
      <Empty title={`Step ${step} has no IR to show`}>
        It is not in this recording, or it ran before there was any IR.
      </Empty>
    );
  }
  return <Pending error={processes.error ?? all.error ?? some.error ?? timeline.error} />;
}

export function PipelineView(): JSX.Element {
  const { unit, step, symbol } = useRoute().params;
  const { data, error, stale } = useAnswer("pipeline", unit === undefined ? null : { unit });
  if (unit !== undefined) {
    return data && !stale ? (
      <UnitPipeline key={data.key} pipeline={data} />
    ) : (
      <Pending error={stale ? undefined : error} />
    );
  }
  if (numberIn(step) === undefined && symbol === undefined) return <UnitSearch />;
  return <FindUnit key={`${step} ${symbol}`} step={numberIn(step)} symbol={symbol} />;
}
