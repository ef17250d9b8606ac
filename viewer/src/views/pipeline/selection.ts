import { useMemo } from "preact/hooks";
import type { DiffSide, PipelineStep } from "../../data/pipeline-types";
import { storedIndexes, type Blame } from "../../model/blame";
import type { LineRef, Side } from "../../model/diff-rows";
import { makerOf } from "../../model/steps";
import { numberIn, useRoute } from "../../route";

export type Sides = Record<Side, DiffSide | null>;

export interface Selection {
  /** The selected instruction, once the history has come. */
  life?: number;
  /** Where it is in this diff, if it is there. */
  selected?: LineRef;
  isRelated?: (side: Side, line: number) => boolean;
  /** The lives that exist after the step. */
  living: ReadonlySet<number>;
}

/** The route's `line`: a version, one of its stored lines, and which line of that one's text. */
export function addressOfLine(side: DiffSide, line: number): string {
  const indexes = storedIndexes(side);
  const index = indexes[line] ?? 0;
  return `${side.version}.${index}.${line - indexes.indexOf(index)}`;
}

export function parseLine(address = ""): { version: string; index: number; offset: number } {
  const [version = "", index, offset] = address.split(".");
  return { version, index: numberIn(index) ?? -1, offset: numberIn(offset) ?? 0 };
}

/** Follows the route's instruction or source line into the diff that is shown. */
export function useSelection(
  sides: Sides | undefined,
  blame: Blame | undefined,
  steps: PipelineStep[],
): Selection {
  const { line: address, file, at } = useRoute().params;
  const lives = useMemo(() => {
    const livesOf = (side: DiffSide | null | undefined) => {
      const stored = (side && blame?.livesAt(side.moment)) ?? [];
      return side && blame ? storedIndexes(side).map((index) => stored[index] ?? -1) : [];
    };
    const after = livesOf(sides?.after);
    return { before: livesOf(sides?.before), after, living: new Set(after) };
  }, [sides, blame]);

  return useMemo(() => {
    const { version, index, offset } = parseLine(address);
    const moment = makerOf(steps, version)?.moment ?? -1;
    const life = blame?.lifeAt(moment, index);
    const placeIn = (side: Side): LineRef | undefined => {
      const text = sides?.[side];
      if (!text || address === undefined) return undefined;
      if (text.version === version) {
        const first = storedIndexes(text).indexOf(index);
        return first < 0 ? undefined : { side, line: first + offset };
      }
      const line = lives[side].findIndex(
        (other, line) => other === life && text.lines[line] !== "",
      );
      return line < 0 ? undefined : { side, line };
    };
    const order: Side[] =
      sides?.before?.version === version && sides.after?.version !== version
        ? ["before", "after"]
        : ["after", "before"];
    const selected = order.map(placeIn).find(Boolean);

    // Where the instruction does not exist, as in MIR, those from its source line stand in for it.
    const standIn = life !== undefined && !selected ? blame?.placesAt(life, moment)[0] : undefined;
    const place =
      file !== undefined && at !== undefined ? { file, line: numberIn(at) ?? 0 } : standIn;
    const related = place && blame?.livesFrom(place.file, place.line);
    const isRelated =
      related && ((side: Side, line: number) => related.has(lives[side][line] ?? -1));
    return { life, selected, isRelated, living: lives.living };
  }, [sides, blame, steps, lives, address, file, at]);
}
