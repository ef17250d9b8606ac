import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useAnswer } from "../../data/client";
import type { Decision } from "../../data/decision-types";
import type { Pipeline, PipelineStep } from "../../data/pipeline-types";
import type { Session } from "../../data/types";
import { Blame } from "../../model/blame";
import type { LineRef } from "../../model/diff-rows";
import { findLines } from "../../model/find";
import { formatBytes, formatCount, formatDuration, lowerBound, sentence } from "../../model/format";
import { addressOf, isListed, isNotable, rowBeside, selectedRow } from "../../model/steps";
import { linkTo, linkWith, numberIn, update, useRoute } from "../../route";
import { Choice } from "../../widgets/choice";
import { DiffView } from "../../widgets/diff-view";
import { useKeys } from "../../widgets/keys";
import { SearchBox } from "../../widgets/search-box";
import { Empty, Pending } from "../../widgets/states";
import { useViewport } from "../../widgets/viewport";
import { BlamePanel } from "./blame-panel";
import { GraphView } from "./graph-view";
import { addressOfLine, useSelection } from "./selection";
import { StepNotes } from "./step-notes";
import { StepPane } from "./step-pane";
import { useStepText } from "./step-text";

const noDecisions: Decision[] = [];
/** In pixels. A narrower diff is unified, unless it is asked to be split. */
const leastSplitWidth = 700;

function factsOf({ step, on, self_ns, alloc_bytes, at_least }: PipelineStep): string {
  return [
    step !== undefined && `step ${step}${on ? ` on ${on}` : ""}`,
    typeof self_ns === "number" && lowerBound(formatDuration(self_ns), at_least),
    typeof alloc_bytes === "number" &&
      `${lowerBound(formatBytes(alloc_bytes), at_least)} allocated`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function NoSuchStep({ step, name }: { step?: number; name: string }): JSX.Element {
  const own = <a href={linkWith({ step: null, version: null })}>this unit's first change</a>;
  if (step === undefined) return <Empty title="This unit has no such version">Go to {own}.</Empty>;
  return (
    <Empty title={`Step ${step} did not run on ${name}, or change it`}>
      Open <a href={linkTo("pipeline", { step })}>that step</a>, or {own}.
    </Empty>
  );
}

interface Props {
  pipeline: Pipeline;
  session: Session;
}

export function UnitPipeline({ pipeline, session }: Props): JSX.Element {
  const { params } = useRoute();
  const { key: unit, steps } = pipeline;
  const index = selectedRow(steps, numberIn(params.step), params.version);
  const row = steps[index];
  const { ref, width } = useViewport();
  const mode = params.mode ?? (width >= leastSplitWidth ? "split" : "unified");
  const showsBlame = (params.line ?? params.at ?? params.source) !== undefined;

  const replays = pipeline.awaits_replay && !session.saved;
  const replay = useAnswer("replay", replays ? { process: pipeline.process } : null);
  const { diff, text, isPlain, error, stale } = useStepText(pipeline, index, "debug" in params);
  const decisions = useAnswer("unit_decisions", { unit }).data?.rows ?? noDecisions;
  const history = useAnswer("history", showsBlame ? { unit } : null);
  const blame = useMemo(() => history.data && new Blame(history.data), [history.data]);
  const selection = useSelection(diff, blame, steps);

  const matches = useMemo(() => {
    const found = text ? findLines(text, params.find ?? "") : [];
    return mode === "graph" ? found.filter(({ side }) => side === "after") : found;
  }, [text, params.find, mode]);
  const match = (numberIn(params.row) ?? 0) % (matches.length || 1);
  const findNext = (backward: boolean) =>
    update(
      { row: (match + (backward ? matches.length - 1 : 1)) % (matches.length || 1) },
      "replace",
    );
  const search = params.find ? { text: params.find, found: matches[match] } : undefined;

  const go =
    (direction: number, accepts = isNotable) =>
    (event: Event) => {
      const next = rowBeside(steps, index, direction, accepts);
      const isHeld = event instanceof KeyboardEvent && event.repeat;
      if (next) update({ ...addressOf(next), row: null }, isHeld ? "replace" : "push");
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
    const version = diff?.[twin ? "after" : side];
    if (version)
      update({ line: addressOfLine(version, twin?.after ?? line), file: null, at: null }, how);
  };
  useKeys({
    j: go(1),
    k: go(-1),
    J: go(1, isListed),
    K: go(-1, isListed),
    u: () => update({ mode: mode === "unified" ? "split" : "unified" }),
    g: () => update({ mode: mode === "graph" ? null : "graph" }),
    c: toggle("context", "all"),
    d: toggle("debug", "show"),
    b: toggleBlame,
    Escape: () => update({ source: null, line: null, file: null, at: null, find: null, row: null }),
  });

  let body = <Pending error={error} />;
  if (!row) {
    body = <NoSuchStep step={numberIn(params.step)} name={pipeline.name} />;
  } else if (replays) {
    body = <Pending {...replay} />;
  } else if (row.version === undefined) {
    body = <Empty title="No IR to show">{row.note && sentence(row.note)}</Empty>;
  } else if (text && diff && mode === "graph") {
    const marked = row.has_diff ?? !isPlain;
    body = <GraphView {...{ text, diff, marked, selection, search }} onSelect={select} />;
  } else if (text) {
    body = (
      <DiffView
        text={text}
        layout={isPlain || mode === "unified" ? "unified" : "split"}
        fold={!params.context}
        search={search}
        onSelect={select}
        {...selection}
      />
    );
  }

  return (
    <div class={showsBlame ? "pipeline with-blame" : "pipeline"}>
      <StepPane pipeline={pipeline} index={index} />
      <section class="pane" ref={ref}>
        {pipeline.damage && <p class="notice">{pipeline.damage}</p>}
        <div class="bar step-head">
          <div class="group">
            <button aria-label="Previous change" title="Previous change (k)" onClick={go(-1)}>
              ↑
            </button>
            <button aria-label="Next change" title="Next change (j)" onClick={go(1)}>
              ↓
            </button>
          </div>
          <h2 class="pass-name clip" title={row?.pass}>
            {row?.pass}
          </h2>
          <span class="muted clip step-facts" title={row && factsOf(row)}>
            {row && factsOf(row)}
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
              aria-pressed={"context" in params}
              title="Show unchanged lines (c)"
              onClick={toggle("context", "all")}
            >
              All lines
            </button>
            <button
              aria-pressed={"debug" in params}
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
          <span class="find">
            {search && (
              <span class="muted" role="status">
                {matches.length === 0
                  ? "no match"
                  : `${formatCount(match + 1)} of ${formatCount(matches.length)}`}
              </span>
            )}
            <SearchBox label="Find in the IR" onEnter={findNext} />
          </span>
        </div>
        {row && (
          <StepNotes
            unit={unit}
            row={row}
            notes={row.version === undefined ? [] : [row.note, stale ? undefined : diff?.note]}
            decisions={decisions}
          />
        )}
        <div class="pane" aria-busy={stale} data-version={stale ? undefined : row?.version}>
          {body}
        </div>
      </section>
      {showsBlame && (
        <aside class="blame-pane" aria-label="Blame">
          {blame ? (
            <BlamePanel
              {...{ unit, blame, steps, selection, decisions }}
              row={row}
              isSaved={session.saved}
            />
          ) : (
            <Pending error={history.error} />
          )}
        </aside>
      )}
    </div>
  );
}
