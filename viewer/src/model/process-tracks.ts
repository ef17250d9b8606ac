import type { ProcessRow, Timeline } from "../data/timeline-types";
import { linkTo } from "../route";
import { formatBytes, formatCount, formatDuration } from "./format";
import { lanesByDepth, type SpanInfo, type Track } from "./tracks";

const outcomes: Record<string, string> = { c: "changed the IR", f: "failed", u: "unfinished" };

function clockFormat(clock: string | null): (time: number | null) => string {
  return clock === null ? formatDuration : formatCount;
}

/** The process that ran a step. */
export function processOfStep(processes: ProcessRow[], step: number): ProcessRow | undefined {
  return processes.findLast((process) => process.first_step <= step);
}

function indexesByThread(threadOfEach: number[]): number[][] {
  const groups: number[][] = [];
  threadOfEach.forEach((thread, index) => (groups[thread] ??= []).push(index));
  return groups;
}

/** The heap, and each thread's phases and steps, with times moved on by `offset`. */
export function processTracks(process: ProcessRow, timeline: Timeline, offset: number): Track[] {
  const { steps, phases } = timeline;
  const format = clockFormat(process.clock);
  const measure = (time: number) => `${format(time)} ${process.clock ?? ""}`.trim();

  const describeSteps = {
    info(step: number): SpanInfo {
      const pass = timeline.passes[steps.pass[step] ?? 0];
      const opens = steps.opens[step];
      return {
        name: pass?.name ?? "",
        detail: process.is_gpu ? undefined : timeline.units[steps.unit[step] ?? 0],
        tone: "fu".includes(steps.outcome.charAt(step))
          ? "bad"
          : pass?.container
            ? "muted"
            : undefined,
        link: () =>
          opens
            ? linkTo("pipeline", {
                unit: `${process.process}.${opens}`,
                step: process.first_step + step,
              })
            : undefined,
      };
    },
    facts(step: number): string[] {
      const self = steps.self[step] ?? null;
      const alloc = steps.alloc[step] ?? null;
      const bound = steps.outcome.charAt(step) === "u" ? "at least " : "";
      return [
        `step ${process.first_step + step}`,
        self === null
          ? "not timed"
          : `${bound}${measure(steps.duration[step] ?? 0)} (self ${format(self)})`,
        alloc === null ? "" : `${bound}${formatBytes(alloc)} allocated`,
        outcomes[steps.outcome.charAt(step)] ?? "",
      ].filter(Boolean);
    },
  };
  const stepSpan = (step: number) => {
    const start = offset + (steps.start[step] ?? 0);
    return { start, end: start + (steps.duration[step] ?? 0), depth: steps.depth[step] ?? 0 };
  };
  const phaseSpan = (index: number) => {
    const { start = 0, end = 0, depth = 0 } = phases[index] ?? {};
    return { start: offset + start, end: offset + end, depth };
  };
  const describePhases = {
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
  const stepsOf = indexesByThread(steps.thread);
  timeline.threads.forEach((name, thread) => {
    tracks.push(...lanesByDepth("Phases", phasesOf[thread] ?? [], phaseSpan, describePhases));
    tracks.push(...lanesByDepth(name, stepsOf[thread] ?? [], stepSpan, describeSteps));
  });
  return tracks;
}
