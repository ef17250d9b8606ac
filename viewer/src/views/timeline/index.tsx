import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useAnswer } from "../../data/client";
import type { ProcessRow, Timeline } from "../../data/timeline-types";
import type { Session } from "../../data/types";
import { formatCount, formatDuration, plural } from "../../model/format";
import { formatLength, processTracks } from "../../model/process-tracks";
import { withFound, type Track } from "../../model/tracks";
import { linkTo, navigate, update, useRoute } from "../../route";
import { FlameChart } from "../../widgets/flame-chart";
import { Empty, Pending } from "../../widgets/states";
import { headingOf, openAtFirst, useTimelines } from "./processes";
import { SearchControls, useSearch, type Search } from "./search";

const builtTracks = new WeakMap<Timeline, Track[]>();

function tracksOf(process: ProcessRow, timeline: Timeline | undefined): Track[] {
  if (!timeline) return [];
  const tracks = builtTracks.get(timeline) ?? processTracks(process, timeline, process.start);
  builtTracks.set(timeline, tracks);
  return tracks;
}

function markMatches(tracks: Track[], process: number, search: Search | undefined): Track[] {
  if (!search) return tracks;
  const steps = new Set(search.steps.get(process));
  const mayMatch = !search.complete || search.rows.some((row) => row.process === process);
  return tracks.map((track) =>
    track.kind === "curve"
      ? track
      : withFound(track, (item) =>
          track.itemName === "process" ? mayMatch : track.itemName === "step" && steps.has(item),
        ),
  );
}

function formatStep(step: number): string {
  return `step ${formatCount(step)}`;
}

interface ChartProps {
  /** All have the same clock. */
  processes: ProcessRow[];
  leftOut: number[];
  saved: boolean;
  children: JSX.Element;
}

function Chart({ processes, leftOut, saved, children }: ChartProps): JSX.Element {
  const { params } = useRoute();
  const query = params.find?.trim() ?? "";
  const held = useMemo(
    () => processes.filter((row) => !leftOut.includes(row.process)),
    [processes, leftOut],
  );
  const open = useMemo(() => {
    const asked = params.open?.split("-");
    const all = processes.map((row) => row.process);
    return asked ? all.filter((process) => asked.includes(String(process))) : openAtFirst(held);
  }, [params.open, processes, held]);
  const searched = saved && query ? held.map((row) => row.process) : [];
  const { timelines, loading } = useTimelines([...open, ...searched]);
  const search = useSearch(query, held, timelines, !saved);
  const error = open.map((process) => timelines.get(process)?.error).find(Boolean);

  const tracks = useMemo(
    () =>
      processes.flatMap((row) => {
        const timeline = open.includes(row.process) ? timelines.get(row.process)?.data : undefined;
        return markMatches([headingOf(row, open), ...tracksOf(row, timeline)], row.process, search);
      }),
    [processes, open, timelines, search],
  );
  const names = useMemo(
    () => open.flatMap((process) => timelines.get(process)?.data?.units ?? []),
    [open, timelines],
  );
  const clock = processes[0]?.clock ?? null;
  const from = processes[0]?.start ?? 0;
  const to = processes.reduce((last, row) => Math.max(last, row.start + row.duration), from + 1);
  const steps = processes.reduce((sum, row) => sum + row.steps, 0);
  const damage = processes.find((row) => row.damage)?.damage;
  const troubled = processes.filter((row) => row.problem && row.problem.label !== "Running").length;
  return (
    <>
      <div class="bar wraps" aria-busy={loading}>
        <SearchControls search={search} processes={processes} open={open} />
        <span class="muted grow timeline-summary">
          {plural(processes.length, "process")}
          {clock === null
            ? ` over ${formatDuration(to - from)}`
            : `, ${formatLength(steps, clock)}, not timed`}
          {troubled > 0 && <b class="bad"> · {formatCount(troubled)} failed or unfinished</b>}
          {held.length < processes.length && ` · this page has the steps of ${held.length}`}
        </span>
        {children}
        <button disabled={params.to === undefined} onClick={() => update({ from: null, to: null })}>
          Zoom out
        </button>
      </div>
      {damage && <p class="notice">{damage}</p>}
      {error && <p class="notice failure">{error}</p>}
      <FlameChart
        label="Timeline"
        tracks={tracks}
        whole={{ from, to }}
        formatTime={clock === null ? formatDuration : formatStep}
        loading={loading}
        names={names}
        firstInView={`process-${open[0] ?? ""}`}
      />
    </>
  );
}

export function TimelineView({ session }: { session: Session }): JSX.Element {
  const { params } = useRoute();
  const { data, error } = useAnswer("processes");
  // One axis cannot count both time and steps.
  const [timed, untimed] = useMemo(() => {
    const compiles = data?.rows.filter((row) => !row.is_gpu) ?? [];
    return [compiles.filter((row) => !row.clock), compiles.filter((row) => row.clock)];
  }, [data]);
  if (!data) return <Pending error={error} />;
  if (data.rows.length === 0)
    return <Empty title="No compiler was recorded" command="passtrace doctor" />;
  const waves = <a href={linkTo("gpu", { tab: "waves" })}>GPU view</a>;
  const countsSteps = untimed.length > 0 && (params.axis === "steps" || timed.length === 0);
  const processes = countsSteps ? untimed : timed;
  if (processes.length === 0)
    return <Empty title="This recording has no compiles">Its waves are in the {waves}.</Empty>;
  const axisButton = (axis: "steps" | null, title: string) => (
    <button
      aria-pressed={countsSteps === (axis === "steps")}
      onClick={() => navigate(linkTo("timeline", { axis, find: params.find }))}
    >
      {title}
    </button>
  );
  return (
    <Chart key={countsSteps} processes={processes} leftOut={data.left_out} saved={session.saved}>
      <>
        {data.rows.some((row) => row.is_gpu) && <span class="muted">Waves are in the {waves}</span>}
        {timed.length > 0 && untimed.length > 0 && (
          <div class="group" role="group" aria-label="Axis">
            {axisButton(null, `Timed (${formatCount(timed.length)})`)}
            {axisButton("steps", `Not timed (${formatCount(untimed.length)})`)}
          </div>
        )}
      </>
    </Chart>
  );
}
