// What a flame chart shows: rows, top to bottom, over one time axis.

export interface SpanInfo {
  name: string;
  /** Follows the name where there is room. */
  detail?: string;
  tone?: "muted" | "bad" | "running";
  /** Where a click leads. */
  link?: () => string | undefined;
}

/** Spans that do not overlap, in order of time. */
export interface Lane {
  kind: "lane";
  label: string;
  starts: number[];
  ends: number[];
  /** For each span, a number that `info` and `facts` understand. They ascend. */
  items: number[];
  /** What the items count. An address selects a span as `NAME-ITEM`, such as `step-120`. */
  itemName: string;
  info: (item: number) => SpanInfo;
  facts: (item: number) => string[];
  /** Set on a row that opens and closes the rows below it. */
  open?: boolean;
  /** The spans that a search found. The others are dimmed. */
  found?: Lane;
}

export interface Curve {
  kind: "curve";
  label: string;
  times: number[];
  values: number[];
  peak: number;
  format: (value: number) => string;
}

export type Track = Lane | Curve;

export interface TimeRange {
  from: number;
  to: number;
}

/** A span of a lane, or a sample of a curve. */
export interface Spot {
  track: number;
  span: number;
}

export function nameOfSpan(lane: Lane, span: number): string {
  return `${lane.itemName}-${lane.items[span] ?? 0}`;
}

export function findSpan(tracks: Track[], name = ""): Spot | undefined {
  const [, itemName, item] = /^(.+)-(\d+)$/.exec(name) ?? [];
  for (const [track, lane] of tracks.entries()) {
    if (lane.kind !== "lane" || lane.itemName !== itemName) continue;
    const span = firstAbove(lane.items, Number(item)) - 1;
    if (lane.items[span] === Number(item)) return { track, span };
  }
  return undefined;
}

export function withFound(lane: Lane, isFound: (item: number) => boolean): Lane {
  const spans = [...lane.items.keys()].filter((span) => isFound(lane.items[span] ?? 0));
  const pick = (values: number[]) => spans.map((span) => values[span] ?? 0);
  return {
    ...lane,
    found: { ...lane, starts: pick(lane.starts), ends: pick(lane.ends), items: pick(lane.items) },
  };
}

export function heightOf(track: Track): number {
  return track.kind === "curve" ? 56 : track.open === undefined ? 19 : 24;
}

/** The first index whose value is above `value`. */
export function firstAbove(sorted: number[], value: number, from = 0): number {
  let low = from;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The span nearest to `time`, if it is within `slack` of it. */
export function spanNear(lane: Lane, time: number, slack: number): number | undefined {
  const next = firstAbove(lane.ends, time);
  const toNext = (lane.starts[next] ?? Infinity) - time;
  const toPrevious = time - (lane.ends[next - 1] ?? -Infinity);
  const distance = Math.min(toNext, toPrevious);
  if (distance > slack || distance === Infinity) return undefined;
  return toNext <= toPrevious ? next : next - 1;
}

export interface NestedSpan {
  start: number;
  end: number;
  depth: number;
}

/** One lane for each depth that is in use. The spans of a depth must come in order of time. */
export function lanesByDepth(
  label: string,
  items: Iterable<number>,
  spanOf: (item: number) => NestedSpan,
  describe: Pick<Lane, "itemName" | "info" | "facts">,
): Lane[] {
  const lanes: Lane[] = [];
  for (const item of items) {
    const { start, end, depth } = spanOf(item);
    const lane = (lanes[depth] ??= {
      kind: "lane",
      label: "",
      starts: [],
      ends: [],
      items: [],
      ...describe,
    });
    lane.starts.push(start);
    lane.ends.push(end);
    lane.items.push(item);
  }
  return lanes.filter(Boolean).map((lane, index) => (index === 0 ? { ...lane, label } : lane));
}

/** A range of this length at this start, moved to lie inside `whole`. */
export function rangeWithin(whole: TimeRange, from: number, length: number): TimeRange {
  const clamped = Math.min(Math.max(length, 10), whole.to - whole.from);
  const start = Math.min(Math.max(from, whole.from), whole.to - clamped);
  return { from: start, to: start + clamped };
}

/** 1, 2 or 5 times a power of ten, and at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5].map((factor) => factor * power).find((step) => step >= least) ?? 10 * power;
}
