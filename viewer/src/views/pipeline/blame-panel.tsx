import type { JSX } from "preact";
import type { Decision } from "../../data/decision-types";
import type { LineEvent, PipelineStep } from "../../data/pipeline-types";
import type { Blame, SourcePlace } from "../../model/blame";
import { baseName, plural } from "../../model/format";
import { addressOf } from "../../model/steps";
import { linkWith, numberIn, update, useRoute } from "../../route";
import { Code } from "../../widgets/code";
import { SourceFile } from "../../widgets/source-view";
import { Empty } from "../../widgets/states";
import { KindTag } from "../decisions";
import type { Selection } from "./selection";

interface Props {
  blame: Blame;
  steps: PipelineStep[];
  /** The version that is shown. */
  version: number;
  selection: Selection;
  decisions: Decision[];
}

const tones = { added: "good", changed: "warn", moved: "", removed: "bad" };
const listedInstructions = 300;

function linkToPlace({ file, line }: SourcePlace): string {
  return linkWith({ file, at: line, line: null });
}

interface EventProps {
  event: LineEvent;
  steps: PipelineStep[];
  isCurrent?: boolean;
  onClick?: (click: Event) => void;
}

function EventRow({ event, steps, isCurrent, onClick }: EventProps): JSX.Element {
  const row = steps.find((step) => step.made_it && (step.version ?? 0) >= event.version);
  return (
    <a
      class="event"
      href={row && linkWith(addressOf(row))}
      onClick={onClick}
      aria-current={isCurrent ? "step" : undefined}
    >
      <span class="event-head">
        <span class={`tag ${tones[event.event]}`}>{event.event}</span>
        <b class="clip grow">{row?.pass}</b>
        <span class="muted">{row?.step !== undefined && `step ${row.step}`}</span>
      </span>
      <span class="mono">
        <Code text={event.text} />
      </span>
    </a>
  );
}

function InstructionHistory({
  blame,
  steps,
  version,
  selection,
  life,
}: Props & { life: number }): JSX.Element {
  const events = blame.eventsOf(life);
  const current = blame.eventAt(life, version);
  const places = blame.placesAt(life, version);
  return (
    <>
      <div class="bar slim">
        <h2 class="grow">History</h2>
        {places.map((place, depth) => (
          <a
            class="clip"
            href={linkToPlace(place)}
            title={depth ? "Inlined through this call" : place.file}
          >
            {`${depth ? "← " : ""}${baseName(place.file)}:${place.line}`}
          </a>
        ))}
      </div>
      <div class="scrolls">
        {!selection.selected && (
          <p class="aside muted">
            {current ? "It is gone by this step." : "It does not exist yet at this step."}
            {selection.isRelated && " Instructions from its source line are marked."}
          </p>
        )}
        {events.map((event) => (
          <EventRow event={event} steps={steps} isCurrent={event === current} />
        ))}
        {events[0]?.by_text && (
          <p class="aside muted">
            This line has no identity in the compiler, and was followed by its text.
          </p>
        )}
      </div>
    </>
  );
}

function SourceLineFacts({
  blame,
  steps,
  version,
  selection,
  decisions,
  place,
}: Props & { place: SourcePlace }): JSX.Element {
  const lives = [...blame.livesFrom(place.file, place.line)];
  const here = lives.filter((life) => selection.living.has(life));
  const gone = lives.filter((life) => blame.eventAt(life, version)?.event === "removed");
  const own = decisions.filter(({ file, line }) => file === place.file && line === place.line);
  const listOf = (title: string, some: number[]) => (
    <>
      {some.length > 0 && <p class="aside muted">{title}</p>}
      {some.slice(0, listedInstructions).map((life) => {
        const event = blame.eventAt(life, version);
        const born = blame.eventsOf(life)[0]?.version ?? 0;
        // Finding a line's address takes a scan of its version, so it waits for the click.
        const select = (click: Event) => {
          click.preventDefault();
          const row =
            event?.event === "removed"
              ? steps.find((step) => (step.version ?? 0) >= event.version)
              : undefined;
          update({
            line: `${born}.${blame.livesAt(born).indexOf(life)}.0`,
            file: null,
            at: null,
            ...(row && addressOf(row)),
          });
        };
        return event && <EventRow event={event} steps={steps} onClick={select} />;
      })}
    </>
  );
  return (
    <>
      <div class="bar slim">
        <h2>{`${baseName(place.file)}:${place.line}`}</h2>
      </div>
      <div class="scrolls">
        {own.slice(0, listedInstructions).map((decision) => (
          <a class="event" href={linkWith({ step: decision.step, version: null })}>
            <span class="event-head">
              <KindTag kind={decision.kind} />
              <b class="clip grow">{decision.pass}</b>
              <span class="muted">step {decision.step}</span>
            </span>
            {decision.text || decision.name}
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

export function BlamePanel(props: Props): JSX.Element {
  const { blame, version, selection, decisions } = props;
  const { file, at } = useRoute().params;
  const clicked =
    file !== undefined && at !== undefined
      ? { file, line: numberIn(at) ?? 0, column: 0 }
      : undefined;
  const marked =
    clicked ??
    (selection.life === undefined ? undefined : blame.placesAt(selection.life, version)[0]);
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
      Click an instruction for its history, or a source line for its instructions and decisions.
    </Empty>
  );
  if (clicked) facts = <SourceLineFacts {...props} place={clicked} />;
  else if (selection.life !== undefined)
    facts = <InstructionHistory {...props} life={selection.life} />;
  return (
    <>
      <div class="pane">{facts}</div>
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
          This IR has no source locations. Compile with -g or -gline-tables-only to see its source
          here.
        </p>
      )}
    </>
  );
}
