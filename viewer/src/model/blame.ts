import type { DiffSide, History, LineEvent } from "../data/pipeline-types";

export interface SourcePlace {
  file: string;
  line: number;
  column: number;
}

/** For each line of the text, its place among the version's stored lines. */
export function storedIndexes(side: DiffSide): number[] {
  let index = 0;
  return side.index_steps.map((step) => (index += step));
}

/** A unit's history, indexed. A life is one instruction, from version to version. */
export class Blame {
  private readonly events: LineEvent[][] = [];
  /** By file and line, the lives that ever came from there. */
  private readonly sourceLines = new Map<string, Map<number, Set<number>>>();

  constructor(private readonly history: History) {
    for (const event of history.events) {
      (this.events[event.life] ??= []).push(event);
      for (const { file, line } of this.places(event.place)) {
        const lines = this.sourceLines.get(file) ?? new Map<number, Set<number>>();
        this.sourceLines.set(
          file,
          lines.set(line, (lines.get(line) ?? new Set<number>()).add(event.life)),
        );
      }
    }
  }

  /** The life of each stored line of a version. */
  livesAt(moment: number): number[] {
    const runs = this.history.lives[moment] ?? [];
    const lives = [];
    for (let run = 0; run < runs.length; run += 2) {
      for (let i = 0; i < (runs[run + 1] ?? 0); ++i) lives.push((runs[run] ?? 0) + i);
    }
    return lives;
  }

  /** The same for one line, without listing them all. */
  lifeAt(moment: number, index: number): number | undefined {
    const runs = this.history.lives[moment] ?? [];
    for (let run = 0, rest = index; run < runs.length && rest >= 0; run += 2) {
      const length = runs[run + 1] ?? 0;
      if (rest < length) return (runs[run] ?? 0) + rest;
      rest -= length;
    }
    return undefined;
  }

  eventsOf(life: number): LineEvent[] {
    return this.events[life] ?? [];
  }

  /** The last thing that had happened to the instruction by then. */
  eventAt(life: number, moment: number): LineEvent | undefined {
    return this.eventsOf(life).findLast((event) => event.moment <= moment);
  }

  /** Its source line then, or the nearest one that it had, and then the calls that inlined it. */
  placesAt(life: number, moment: number): SourcePlace[] {
    const located = this.eventsOf(life).filter((event) => event.place !== undefined);
    return this.places((located.findLast((event) => event.moment <= moment) ?? located[0])?.place);
  }

  isOnDisk(file: string): boolean {
    return !this.history.absent.includes(file);
  }

  livesFrom(file: string, line: number): ReadonlySet<number> {
    return this.sourceLines.get(file)?.get(line) ?? new Set();
  }

  /** Where the unit's own source starts. */
  firstPlace(): SourcePlace | undefined {
    return this.places(this.history.events.find((event) => event.place !== undefined)?.place).at(
      -1,
    );
  }

  private places(index: number | undefined): SourcePlace[] {
    const numbers = this.history.places[index ?? -1] ?? [];
    const places = [];
    for (let i = 0; i < numbers.length; i += 3) {
      const [file = 0, line = 0, column = 0] = numbers.slice(i, i + 3);
      places.push({ file: this.history.files[file] ?? "", line, column });
    }
    return places;
  }
}
