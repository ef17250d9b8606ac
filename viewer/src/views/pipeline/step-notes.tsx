import type { JSX } from "preact";
import { useAnswer } from "../../data/client";
import type { Decision } from "../../data/decision-types";
import type { PipelineStep } from "../../data/pipeline-types";
import { baseName, plural, sentence } from "../../model/format";
import { linkTo, linkWith } from "../../route";
import { DecisionText } from "../../widgets/decision";

/** Longer lists of a step's decisions and other units are cut here. */
const listed = 200;

function OtherUnits({ step, own }: { step: number; own: string }): JSX.Element | null {
  const { data, stale } = useAnswer("changes", { step });
  const others = data?.rows.filter((row) => row.key !== own) ?? [];
  if (stale || others.length === 0) return null;
  return (
    <p class="other-units">
      <span class="muted">It changed {plural(others.length, "other unit")}: </span>
      {others.slice(0, listed).map(({ key, name, kind }) => (
        <>
          <a class="clip" href={linkTo("pipeline", { unit: key, step })} title={`${kind} ${name}`}>
            {name || kind}
          </a>{" "}
        </>
      ))}
      {others.length > listed && "…"}
    </p>
  );
}

interface Props {
  unit: string;
  row: PipelineStep;
  notes: (string | undefined)[];
  decisions: Decision[];
}

export function StepNotes({ unit, row, notes, decisions }: Props): JSX.Element {
  const own = decisions.filter((decision) => decision.step === row.step);
  return (
    <div class="step-notes">
      {notes.map(
        (note) =>
          note && <p class={(row.status ?? "ok") === "ok" ? "muted" : "bad"}>{sentence(note)}</p>,
      )}
      {row.step !== undefined && ((row.others ?? 0) > 0 || row.changed_inside) && (
        <OtherUnits step={row.step} own={unit} />
      )}
      {own.slice(0, listed).map((decision) => {
        const { file, line, count } = decision;
        return (
          <p>
            <DecisionText decision={decision} /> {count > 1 && <span class="muted">×{count} </span>}
            {file && line && (
              <a href={linkWith({ file, at: line, line: null })}>{`${baseName(file)}:${line}`}</a>
            )}
          </p>
        );
      })}
      {own.length > listed && (
        <p class="muted">and {plural(own.length - listed, "more decision")}</p>
      )}
    </div>
  );
}
