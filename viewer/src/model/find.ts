import type { AlignedText, LineRef } from "./diff-rows";

/** The lines that hold `wanted`, in any case, in the order of the diff's rows. */
export function findLines(text: AlignedText, wanted: string): LineRef[] {
  const needle = wanted.toLowerCase();
  const found: LineRef[] = [];
  if (needle === "") return found;
  for (const row of text.rows) {
    for (const side of row.mark === "same"
      ? (["after"] as const)
      : (["before", "after"] as const)) {
      if (text[side][row[side]]?.toLowerCase().includes(needle))
        found.push({ side, line: row[side] });
    }
  }
  return found;
}
