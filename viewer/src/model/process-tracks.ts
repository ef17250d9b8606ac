import type { ProcessRow, Timeline } from "../data/timeline-types";
import { linkTo } from "../route";
import { formatBytes, formatCount, formatDuration, plural } from "./format";
import { lanesByDepth, type SpanInfo, type Track } from "./tracks";

const outcomes: Record<string, string> = { c: "changed the IR", f: "failed", u: "unfinished" };

/** A length on a process's axis. */
export function formatLength(length: number, clock: string | null): string {
  return clock === null ? formatDuration(length) : plural(length, clock.replace(/s$/, ""));
}

/** The process that ran a step. */
export function processOfStep(processes: ProcessRow[], step: number): ProcessRow | undefined {
  return processes.find((it) => it.first_step <= step && step < it.first_step + it.steps);
}

function indexesByThread(threadOfEach: number[], first = 0): number[][] {
  const groups: number[][] = [];
  threadOfEach.forEach((thread, index) => (groups[thread] ??= []).push(first + index));
  return groups;
}

/** The heap, and each thread's phases and steps, with times moved on by `offset`. */
export function processTracks(process: ProcessRow, timeline: Timeline, offset: number): Track[] {
  const { steps, phases } = timeline;
  const format = process.clock === null ? formatDuration : formatCount;
  const measure = (length: number) => formatLength(length, process.clock);

  // Its items are the steps' numbers in the recording.
  const describeSteps = {
    itemName: "step",
    info(id: number): SpanInfo {
      const step = id - process.first_step;
      const pass = timeline.passes[steps.pass[step] ?? 0];
      const outcome = steps.outcome.charAt(step);
      const isRunning = outcome === "u" && process.problem?.label === "Running";
      const usual = pass?.container ? "muted" : undefined;
      return {
        name: pass?.name ?? "",
        detail: process.is_gpu ? undefined : timeline.units[steps.unit[step] ?? 0],
        tone: isRunning ? "running" : "fu".includes(outcome) ? "bad" : usual,
        link: () => (process.is_gpu ? undefined : linkTo("pipeline", { step: id })),
      };
    },
    facts(id: number): string[] {
      const step = id - process.first_step;
      const self = steps.self[step] ?? null;
      const alloc = steps.alloc[step] ?? null;
      const bound = steps.outcome.charAt(step) === "u" ? "at least " : "";
      return [
        `step ${id}`,
        self === null
          ? "not timed"
          : `${bound}${measure(steps.duration[step] ?? 0)} (self ${format(self)})`,
        alloc === null ? "" : `${bound}${formatBytes(alloc)} allocated`,
        outcomes[steps.outcome.charAt(step)] ?? "",
      ].filter(Boolean);
    },
  };
  const stepSpan = (id: number) => {
    const step = id - process.first_step;
    const start = offset + (steps.start[step] ?? 0);
    return { start, end: start + (steps.duration[step] ?? 0), depth: steps.depth[step] ?? 0 };
  };
  const phaseSpan = (index: number) => {
    const { start = 0, end = 0, depth = 0 } = phases[index] ?? {};
    return { start: offset + start, end: offset + end, depth };
  };
  const describePhases = {
    itemName: `phase-${process.process}`,
    info: (index: number) => ({ name: phases[index]?.name ?? "" }),
    facts: (index: number) => [
      phases[index]?.finished ? "phase" : "unfinished phase",
      measure(phaseSpan(index).end - phaseSpan(index).start),
    ],
  };

  const tracks: Track[] = [];
  if (timeline.heap_times.length > 1) {
    const times = timeline.heap_times.map((time) => offset + time);
    const peak = timeline.heap_bytes.reduce((most, bytes) => Math.max(most, bytes));
    tracks.push({
      kind: "curve",
      label: "Heap",
      times,
      values: timeline.heap_bytes,
      peak,
      format: formatBytes,
    });
  }
  const phasesOf = indexesByThread(phases.map((phase) => phase.thread));
  const stepsOf = indexesByThread(steps.thread, process.first_step);
  timeline.threads.forEach((name, thread) => {
    tracks.push(...lanesByDepth("Phases", phasesOf[thread] ?? [], phaseSpan, describePhases));
    tracks.push(...lanesByDepth(name, stepsOf[thread] ?? [], stepSpan, describeSteps));
  });
  return tracks;
}
