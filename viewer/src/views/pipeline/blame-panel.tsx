import type { JSX } from "preact";
import { useAnswer, type Result } from "../../data/client";
import type { Decision } from "../../data/decision-types";
import type { LineEvent, Origins, PipelineStep, Why } from "../../data/pipeline-types";
import type { Blame, SourcePlace } from "../../model/blame";
import { baseName, plural, sentence } from "../../model/format";
import { addressOf, makerOf } from "../../model/steps";
import { linkWith, numberIn, update, useRoute } from "../../route";
import { DecisionTag } from "../../widgets/decision";
import { SourceFile } from "../../widgets/source-view";
import { Empty, Pending } from "../../widgets/states";
import { EventRow } from "./event-row";
import { parseLine, type Selection } from "./selection";
import { WhyList } from "./why-list";

interface Props {
  unit: string;
  blame: Blame;
  steps: PipelineStep[];
  /** The one that is shown. */
  row?: PipelineStep;
  selection: Selection;
  decisions: Decision[];
  isSaved: boolean;
}

const listedInstructions = 300;

function momentOf({ steps, row }: Props): number {
  return makerOf(steps, row?.version)?.moment ?? 0;
}

/** A step may have made several versions, of which only its last has a row. */
function rowAt(steps: PipelineStep[], moment: number): PipelineStep | undefined {
  return steps.find((row) => (row.moment ?? -1) >= moment);
}

function describe(event: LineEvent, steps: PipelineStep[]) {
  const row = rowAt(steps, event.moment);
  return { ...event, pass: row?.pass, step: row?.step, href: row && linkWith(addressOf(row)) };
}

/** The route's instruction, as the server names it. */
function useLine(unit: string): { unit: string; line: string } | null {
  const address = useRoute().params.line;
  const { version, index } = parseLine(address);
  return address === undefined ? null : { unit, line: `${version}.${index}` };
}

function WhyState({ why, isSaved }: { why: Result<Why>; isSaved: boolean }): JSX.Element {
  if (!isSaved || why.error === undefined) return <Pending {...why} />;
  return (
    <p class="aside muted">
      A saved page has this only for the last version of a function that was named with --unit, and
      has at most 2,000 instructions.
    </p>
  );
}

function InstructionHistory(
  props: Props & { life: number; places: SourcePlace[]; why: Result<Why> },
): JSX.Element {
  const { unit, blame, steps, row, selection, isSaved, life, places, why } = props;
  const events = blame.eventsOf(life);
  const current = blame.eventAt(life, momentOf(props));
  const line = useLine(unit);
  // They take a replay each, so they are asked for anew for each instruction.
  const wantsOrigins = useRoute().params.origins === line?.line;
  const answer = useAnswer("origins", wantsOrigins ? line : null);
  const origins: Result<Origins> = answer.stale ? {} : answer;
  return (
    <>
      <div class="bar slim">
        <h2 class="grow">History</h2>
        {!isSaved && (
          <button
            aria-pressed={wantsOrigins}
            title="Replay the compile, and name the compiler's code behind each step"
            onClick={() => update({ origins: wantsOrigins ? null : line?.line })}
          >
            Origins
          </button>
        )}
      </div>
      <div class="scrolls instruction">
        {wantsOrigins && !origins.data && <Pending {...origins} />}
        {origins.data?.notes.map((note) => (
          <p class="aside muted">{sentence(note)}</p>
        ))}
        <p class="aside places">
          {places.map(({ file, line }, depth) => (
            <a
              href={linkWith({ file, at: line, line: null })}
              title={`${depth ? "Inlined through " : ""}${file}:${line}`}
            >
              {`${depth ? "← " : ""}${baseName(file)}:${line}`}
            </a>
          ))}
        </p>
        {!selection.selected && (
          <p class="aside muted">
            {current ? "It is gone by this step." : "It does not exist yet at this step."}
            {selection.isRelated && " Instructions from its source line are marked."}
          </p>
        )}
        <section aria-label="History">
          {events.map((event, index) => (
            <EventRow
              {...describe(event, steps)}
              isCurrent={event === current}
              origin={origins.data?.history[index]}
            />
          ))}
        </section>
        {events[0]?.by_text && row?.level !== "asm" && (
          <p class="aside muted">
            This line has no identity in the compiler, and was followed by its text.
          </p>
        )}
        <section aria-label="Why">
          <div class="bar slim">
            <h2>Why it is here</h2>
          </div>
          {why.data ? (
            <WhyList why={why.data} unit={unit} steps={steps} origins={origins.data?.why} />
          ) : (
            <WhyState why={why} isSaved={isSaved} />
          )}
        </section>
      </div>
    </>
  );
}

function SourceLineFacts(props: Props & { place: SourcePlace }): JSX.Element {
  const { blame, steps, selection, decisions, place } = props;
  const moment = momentOf(props);
  const lives = [...blame.livesFrom(place.file, place.line)];
  const here = lives.filter((life) => selection.living.has(life));
  const gone = lives.filter((life) => blame.eventAt(life, moment)?.event === "removed");
  const own = decisions.filter(({ file, line }) => file === place.file && line === place.line);
  const listOf = (title: string, some: number[]) => (
    <>
      {some.length > 0 && <p class="aside muted">{title}</p>}
      {some.slice(0, listedInstructions).map((life) => {
        const event = blame.eventAt(life, moment);
        // Finding a line's address takes a scan of its version, so it waits for the click.
        const select = (click: Event) => {
          const born = rowAt(steps, blame.eventsOf(life)[0]?.moment ?? 0);
          const index = blame.livesAt(born?.moment ?? 0).indexOf(life);
          const row = event?.event === "removed" ? rowAt(steps, event.moment) : undefined;
          if (index < 0) return;
          click.preventDefault();
          const line = `${born?.version}.${index}.0`;
          update({ line, file: null, at: null, ...(row && addressOf(row)) });
        };
        return event && <EventRow {...describe(event, steps)} onClick={select} />;
      })}
    </>
  );
  return (
    <>
      <div class="bar slim">
        <h2 class="clip" title={place.file}>{`${baseName(place.file)}:${place.line}`}</h2>
      </div>
      <div class="scrolls">
        {own.slice(0, listedInstructions).map((decision) => (
          <a class="event" href={linkWith({ step: decision.step, version: null })}>
            <span class="event-head">
              <DecisionTag decision={decision} />
              <b class="clip grow">{decision.pass}</b>
              <span class="muted">step {decision.step}</span>
            </span>
            {decision.message}
          </a>
        ))}
        {listOf(
          `${plural(here.length, "instruction")} after this step, with the last thing that happened to each`,
          here,
        )}
        {listOf(`${plural(gone.length, "instruction")} removed by now`, gone)}
        {own.length + here.length + gone.length === 0 && (
          <Empty title="Nothing comes from this line">At this step, at least.</Empty>
        )}
      </div>
    </>
  );
}

/** Assembly has no locations, and IREE's LLVM IR only one of a file that does not exist. */
function placesOfAncestors({ unit, blame, steps }: Props, why?: Why): SourcePlace[][] {
  return (why?.rows ?? []).map(({ address }) => {
    const moment = address?.unit === unit ? makerOf(steps, address.version)?.moment : undefined;
    const life = blame.lifeAt(moment ?? -1, parseLine(address?.line).index);
    return life === undefined ? [] : blame.placesAt(life, moment ?? 0);
  });
}

export function BlamePanel(props: Props): JSX.Element {
  const { unit, blame, selection, decisions } = props;
  const { file, at } = useRoute().params;
  const answer = useAnswer("why", useLine(unit));
  const why: Result<Why> = answer.stale ? {} : answer;
  const clicked =
    file !== undefined && at !== undefined
      ? { file, line: numberIn(at) ?? 0, column: 0 }
      : undefined;
  const own = selection.life === undefined ? [] : blame.placesAt(selection.life, momentOf(props));
  const located = [own, ...placesOfAncestors(props, why.data)].filter((it) => it.length > 0);
  // The source of an inlined library is often not at hand, and that of its caller is.
  const isAtHand = (place: SourcePlace) => blame.isOnDisk(place.file);
  const places = located.find((it) => it.some(isAtHand)) ?? located[0] ?? [];
  const marked = clicked ?? places.find(isAtHand) ?? places[0];
  const shown = marked ?? blame.firstPlace();

  const noteAt = (path: string) => (line: number) => {
    const count = [...blame.livesFrom(path, line)].filter((life) =>
      selection.living.has(life),
    ).length;
    const decided = decisions.some((decision) => decision.line === line && decision.file === path);
    return (
      <span title={plural(count, "instruction") + (decided ? ", and decisions" : "")}>
        {decided && <span class="warn">◆</span>}
        {count || ""}
      </span>
    );
  };
  let facts = (
    <Empty title="Pick a line">
      Click an instruction for its history and why it is there, or a source line for its
      instructions and decisions.
    </Empty>
  );
  if (clicked) facts = <SourceLineFacts {...props} place={clicked} />;
  else if (selection.life !== undefined)
    facts = <InstructionHistory {...props} life={selection.life} places={places} why={why} />;
  return (
    <>
      <div class="pane line-facts">{facts}</div>
      {shown ? (
        <div class="pane">
          <div class="bar slim">
            <h2>Source</h2>
            <span class="muted clip" title={shown.file}>
              {baseName(shown.file)}
            </span>
          </div>
          <SourceFile
            path={shown.file}
            line={marked?.line}
            near={shown.line}
            note={noteAt(shown.file)}
            onSelect={(line, how) => update({ file: shown.file, at: line, line: null }, how)}
          />
        </div>
      ) : (
        <p class="notice">
          This IR has no source locations. LLVM's come with -g or -gline-tables-only, and MLIR's
          with --mlir-print-debuginfo.
        </p>
      )}
    </>
  );
}
