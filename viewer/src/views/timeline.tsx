import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { ask, useAnswer } from "../data/client";
import type { ProcessRow } from "../data/timeline-types";
import { baseName, formatDuration, plural } from "../model/format";
import { processTracks } from "../model/process-tracks";
import type { Lane, Track } from "../model/tracks";
import { linkTo, linkWith, update, useRoute } from "../route";
import { FlameChart } from "../widgets/flame-chart";
import { SearchBox } from "../widgets/search-box";
import { Empty, Pending } from "../widgets/states";

/** Up to this many processes start open. */
const fewProcesses = 4;

function headingOf(process: ProcessRow, open: number[]): Lane {
  const isOpen = open.includes(process.process);
  const toggled = isOpen
    ? open.filter((other) => other !== process.process)
    : [...open, process.process];
  const tone = process.state === "stopped" ? "bad" : "muted";
  return {
    kind: "lane",
    label: baseName(process.file) || process.tool,
    open: isOpen,
    starts: [process.start],
    ends: [process.start + process.duration],
    items: [0],
    info: () => ({
      name: process.tool,
      detail: process.file,
      tone,
      link: () => linkWith({ open: toggled.join("-") || "none" }),
    }),
    facts: () => [
      process.clock ? "not timed" : formatDuration(process.duration),
      plural(process.steps, "step"),
      process.state,
    ],
  };
}

function Chart({ processes }: { processes: ProcessRow[] }): JSX.Element {
  const { params } = useRoute();
  const [loaded, setLoaded] = useState<ReadonlyMap<number, Track[]>>(new Map());
  const [error, setError] = useState<string>();
  const open = useMemo(() => {
    if (params.open !== undefined) return params.open.match(/\d+/g)?.map(Number) ?? [];
    return processes.length <= fewProcesses ? processes.map((row) => row.process) : [];
  }, [params.open, processes]);

  const missing = processes.find((row) => open.includes(row.process) && !loaded.has(row.process));
  useEffect(() => {
    if (!missing) return;
    void ask("timeline", { process: missing.process }).then((result) => {
      const tracks = result.data ? processTracks(missing, result.data, missing.start) : [];
      setError(result.error);
      setLoaded((old) => new Map(old).set(missing.process, tracks));
    });
  }, [missing]);

  const tracks = useMemo(
    () =>
      processes.flatMap((row) => [
        headingOf(row, open),
        ...((open.includes(row.process) && loaded.get(row.process)) || []),
      ]),
    [processes, open, loaded],
  );
  const from = processes[0]?.start ?? 0;
  const to = processes.reduce((last, row) => Math.max(last, row.start + row.duration), from + 1);
  return (
    <>
      <div class="bar" aria-busy={missing !== undefined}>
        <SearchBox label="Highlight a pass, function or file" />
        <span class="muted grow">
          {plural(processes.length, "process")} over {formatDuration(to - from)}. Click a process to
          open it, and a step to see its diff.
        </span>
        <button disabled={params.to === undefined} onClick={() => update({ from: null, to: null })}>
          Zoom out
        </button>
      </div>
      {error && <p class="notice failure">{error}</p>}
      <FlameChart
        label="Timeline"
        tracks={tracks}
        whole={{ from, to }}
        formatTime={formatDuration}
      />
    </>
  );
}

export function TimelineView(): JSX.Element {
  const { data, error } = useAnswer("processes");
  const compiles = useMemo(() => data?.rows.filter((row) => !row.is_gpu), [data]);
  if (!data || !compiles) return <Pending error={error} />;
  if (compiles.length > 0) return <Chart processes={compiles} />;
  if (data.rows.length === 0)
    return <Empty title="No compiler was recorded" command="passtrace doctor" />;
  return (
    <Empty title="This recording has no compiles">
      Its waves are in the <a href={linkTo("gpu", { tab: "waves" })}>GPU view</a>.
    </Empty>
  );
}
