import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useAnswer, type Result } from "../../data/client";
import type { ProcessRow, Timeline } from "../../data/timeline-types";
import { formatCount } from "../../model/format";
import { processOfStep } from "../../model/process-tracks";
import {
  matchingSteps,
  moveAmong,
  placeAmong,
  summarise,
  type Matches,
  type Move,
} from "../../model/step-search";
import { update, useRoute } from "../../route";
import { focusMain, useKeys } from "../../widgets/keys";
import { SearchBox } from "../../widgets/search-box";
import { openParam } from "./processes";

export interface Search extends Matches {
  /** `rows` covers every process. */
  complete: boolean;
  error?: string;
}

/** The page searches the processes that it has loaded, and a server searches the others. */
export function useSearch(
  query: string,
  processes: ProcessRow[],
  timelines: ReadonlyMap<number, Result<Timeline>>,
  hasServer: boolean,
): Search | undefined {
  const lacksSome = processes.some((row) => !timelines.has(row.process));
  const remote = useAnswer("matches", query && lacksSome && hasServer ? { find: query } : null);
  const { data, error } = remote.stale ? ({} as typeof remote) : remote;
  return useMemo(() => {
    if (!query) return undefined;
    const steps = new Map<number, number[]>();
    const others = new Map(data?.rows.map((row) => [row.process, [row]]));
    const rows = processes.flatMap((process) => {
      const timeline = timelines.get(process.process)?.data;
      if (!timeline) return others.get(process.process) ?? [];
      const found = matchingSteps(process, timeline, query);
      steps.set(process.process, found);
      return summarise(process, timeline, found);
    });
    return { rows, steps, complete: !lacksSome || data !== undefined, error };
  }, [query, processes, timelines, lacksSome, data, error]);
}

/** The selected step, or the place just before the steps of the selected process. */
function selectedPlace(processes: ProcessRow[], bar = ""): number {
  const [name, number] = bar.split("-");
  if (name === "step") return Number(number);
  const process = processes.find((row) => String(row.process) === number);
  return process ? process.first_step - 0.5 : 0;
}

function describeCount(search: Search, place: number | undefined): string {
  if (!search.complete) return search.error ?? "Searching…";
  const count = search.rows.reduce((sum, row) => sum + row.count, 0);
  const matches = `${formatCount(count)} ${count === 1 ? "match" : "matches"}`;
  return place === undefined ? matches : `${formatCount(place)} of ${matches}`;
}

interface Props {
  search: Search | undefined;
  processes: ProcessRow[];
  open: number[];
}

export function SearchControls({ search, processes, open }: Props): JSX.Element {
  const from = selectedPlace(processes, useRoute().params.bar);
  const isTimed = processes[0]?.clock === null;
  /** A move that waits for the search, and the process that the last move had to open. */
  const state = useRef<{ waiting?: Move; opened?: number }>({}).current;

  const go = (move: Move) => {
    state.waiting = search && !search.complete ? move : undefined;
    const step = search?.complete ? moveAmong(search, move, from) : undefined;
    const process = step === undefined ? undefined : processOfStep(processes, step)?.process;
    if (process === undefined) return;
    const kept = open.filter((other) => other !== state.opened);
    state.opened = kept.includes(process) ? undefined : process;
    const nowOpen = openParam([...new Set([...kept, process])]);
    update({ bar: `step-${step}`, open: nowOpen, fit: 1 }, "replace");
  };
  useLayoutEffect(() => {
    if (state.waiting) go(state.waiting);
  });

  const byKey = (move: Move) => () => {
    focusMain();
    go(move);
  };
  useKeys({ n: byKey("next"), p: byKey("previous"), m: isTimed ? byKey("slowest") : undefined });
  const button = (move: Move, title: string, key: string) => (
    <button
      disabled={!search || (search.complete && search.rows.length === 0)}
      title={`${title} match (${key})`}
      onClick={() => go(move)}
    >
      {title}
    </button>
  );
  return (
    <>
      <SearchBox
        label="Find a pass, function or header"
        onEnter={(backward) => go(backward ? "previous" : "next")}
      />
      <div class="group" role="group" aria-label="Matches">
        {button("previous", "Previous", "p")}
        {button("next", "Next", "n")}
        {isTimed && button("slowest", "Slowest", "m")}
      </div>
      {search && (
        <span class="match-count" aria-live="polite">
          {describeCount(search, placeAmong(search, from))}
        </span>
      )}
    </>
  );
}
