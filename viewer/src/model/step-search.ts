import type { ProcessMatches, ProcessRow, Timeline } from "../data/timeline-types";
import { firstAbove } from "./tracks";

export type Move = "next" | "previous" | "slowest";

/**
 * The numbers of the steps that have each word in their pass or unit, by any name. Some of the
 * words may be in the process's file instead. The server's `matchesAnswer` has the same rule.
 */
export function matchingSteps(process: ProcessRow, timeline: Timeline, query: string): number[] {
  const { passes, units, aliases, steps } = timeline;
  const passNames = passes.map((pass) => `${pass.name} ${pass.pipeline_name}`.toLowerCase());
  const unitNames = units.map((name, unit) => `${name} ${aliases[unit] ?? ""}`.toLowerCase());
  const words = (query.toLowerCase().match(/[^ ]+/g) ?? []).map((word) => {
    const inPass = passNames.map((names) => names.includes(word));
    const inUnit = unitNames.map((names) => names.includes(word));
    return {
      inFile: process.file.toLowerCase().includes(word),
      inStep: (step: number) =>
        inPass[steps.pass[step] ?? 0] === true || inUnit[steps.unit[step] ?? 0] === true,
    };
  });
  const found = [];
  for (let step = 0; step < steps.pass.length; ++step) {
    if (
      words.some((word) => word.inStep(step)) &&
      words.every((word) => word.inFile || word.inStep(step))
    )
      found.push(process.first_step + step);
  }
  return found;
}

type Weight = Pick<ProcessMatches, "is_pass" | "time">;

function slower<T extends Weight>(a: T, b: T): T {
  return (a.is_pass === b.is_pass ? b.time > a.time : b.is_pass) ? b : a;
}

/** What the server would say of those steps: one row, or none. */
export function summarise(
  process: ProcessRow,
  { passes, steps }: Timeline,
  found: number[],
): ProcessMatches[] {
  const [first, last] = [found[0], found.at(-1)];
  if (first === undefined || last === undefined) return [];
  const slowest = found
    .map((id) => ({
      slowest: id,
      is_pass: !passes[steps.pass[id - process.first_step] ?? 0]?.container,
      time: steps.duration[id - process.first_step] ?? 0,
    }))
    .reduce(slower);
  return [{ process: process.process, count: found.length, first, last, ...slowest }];
}

export interface Matches {
  /** In order of step. */
  rows: ProcessMatches[];
  /** Every match, of the processes that are loaded. */
  steps: ReadonlyMap<number, number[]>;
}

/** Where a move from this step leads. It wraps round at either end. */
export function moveAmong({ rows, steps }: Matches, move: Move, from: number): number | undefined {
  if (rows.length === 0) return undefined;
  if (move === "slowest") return rows.reduce(slower).slowest;
  if (move === "next") {
    const row = rows.find(({ last }) => last > from);
    const own = row && steps.get(row.process);
    return own ? own[firstAbove(own, from)] : (row ?? rows[0])?.first;
  }
  const row = rows.findLast(({ first }) => first < from);
  const own = row && steps.get(row.process);
  return own ? own[firstAbove(own, Math.ceil(from) - 1) - 1] : (row ?? rows.at(-1))?.last;
}

/** Which match a step is, from 1, if it is one. */
export function placeAmong({ rows, steps }: Matches, step: number): number | undefined {
  let before = 0;
  for (const { process, count } of rows) {
    const index = steps.get(process)?.indexOf(step) ?? -1;
    if (index >= 0) return before + index + 1;
    before += count;
  }
  return undefined;
}
