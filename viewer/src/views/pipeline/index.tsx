import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { useAnswer } from "../../data/client";
import type { Session } from "../../data/types";
import { formatCount } from "../../model/format";
import { processOfStep } from "../../model/process-tracks";
import { numberIn, update, useRoute } from "../../route";
import { Empty, Pending } from "../../widgets/states";
import { UnitPipeline } from "./unit-pipeline";
import { LeftOut, UnitSearch } from "./unit-search";

/** The keys of the units that have this symbol. Undefined until they are known. */
function useKeysOf(symbol: string | undefined): { keys?: string[]; error?: string } {
  const all = useAnswer("units", symbol === undefined ? null : {});
  const isCut = all.data !== undefined && all.data.total > all.data.rows.length;
  const some = useAnswer("units", isCut ? { symbol } : null);
  const rows = symbol === undefined ? [] : (isCut ? some : all).data?.rows;
  const keys = rows?.filter((row) => row.symbol === symbol).map((row) => row.key);
  return { keys, error: all.error ?? some.error };
}

function FindSymbol({ symbol }: { symbol: string }): JSX.Element {
  const { keys, error } = useKeysOf(symbol);
  useEffect(() => {
    if (keys)
      update(
        { symbol: null, ...(keys.length === 1 ? { unit: keys[0] } : { find: symbol }) },
        "replace",
      );
  }, [keys, symbol]);
  return <Pending error={error} />;
}

/** Other views link here by step, and may say which of the units that it changed they mean. */
function FindStep({ step, symbol }: { step: number; symbol?: string }): JSX.Element {
  const processes = useAnswer("processes");
  const rows = processes.data?.rows;
  const process = rows && processOfStep(rows, step);
  const { keys, error } = useKeysOf(symbol);
  const named = keys?.filter((key) => key.startsWith(`${process?.process}.`));
  const isNeeded = process && named && named.length !== 1;
  const openings = useAnswer("openings", isNeeded ? { process: process.process } : null);
  const opens =
    process && openings.data?.keys[openings.data.steps[step - process.first_step] ?? -1];
  const unit = named?.length === 1 ? named[0] : opens;

  useEffect(() => {
    if (unit) update({ unit, symbol: null }, "replace");
  }, [unit]);

  if (rows && !process) {
    const steps = rows.reduce((last, it) => Math.max(last, it.first_step + it.steps - 1), 0);
    return (
      <Empty title={`There is no step ${step}`}>This recording has {formatCount(steps)}.</Empty>
    );
  }
  if (!unit && openings.data) {
    return (
      <Empty title={`Step ${step} has no IR to show`}>
        It did not run on a unit of IR, as a frontend's steps and a GPU's do not.
      </Empty>
    );
  }
  return <Pending error={processes.error ?? error ?? openings.error} />;
}

function OpenUnit({ unit, session }: { unit: string; session: Session }): JSX.Element {
  const { data, error } = useAnswer("pipeline", { unit });
  if (data) return <UnitPipeline pipeline={data} session={session} />;
  return error && session.saved_units?.length ? (
    <LeftOut units={session.saved_units} />
  ) : (
    <Pending error={error} />
  );
}

export function PipelineView({ session }: { session: Session }): JSX.Element {
  const { unit, step: stepText, symbol } = useRoute().params;
  const step = numberIn(stepText);
  if (unit !== undefined) return <OpenUnit key={unit} unit={unit} session={session} />;
  if (step !== undefined) return <FindStep key={`${step} ${symbol}`} step={step} symbol={symbol} />;
  if (symbol !== undefined) return <FindSymbol key={symbol} symbol={symbol} />;
  return <UnitSearch session={session} />;
}
