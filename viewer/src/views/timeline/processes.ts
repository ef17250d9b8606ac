import { useEffect, useState } from "preact/hooks";
import { ask, useGeneration, type Result } from "../../data/client";
import type { ProcessRow, Timeline } from "../../data/timeline-types";
import { plural } from "../../model/format";
import { formatLength } from "../../model/process-tracks";
import type { Lane } from "../../model/tracks";
import { linkWith } from "../../route";

/** Up to this many processes all start open. */
const fewProcesses = 4;

/** Of more than a few, the first that went wrong and the longest. */
export function openAtFirst(processes: ProcessRow[]): number[] {
  if (processes.length <= fewProcesses) return processes.map((row) => row.process);
  const longest = processes.reduce((a, b) => (b.duration > a.duration ? b : a));
  return [...new Set([(processes.find((row) => row.problem) ?? longest).process, longest.process])];
}

export function openParam(open: number[]): string {
  return open.join("-") || "none";
}

export function headingOf(process: ProcessRow, open: number[]): Lane {
  const { problem, clock } = process;
  const isOpen = open.includes(process.process);
  const toggled = isOpen
    ? open.filter((other) => other !== process.process)
    : [...open, process.process];
  const length = clock === null ? formatLength(process.duration, clock) : "not timed";
  return {
    kind: "lane",
    label: process.label,
    open: isOpen,
    starts: [process.start],
    ends: [process.start + process.duration],
    items: [process.process],
    itemName: "process",
    info: () => ({
      name: problem ? `${problem.label}:` : process.tool,
      detail: problem?.text ?? process.file,
      tone: problem ? (problem.label === "Running" ? "running" : "bad") : undefined,
      link: () => linkWith({ open: openParam(toggled) }),
    }),
    facts: () => [
      problem && problem.label !== "Failed" && clock === null ? `at least ${length}` : length,
      plural(process.steps, "step"),
    ],
  };
}

/** Loads those that are wanted, one at a time, and keeps them. */
export function useTimelines(wanted: number[]): {
  timelines: ReadonlyMap<number, Result<Timeline>>;
  loading: boolean;
} {
  const [timelines, setTimelines] = useState(
    new Map<number, Result<Timeline> & { generation: number }>(),
  );
  const generation = useGeneration();
  const missing = wanted.find((process) => timelines.get(process)?.generation !== generation);
  useEffect(() => {
    if (missing === undefined) return;
    void ask("timeline", { process: missing }).then((result) =>
      setTimelines((old) => new Map(old).set(missing, { ...result, generation })),
    );
  }, [missing, generation]);
  return { timelines, loading: missing !== undefined };
}
