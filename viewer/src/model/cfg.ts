import type { PackedBlock } from "../data/pipeline-types";

export interface Block {
  name: string;
  /** The block's lines are those from `first` up to, and not including, `end`. */
  first: number;
  end: number;
  /** An entry block may have no label line. */
  labelled: boolean;
  /** Indexes of other blocks, in the order in which the branch names them. */
  successors: number[];
}

export function unpackBlocks(packed: PackedBlock[]): Block[] {
  let end = 0;
  return packed.map(([name, skipped, length, ...steps], index) => {
    const first = end + skipped;
    end = first + length;
    const successors = steps.map((step) => index + step);
    return { name: name || "entry", first, end, labelled: name !== "", successors };
  });
}

/** Up to `limit` blocks that are the fewest branches away from `centre`, in their own order. */
export function nearestBlocks(blocks: Block[], centre: number, limit: number): number[] {
  if (blocks.length <= limit) return blocks.map((_, index) => index);
  const neighbours = blocks.map((block) => [...block.successors]);
  blocks.forEach((block, index) =>
    block.successors.forEach((next) => neighbours[next]?.push(index)),
  );
  const chosen = new Set([centre]);
  for (const index of chosen) {
    for (const next of neighbours[index] ?? []) if (chosen.size < limit) chosen.add(next);
  }
  return [...chosen].sort((a, b) => a - b);
}
