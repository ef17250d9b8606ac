import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { ask, useAnswer } from "../../data/client";
import type { Decision } from "../../data/decision-types";
import type { Pipeline, PipelineStep } from "../../data/pipeline-types";
import { Blame } from "../../model/blame";
import { alignDiff, alignUnchanged } from "../../model/diff-rows";
import { baseName, formatBytes, formatDuration, lowerBound, plural } from "../../model/format";
import { addressOf, rowBeside, selectedRow } from "../../model/steps";
import { linkTo, linkWith, numberIn, update, useRoute } from "../../route";
import { Choice } from "../../widgets/choice";
import { DiffView, type LineRef } from "../../widgets/diff-view";
import { useKeys } from "../../widgets/keys";
import { SearchBox } from "../../widgets/search-box";
import { Empty, Pending } from "../../widgets/states";
import { KindTag } from "../decisions";
import { BlamePanel } from "./blame-panel";
import { GraphView } from "./graph-view";
import { addressOfLine, useSelection } from "./selection";
import { SizePlot, StepList } from "./step-list";

const noDecisions: Decision[] = [];
/** Longer lists of a step's decisions and other units are cut here. */
const listed = 200;

/** The row's IR: a diff if it made a version, and the plain text of the one that it found if not. */
function useStepText(unit: string, row: PipelineStep, showDebug: boolean) {
  const params = row.version === undefined ? null : { unit, version: row.version };
  const quiet = useAnswer("diff", params);
  const wantsFull = showDebug && params !== null && quiet.data?.hides_debug_info === true;
  const full = useAnswer("diff", wantsFull && !quiet.stale ? { ...params, debug: "show" } : null);
  const { data: diff, error, stale } = full.data || full.error ? full : quiet;
  const isPlain = !row.made_it || diff?.before === null;
  const shown = useMemo(() => {
    if (!diff) return undefined;
    if (isPlain)
      return {
        sides: { ...diff, before: diff.after },
        text: alignUnchanged(diff.after?.lines ?? []),
      };
    return { sides: diff, text: alignDiff(diff) };
  }, [diff, isPlain]);
  return {
    sides: shown?.sides,
    text: shown?.text,
    isPlain,
    hasDebugInfo: quiet.data?.hides_debug_info,
    error,
    stale: stale || full.stale,
  };
}

function OtherUnits({ step, own }: { step: number; own: string }): JSX.Element {
  const others = useAnswer("changes", { step }).data?.rows.filter((row) => row.key !== own) ?? [];
  return (
    <p>
      <span class="muted">It changed {plural(others.length, "other unit")}: </span>
      {others.slice(0, listed).map(({ key, name }) => (
        <>
          <a href={linkTo("pipeline", { unit: key, step })}>{name}</a>{" "}
        </>
      ))}
      {others.length > listed && "…"}
    </p>
  );
}

function stateOf(row: PipelineStep, onlyDebugInfo: boolean): string | undefined {
  if (row.status === "unfinished")
    return "This step did not finish. Below is the IR that it was given.";
  if (row.status === "failed") return "This step failed.";
  if (row.skipped) return "The pass was skipped.";
  if (row.changed === null)
    return "The IR was not kept for this step. Below is the last version that was.";
  if (!row.changed) return "This step left the unit as it was.";
  return onlyDebugInfo ? "Only debug information changed." : undefined;
}

function StepNotes({
  pipeline,
  row,
  state,
  decisions,
}: {
  pipeline: Pipeline;
  row: PipelineStep;
  state?: string;
  decisions: Decision[];
}): JSX.Element {
  const own = decisions.filter((decision) => decision.step === row.step);
  return (
    <div class="step-notes">
      {state && <p class={row.status === "ok" ? "muted" : "bad"}>{state}</p>}
      {row.step !== undefined && (row.others ?? 0) > 0 && (
        <OtherUnits step={row.step} own={pipeline.key} />
      )}
      {own.slice(0, listed).map(({ kind, text, name, file, line, count }) => (
        <p>
          <KindTag kind={kind} /> {text || name} {count > 1 && <span class="muted">×{count} </span>}
          {file && line && (
            <a href={linkWith({ file, at: line, line: null })}>{`${baseName(file)}:${line}`}</a>
          )}
        </p>
      ))}
      {own.length > listed && (
        <p class="muted">and {plural(own.length - listed, "more decision")}</p>
      )}
    </div>
  );
}

export function UnitPipeline({ pipeline }: { pipeline: Pipeline }): JSX.Element {
  const { params } = useRoute();
  const { key: unit, steps } = pipeline;
  const index = selectedRow(steps, numberIn(params.step), numberIn(params.version));
  const row = steps[index] ?? { pass: "", level: "", changed: null };
  const mode = params.mode ?? "split";
  const showsBlame = (params.line ?? params.at ?? params.source) !== undefined;

  const { sides, text, isPlain, hasDebugInfo, error, stale } = useStepText(
    unit,
    row,
    params.debug !== undefined,
  );
  const decisions = useAnswer("unit_decisions", { unit }).data?.rows ?? noDecisions;
  const history = useAnswer("history", showsBlame ? { unit } : null);
  const blame = useMemo(() => history.data && new Blame(history.data), [history.data]);
  const selection = useSelection(sides, blame);

  const upcoming = stale ? undefined : rowBeside(steps, index, 1)?.version;
  useEffect(() => {
    if (upcoming !== undefined) void ask("diff", { unit, version: upcoming });
  }, [unit, upcoming]);

  const go = (direction: number, accepts?: () => boolean) => (event: Event) => {
    const next = rowBeside(steps, index, direction, params.steps ? () => true : accepts);
    if (next)
      update(addressOf(next), event instanceof KeyboardEvent && event.repeat ? "replace" : "push");
  };
  const toggle = (name: string, value: string) => () =>
    update({ [name]: params[name] ? null : value });
  const toggleBlame = () =>
    update({ source: showsBlame ? null : "show", line: null, file: null, at: null });
  const select = ({ side, line }: LineRef, how: "push" | "replace") => {
    // An unchanged line is the same instruction on both sides.
    const twin =
      side === "before"
        ? text?.rows.find((it) => it.before === line && it.mark === "same")
        : undefined;
    const version = sides?.[twin ? "after" : side];
    if (version)
      update({ line: addressOfLine(version, twin?.after ?? line), file: null, at: null }, how);
  };
  const findNext = (backward: boolean) => {
    const lines = (text?.after ?? []).flatMap((_, line) =>
      selection.isRelated?.("after", line) ? [line] : [],
    );
    const from = selection.selected?.line ?? -1;
    const line = backward
      ? (lines.findLast((it) => it < from) ?? lines.at(-1))
      : (lines.find((it) => it > from) ?? lines[0]);
    if (line !== undefined) select({ side: "after", line }, "replace");
  };
  useKeys({
    j: go(1),
    k: go(-1),
    J: go(1, () => true),
    K: go(-1, () => true),
    u: () => update({ mode: mode === "unified" ? "split" : "unified" }),
    g: () => update({ mode: mode === "graph" ? "split" : "graph" }),
    c: toggle("context", "all"),
    d: toggle("debug", "show"),
    b: toggleBlame,
    Escape: () => update({ source: null, line: null, file: null, at: null, find: null }),
  });

  let body = <Pending error={error} />;
  if (row.version === undefined) {
    body = (
      <Empty title="No IR was kept here" command="passtrace record --ir changed -- COMMAND">
        The recording was made with --ir none or a filter, or the unit did not exist yet.
      </Empty>
    );
  } else if (text && sides && mode === "graph") {
    body = <GraphView text={text} packed={sides.blocks} selection={selection} onSelect={select} />;
  } else if (text) {
    const layout = isPlain || mode === "unified" ? "unified" : "split";
    body = (
      <DiffView
        text={text}
        layout={layout}
        fold={!params.context}
        onSelect={select}
        {...selection}
      />
    );
  }
  const onlyDebugInfo =
    !stale &&
    !isPlain &&
    hasDebugInfo === true &&
    text?.rows.every((it) => it.mark === "same") === true;

  return (
    <div class="columns">
      <aside class="pane step-pane">
        <div class="bar">
          <div class="clip grow">
            <h1 class="clip" title={pipeline.name}>
              {pipeline.name}
            </h1>
            <p class="muted clip">
              {[pipeline.kind, baseName(pipeline.file)].filter(Boolean).join(" in ")}
            </p>
          </div>
          <a class="button" href={linkTo("pipeline")} title="Search for another function (o)">
            Open…
          </a>
        </div>
        <SizePlot steps={steps} selected={index} />
        <StepList steps={steps} selected={index} showAll={params.steps !== undefined} />
        <label class="status-line">
          <input
            type="checkbox"
            checked={params.steps !== undefined}
            onChange={toggle("steps", "all")}
          />
          List all {plural(steps.filter((it) => it.step !== undefined).length, "step")}
        </label>
      </aside>
      <section class="pane">
        <div class="bar">
          <div class="group">
            <button aria-label="Previous change" title="Previous change (k)" onClick={go(-1)}>
              ↑
            </button>
            <button aria-label="Next change" title="Next change (j)" onClick={go(1)}>
              ↓
            </button>
          </div>
          <h2 class="pass-name clip">{row.pass}</h2>
          <span class="muted clip grow">
            {row.step !== undefined && `step ${row.step}`}
            {row.on && ` on ${row.on}`}
            {typeof row.self_ns === "number" &&
              ` · ${lowerBound(formatDuration(row.self_ns), row.at_least)}`}
            {typeof row.alloc_bytes === "number" &&
              ` · ${lowerBound(formatBytes(row.alloc_bytes), row.at_least)} allocated`}
          </span>
        </div>
        <div class="bar slim wraps">
          <Choice
            label="Layout"
            param="mode"
            value={mode}
            options={{ split: "Split", unified: "Unified", graph: "Graph" }}
          />
          <div class="group">
            <button
              aria-pressed={params.context !== undefined}
              title="Show unchanged lines (c)"
              onClick={toggle("context", "all")}
            >
              All lines
            </button>
            <button
              aria-pressed={params.debug !== undefined}
              title="Show debug information (d)"
              onClick={toggle("debug", "show")}
            >
              Debug info
            </button>
            <button
              aria-pressed={showsBlame}
              title="Show source and history (b)"
              onClick={toggleBlame}
            >
              Source
            </button>
          </div>
          <span class="grow" />
          <SearchBox label="Find in the IR" onEnter={findNext} />
        </div>
        <StepNotes
          pipeline={pipeline}
          row={row}
          state={row.version === undefined ? undefined : stateOf(row, onlyDebugInfo)}
          decisions={decisions}
        />
        <div class="pane" aria-busy={stale} data-version={stale ? undefined : row.version}>
          {body}
        </div>
      </section>
      {showsBlame && (
        <aside class="pane blame-pane" aria-label="Blame">
          {blame ? (
            <BlamePanel
              blame={blame}
              steps={steps}
              version={row.version ?? 0}
              selection={selection}
              decisions={decisions}
            />
          ) : (
            <Pending error={history.error} />
          )}
        </aside>
      )}
    </div>
  );
}
