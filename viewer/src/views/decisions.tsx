import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import { useListing } from "../data/listing";
import type { Decision } from "../data/decision-types";
import {
  baseName,
  formatCount,
  formatDuration,
  matchesWords,
  plural,
  sentence,
} from "../model/format";
import { linkTo, linkWith, numberIn, update, useRoute } from "../route";
import { Caveats } from "../widgets/caveats";
import { DecisionTag } from "../widgets/decision";
import { SearchBox } from "../widgets/search-box";
import { SourceFile } from "../widgets/source-view";
import { Empty, Pending } from "../widgets/states";
import { figureColumn, nameColumn, Table, type Column } from "../widgets/table";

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
  { title: "Kind", width: 112, cell: (row) => <DecisionTag decision={row} /> },
  figureColumn("Count", (row) => row.count, formatCount, 52),
  { ...nameColumn("Message", (row) => row.message, "7fr"), least: 240 },
  {
    ...nameColumn("Unit", (row) => row.unit_name ?? ""),
    least: 130,
    cell: (row, name) => (row.unit === null ? <span class="muted">–</span> : name),
  },
  { title: "Pass", width: "2fr", least: 110, optional: true, cell: (row) => row.pass },
  { title: "Source", width: "2fr", least: 110, optional: true, cell: placeOf },
  {
    title: "First in",
    width: 84,
    optional: true,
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
            <DecisionTag decision={decision} /> {decision.name}
          </h2>
          <pre>{decision.message}</pre>
          {decision.arguments.map(
            ({ key, value }) =>
              key === "Original" && (
                <p>
                  <span class="muted">Original:</span> <code>{value}</code>
                </p>
              ),
          )}
          {decision.reasons.map((reason) => (
            <p>
              <span class="muted">Because:</span> {reason}
            </p>
          ))}
          {attempts !== null && (
            <p class="muted">{`Applied ${plural(decision.count, "time")} in ${plural(attempts, "attempt")}, which took ${formatDuration(decision.time_ns)}.`}</p>
          )}
          {madeGood && (
            <p>
              Made good by {madeGood.pass} in <StepLink decision={decision} step={madeGood.step} />
            </p>
          )}
          {step !== null && (
            <p>
              {decision.pass}, <StepLink decision={decision} step={step} />
            </p>
          )}
          {decision.unit_name !== null && (
            <p title={decision.unit ?? undefined}>
              <span class="muted">In</span> {decision.unit_name}
            </p>
          )}
        </div>
        <div class="pane">
          {file && line ? (
            <>
              <div class="bar slim" title={file}>
                <span class="clip">{placeOf(decision)}</span>
              </div>
              <SourceFile path={file} line={line} />
            </>
          ) : (
            <Empty title="No source line">
              {decision.count > 1
                ? "These decisions have no source location, or have several."
                : "The compiler gave this decision no source location."}
            </Empty>
          )}
        </div>
      </div>
    </div>
  );
}

/** The server looks in the same fields, for a list that is too long to send. */
function hasWords(row: Decision, words: string): boolean {
  const { label, name, pass, pipeline_name, category, text, message, unit, unit_name } = row;
  const place = `${row.file ?? ""}:${row.line ?? 0}`;
  const texts = [label, name, pass, pipeline_name, category, text, message, unit, unit_name];
  return matchesWords(words, ...texts, place);
}

export function DecisionsView(): JSX.Element {
  const { find = "", kind, row } = useRoute().params;
  const matches = useCallback(
    (it: Decision) => (!kind || it.kind === kind) && (!find || hasWords(it, find)),
    [find, kind],
  );
  const { whole, rows, leftOut, stale, error } = useListing("decisions", { find, kind }, matches);
  if (!whole || !rows) return <Pending error={error} />;
  if (whole.none) {
    return (
      <Empty title="No decisions" command={whole.none.command}>
        {sentence(whole.none.reason)}
      </Empty>
    );
  }
  const notSaved =
    whole.not_saved > 0 &&
    `This page was saved with --unit, which left out ${plural(whole.not_saved, "row")}.`;
  if (notSaved && whole.total === 0)
    return <Empty title="No decision is about this page's units">{notSaved}</Empty>;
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
      {notSaved && <p class="notice">{notSaved}</p>}
      {whole.note && <p class="notice">{sentence(whole.note)}</p>}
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
