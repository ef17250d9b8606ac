import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import { useListing } from "../data/listing";
import type { Decision } from "../data/decision-types";
import { baseName, formatCount, matchesWords, plural } from "../model/format";
import { linkTo, linkWith, numberIn, update, useRoute } from "../route";
import { Caveats } from "../widgets/caveats";
import { SearchBox } from "../widgets/search-box";
import { SourceFile } from "../widgets/source-view";
import { Empty, Pending } from "../widgets/states";
import { figureColumn, Table, type Column } from "../widgets/table";

const tones: Record<string, string> = {
  passed: "good",
  pattern: "good",
  missed: "warn",
  "failed-proof": "warn",
  "not-converged": "bad",
  "keeps-firing": "bad",
};

export function KindTag({ kind }: { kind: string }): JSX.Element {
  return <span class={`tag ${tones[kind] ?? ""}`}>{kind}</span>;
}

function placeOf({ file, line }: Decision): string {
  return file && line ? `${baseName(file)}:${line}` : "";
}

function StepLink({ decision, step }: { decision: Decision; step: number }): JSX.Element {
  const { unit: symbol, file, line } = decision;
  return (
    <a href={linkTo("pipeline", { step, symbol, ...(line !== null && { file, at: line }) })}>
      step {step}
    </a>
  );
}

const columns: Column<Decision>[] = [
  { title: "Kind", width: 92, cell: (row) => <KindTag kind={row.kind} /> },
  figureColumn("Count", (row) => row.count, formatCount, 52),
  { title: "Pass", width: "2fr", cell: (row) => row.pass },
  { title: "Message", width: "7fr", cell: (row) => row.text || row.name },
  { title: "Unit", width: "2fr", cell: (row) => row.unit },
  { title: "Source", width: "2fr", cell: placeOf },
  {
    title: "First in",
    width: 84,
    cell: (row) => row.step !== null && <StepLink decision={row} step={row.step} />,
  },
];

function Details({ decision }: { decision: Decision }): JSX.Element {
  const { step, file, line, made_good: madeGood, attempts } = decision;
  return (
    <div class="pane decision-details">
      <div class="columns">
        <div class="scrolls stack">
          <h2>
            <KindTag kind={decision.kind} /> {decision.name}
          </h2>
          <pre>{decision.text}</pre>
          {decision.reasons.map((reason) => (
            <p>
              <span class="muted">Because:</span> {reason}
            </p>
          ))}
          {attempts !== null && (
            <p class="muted">{`Applied ${plural(decision.count, "time")} in ${plural(attempts, "attempt")}.`}</p>
          )}
          {madeGood && (
            <p>
              {madeGood.pass} did it later, in <StepLink decision={decision} step={madeGood.step} />
              .
            </p>
          )}
          {step !== null && (
            <p>
              {decision.pass}, <StepLink decision={decision} step={step} />
            </p>
          )}
        </div>
        <div class="pane">
          {file && line ? (
            <>
              <div class="bar slim">{`${file}:${line}`}</div>
              <SourceFile path={file} line={line} />
            </>
          ) : (
            <Empty title="No source line">
              Most remarks have one when the compile has -g or -gline-tables-only.
            </Empty>
          )}
        </div>
      </div>
    </div>
  );
}

export function DecisionsView(): JSX.Element {
  const { find = "", kind, row } = useRoute().params;
  const matches = useCallback(
    (it: Decision) =>
      (!kind || it.kind === kind) &&
      matchesWords(find, it.name, it.pass, it.text, it.unit, `${it.file ?? ""}:${it.line ?? 0}`),
    [find, kind],
  );
  const { whole, rows, leftOut, stale, error } = useListing("decisions", { find, kind }, matches);
  if (!whole || !rows) return <Pending error={error} />;
  if (!whole.recorded) {
    return (
      <Empty title="No decisions were recorded" command="passtrace record --decisions -- COMMAND">
        Decisions are optimisation remarks, rewrite patterns that applied and proofs that failed.
        They are recorded on request.
      </Empty>
    );
  }
  const selected = rows[numberIn(row) ?? -1];
  return (
    <>
      <div class="bar">
        <SearchBox label="Filter by pass, message, unit or file" />
        <select
          aria-label="Kind"
          value={kind ?? ""}
          onChange={(event) => update({ kind: event.currentTarget.value, row: null })}
        >
          <option value="">All kinds</option>
          {whole.kinds.map((name) => (
            <option>{name}</option>
          ))}
        </select>
        <span class="muted" role="status">
          {plural(rows.length, "row")}
          {leftOut > 0 && `, and ${formatCount(leftOut)} more that a narrower filter will reach`}
        </span>
      </div>
      <Caveats caveats={whole.caveats} />
      <div class="pane" aria-busy={stale}>
        {rows.length === 0 ? (
          <Empty title="No decision matches">Try fewer words, or all kinds.</Empty>
        ) : (
          <Table
            label="Decisions"
            rows={rows}
            columns={columns}
            selected={selected}
            link={(it) => linkWith({ row: rows.indexOf(it) })}
          />
        )}
        {selected && <Details decision={selected} />}
      </div>
    </>
  );
}
