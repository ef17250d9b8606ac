import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Diff } from "../../data/pipeline-types";
import { nearestBlocks, unpackBlocks, type Block } from "../../model/cfg";
import type { AlignedText, LineRef } from "../../model/diff-rows";
import { formatCount, plural } from "../../model/format";
import { layOut, type Box } from "../../model/graph-layout";
import { Code } from "../../widgets/code";
import type { Search } from "../../widgets/diff-view";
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
  diff: Diff;
  /** Otherwise the blocks' states are those of another step. */
  marked: boolean;
  selection: Selection;
  search?: Search;
  onSelect: (line: LineRef, how: "push" | "replace") => void;
}

interface MarkedBlock extends Block {
  mark: "same" | "changed" | "added";
  /** The lines to print: those of a long block that changed or end it. */
  shown: number[];
  hidden: number;
}

const marks: Record<string, MarkedBlock["mark"]> = { c: "changed", a: "added" };

function markBlocks(
  text: AlignedText,
  diff: Diff,
  marked: boolean,
  wanted: number,
): { blocks: MarkedBlock[]; changed: Set<number> } {
  const changed = new Set(text.rows.flatMap((row) => (row.mark === "same" ? [] : row.after)));
  const blocks = unpackBlocks(diff.blocks).map((block, index): MarkedBlock => {
    const first = block.first + Number(block.labelled);
    const body = Array.from({ length: block.end - first }, (_, offset) => first + offset).filter(
      (line) => text.after[line]?.trim(),
    );
    const rank = (line: number) =>
      Number(changed.has(line)) + 2 * Number(line === block.end - 1 || line === wanted);
    const shown = [...body]
      .sort((a, b) => rank(b) - rank(a))
      .slice(0, mostLines)
      .sort((a, b) => a - b);
    const mark = (marked && marks[diff.block_states.charAt(index)]) || "same";
    return { ...block, mark, shown, hidden: body.length - shown.length };
  });
  return { blocks, changed };
}

function summaryOf(blocks: MarkedBlock[], diff: Diff, marked: boolean): string {
  const count = (mark: string) => blocks.filter((block) => block.mark === mark).length;
  const states = `: ${formatCount(count("added"))} added, ${formatCount(count("changed"))} changed; ${formatCount(diff.removed_blocks)} removed`;
  const basis =
    diff.blocks_by_identity || diff.before === diff.after ? "" : ", going by their text";
  return `${plural(blocks.length, "block")}${marked ? states + basis : ""}.`;
}

export function GraphView({ text, diff, marked, selection, search, onSelect }: Props): JSX.Element {
  const foundLine = search?.found?.line ?? -1;
  const { blocks, changed } = useMemo(
    () => markBlocks(text, diff, marked, foundLine),
    [text, diff, marked, foundLine],
  );
  const [scale, setScale] = useState(1);
  const scroller = useRef<HTMLDivElement>(null);
  const selectedLine = selection.selected?.side === "after" ? selection.selected.line : -1;
  const blockOf = (line: number) =>
    blocks.findIndex(({ first, end }) => line >= first && line < end);
  const selectedBlock = blockOf(selectedLine);
  const focus =
    [blockOf(foundLine), selectedBlock, blocks.findIndex((block) => block.mark !== "same")].find(
      (index) => index >= 0,
    ) ?? 0;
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
        {diff.after
          ? "The graph shows a function's body in LLVM IR, MIR or MLIR."
          : "The unit is gone by the end of this step."}
      </Empty>
    );

  const zoom = (factor: number) => setScale(Math.min(Math.max(scale * factor, 0.1), 1.5));
  const fit = () => {
    const { clientWidth = 0, clientHeight = 0 } = scroller.current ?? {};
    setScale(Math.min(clientWidth / layout.width, clientHeight / layout.height, 1));
  };
  const status = [
    summaryOf(blocks, diff, marked),
    layout.boxes.length < blocks.length &&
      `Showing the ${layout.boxes.length} nearest to ${blocks[centre]?.name}; click another to move on.`,
    "Dashed edges go back up.",
  ]
    .filter(Boolean)
    .join(" ");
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
          <b class="clip grow" title={block.name}>
            {block.name}
          </b>
          {block.hidden > 0 && <span class="muted">{formatCount(block.hidden)} more lines</span>}
          {block.mark !== "same" && <span>{block.mark}</span>}
        </button>
        {block.shown.map((line) => (
          <div
            class={`clip ${changed.has(line) ? "added" : ""} ${line === selectedLine ? "selected" : ""} ${line === foundLine ? "found" : ""}`}
            title={text.after[line]?.trim()}
            onClick={select(line)}
          >
            <Code text={text.after[line]?.trim() ?? ""} find={search?.text} />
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
        <span class="muted grow clip" title={status}>
          {status}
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
