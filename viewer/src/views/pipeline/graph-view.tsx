import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { PackedBlock } from "../../data/pipeline-types";
import { nearestBlocks, unpackBlocks, type Block } from "../../model/cfg";
import type { AlignedText } from "../../model/diff-rows";
import { formatCount, plural } from "../../model/format";
import { layOut, type Box } from "../../model/graph-layout";
import { Code } from "../../widgets/code";
import type { LineRef } from "../../widgets/diff-view";
import { runKey } from "../../widgets/keys";
import { Empty } from "../../widgets/states";
import type { Selection } from "./selection";

/** Laying out more blocks than this takes longer than a key press should. */
const mostBlocks = 80;
const mostLines = 12;
const mostColumns = 58;
const lineHeight = 16;
const columnWidth = 6.7;

interface Props {
  text: AlignedText;
  packed: PackedBlock[];
  selection: Selection;
  onSelect: (line: LineRef, how: "push" | "replace") => void;
}

interface MarkedBlock extends Block {
  mark: "same" | "changed" | "added";
  /** The lines to print: those of a long block that changed or end it. */
  shown: number[];
  hidden: number;
}

function markBlocks(
  text: AlignedText,
  packed: PackedBlock[],
): { blocks: MarkedBlock[]; changed: Set<number> } {
  const changed = new Set<number>();
  const added = new Set<number>();
  /** Lines that follow one that was removed. */
  const afterRemoval = new Set<number>();
  let next = 0;
  for (const row of text.rows) {
    if (row.after < 0) afterRemoval.add(next);
    else next = row.after + 1;
    if (row.mark !== "same") changed.add(row.after);
    if (row.mark === "added") added.add(row.after);
  }
  const blocks = unpackBlocks(packed).map((block): MarkedBlock => {
    const all = Array.from(
      { length: block.end - block.first },
      (_, offset) => block.first + offset,
    );
    const body = all.slice(block.labelled ? 1 : 0).filter((line) => text.after[line]?.trim());
    // A label's comment lists the block's predecessors, which are no part of the block.
    const isChanged = body.some((line) => changed.has(line) || afterRemoval.has(line));
    const rank = (line: number) => Number(changed.has(line)) + 2 * Number(line === block.end - 1);
    const shown = [...body]
      .sort((a, b) => rank(b) - rank(a))
      .slice(0, mostLines)
      .sort((a, b) => a - b);
    const mark = all.every((line) => added.has(line)) ? "added" : isChanged ? "changed" : "same";
    return { ...block, mark, shown, hidden: body.length - shown.length };
  });
  return { blocks, changed };
}

export function GraphView({ text, packed, selection, onSelect }: Props): JSX.Element {
  const { blocks, changed } = useMemo(() => markBlocks(text, packed), [text, packed]);
  const [scale, setScale] = useState(1);
  const scroller = useRef<HTMLDivElement>(null);
  const selectedLine = selection.selected?.side === "after" ? selection.selected.line : -1;
  const selectedBlock = blocks.findIndex(
    (block) => selectedLine >= block.first && selectedLine < block.end,
  );
  const focus =
    selectedBlock >= 0
      ? selectedBlock
      : Math.max(
          blocks.findIndex((block) => block.mark !== "same"),
          0,
        );
  const centre = blocks.length > mostBlocks ? focus : 0;

  const layout = useMemo(() => {
    const sizeOf = (index: number) => {
      const { shown = [], hidden = 0, name = "" } = blocks[index] ?? {};
      const columns = Math.max(
        name.length + (hidden ? 26 : 10),
        ...shown.map((line) => text.after[line]?.trim().length ?? 0),
      );
      return {
        width: Math.min(columns, mostColumns) * columnWidth + 20,
        height: shown.length * lineHeight + 30,
      };
    };
    return layOut(blocks, nearestBlocks(blocks, centre, mostBlocks), sizeOf);
  }, [blocks, centre, text]);

  useLayoutEffect(() => {
    scroller.current
      ?.querySelector(`[data-block="${focus}"]`)
      ?.scrollIntoView({ block: "center", inline: "center" });
    // A click on a block that is in view must not move it, so the focus is no dependency.
    // eslint-disable-next-line react-hooks/exhaustive-deps
  }, [layout, scale]);

  if (blocks.length === 0)
    return (
      <Empty title="No blocks to draw">
        The graph shows a function's body in LLVM IR, MIR or MLIR.
      </Empty>
    );

  const zoom = (factor: number) => setScale(Math.min(Math.max(scale * factor, 0.1), 1.5));
  const fit = () => {
    const { clientWidth = 0, clientHeight = 0 } = scroller.current ?? {};
    setScale(Math.min(clientWidth / layout.width, clientHeight / layout.height, 1));
  };
  const renderBox = ({ block: index, x, y, width, height }: Box) => {
    const block = blocks[index] as MarkedBlock;
    const select = (line: number) => () => onSelect({ side: "after", line }, "push");
    return (
      <div
        class={`block ${block.mark}`}
        data-block={index}
        aria-current={index === selectedBlock}
        style={{ left: x, top: y, width, height }}
      >
        <button class="block-name" onClick={select(block.shown[0] ?? block.first)}>
          <b class="clip grow">{block.name}</b>
          {block.hidden > 0 && <span class="muted">{formatCount(block.hidden)} more lines</span>}
          {block.mark !== "same" && <span>{block.mark}</span>}
        </button>
        {block.shown.map((line) => (
          <div
            class={`clip ${changed.has(line) ? "added" : ""} ${line === selectedLine ? "selected" : ""}`}
            title={text.after[line]?.trim()}
            onClick={select(line)}
          >
            <Code text={text.after[line]?.trim() ?? ""} />
          </div>
        ))}
      </div>
    );
  };

  return (
    <>
      <div
        class="graph scrolls"
        ref={scroller}
        role="region"
        aria-label="Control-flow graph"
        tabIndex={0}
        data-main
        onKeyDown={(event) =>
          runKey({ "+": () => zoom(1.25), "-": () => zoom(0.8), f: fit }, event)
        }
      >
        <div style={{ width: layout.width * scale, height: layout.height * scale }}>
          <div
            class="drawing"
            style={{ width: layout.width, height: layout.height, scale: String(scale) }}
          >
            <svg width={layout.width} height={layout.height} aria-hidden>
              <marker
                id="tip"
                viewBox="0 0 8 8"
                refX={8}
                refY={4}
                markerWidth={6}
                markerHeight={6}
                orient="auto"
              >
                <path d="M0,0L8,4L0,8z" />
              </marker>
              {layout.arrows.map(({ from, to, path, backward }) => (
                <path
                  d={path}
                  marker-end="url(#tip)"
                  class={`arrow ${backward ? "backward" : ""} ${from === selectedBlock || to === selectedBlock ? "near" : ""}`}
                />
              ))}
            </svg>
            {layout.boxes.map(renderBox)}
          </div>
        </div>
      </div>
      <div class="status-line">
        <span class="muted grow clip">
          {plural(blocks.length, "block")},{" "}
          {formatCount(blocks.filter((block) => block.mark !== "same").length)} changed.
          {layout.boxes.length < blocks.length &&
            ` Showing the ${layout.boxes.length} nearest to ${blocks[centre]?.name}; click another to move on.`}{" "}
          Dashed edges go back up.
        </span>
        <div class="group">
          <button aria-label="Zoom out" onClick={() => zoom(0.8)}>
            −
          </button>
          <button onClick={fit}>Fit</button>
          <button aria-label="Zoom in" onClick={() => zoom(1.25)}>
            +
          </button>
        </div>
      </div>
    </>
  );
}
