// Reads basic blocks and branches from the text of LLVM IR, MIR or MLIR.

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

interface Syntax {
  /** Each pattern's first group is a block's name. */
  label: RegExp;
  target: RegExp;
  /** The lines on which a target is a successor. */
  branch: RegExp;
  /** A line after which an entry block with no label starts. */
  opensBody: RegExp;
  closesBody: RegExp;
}

const llvm: Syntax = {
  label: /^([-\w.$]+|"[^"]*"):/,
  target: /\blabel %([-\w.$]+|"[^"]*")/g,
  branch: /^\s/,
  opensBody: /^define /,
  closesBody: /^}/,
};

const mir: Syntax = {
  label: /^(?:\d+B\t)?\s*(bb\.\d+)/,
  target: /%(bb\.\d+)/g,
  branch: /^\s*successors:/,
  opensBody: /^# Machine code for/,
  closesBody: /^# End machine code/,
};

const mlir: Syntax = {
  label: /^\s*(\^[-\w.$]+)(?:\(.*\))?:\s*(?:\/\/.*)?$/,
  target: /(\^[-\w.$]+)/g,
  branch: /^\s/,
  opensBody: /\{$/,
  closesBody: /^\s*}/,
};

interface Draft extends Block {
  targets: Set<string>;
}

function indentOf(line: string): number {
  return line.search(/\S|$/);
}

/** MLIR numbers the blocks of each region anew, so only the unit's own region is read. */
function isInNestedRegion(line: string, unitIndent: number): boolean {
  return (
    indentOf(line) > unitIndent + (mlir.label.test(line) || mlir.closesBody.test(line) ? 0 : 2)
  );
}

export function readBlocks(lines: string[], level: string): Block[] {
  const syntax = { llvm, mir, mlir }[level];
  if (!syntax) return [];
  const drafts: Draft[] = [];
  let open: Draft | undefined;
  let unitIndent: number | undefined;
  const begin = (name: string, first: number, labelled: boolean) => {
    open = { name, first, labelled, end: first + 1, successors: [], targets: new Set() };
    drafts.push(open);
    return open;
  };

  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    if (unitIndent === undefined && syntax !== mir) {
      if (syntax.opensBody.test(line)) unitIndent = indentOf(line);
      continue;
    }
    const nested = syntax === mlir && isInNestedRegion(line, unitIndent ?? 0);
    if (!nested && syntax.closesBody.test(line)) break;
    const label = nested ? undefined : syntax.label.exec(line)?.[1];
    if (label !== undefined) {
      begin(label, index, true);
      continue;
    }
    if (!open && syntax === mir) continue;
    const block = open ?? begin("entry", index, false);
    block.end = index + 1;
    if (nested || !syntax.branch.test(line)) continue;
    for (const [, target] of line.matchAll(syntax.target)) if (target) block.targets.add(target);
  }

  const byName = new Map(drafts.map((block, index) => [block.name, index]));
  return drafts.map(({ targets, ...block }) => ({
    ...block,
    successors: [...targets].flatMap((target) => byName.get(target) ?? []),
  }));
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
