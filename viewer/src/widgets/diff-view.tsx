import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import {
  foldRows,
  unifyRows,
  type AlignedText,
  type LineRef,
  type LineRow,
  type Row,
  type Side,
} from "../model/diff-rows";
import { plural } from "../model/format";
import { Code } from "./code";
import { runKey, useKeys } from "./keys";
import { VirtualList } from "./virtual-list";

export interface Search {
  text: string;
  /** The match to keep in view. */
  found?: LineRef;
}

interface Props {
  text: AlignedText;
  layout: "split" | "unified";
  /** Leave out long stretches that did not change. */
  fold?: boolean;
  /** The line to mark and keep in view. */
  selected?: LineRef;
  /** Lines to mark more faintly. The first is kept in view if none is selected. */
  isRelated?: (side: Side, line: number) => boolean;
  search?: Search;
  onSelect?: (line: LineRef, how: "push" | "replace") => void;
}

export const codeRowHeight = 19;
const noFolds: ReadonlySet<number> = new Set();

/** LLVM pads the comment after a label out to a column that a narrow pane does not have. */
function unpadded(line: string | undefined): string | undefined {
  return line?.replace(/^([-\w.$]+:) +;/, "$1  ;");
}

function isChange(row: Row | undefined): boolean {
  return row !== undefined && row.mark !== "same" && row.mark !== "fold";
}

/** In a unified diff, both halves of a changed row still know the other's line. */
function shows(row: Row, side: Side): row is LineRow {
  return (
    row.mark !== "fold" && row[side] >= 0 && row.mark !== (side === "before" ? "added" : "removed")
  );
}

function lineOf(row: Row | undefined): LineRef | undefined {
  if (!row || row.mark === "fold") return undefined;
  const side = shows(row, "after") ? "after" : "before";
  return { side, line: (row as LineRow)[side] };
}

export function DiffView({
  text,
  layout,
  fold,
  selected,
  isRelated,
  search,
  onSelect,
}: Props): JSX.Element {
  const [unfolded, setUnfolded] = useState({ text, folds: noFolds });
  const [slid, setSlid] = useState({ text, shift: 0 });
  const shift = slid.text === text ? slid.shift : 0;
  const box = useRef<HTMLDivElement>(null);
  const found = search?.found;
  const opened = unfolded.text === text ? unfolded.folds : noFolds;
  const selectedSide = selected?.side;
  const selectedLine = selected?.line;

  const { rows, cursor, reveal } = useMemo(() => {
    const isSelected = (row: Row) =>
      !!selectedSide && shows(row, selectedSide) && row[selectedSide] === selectedLine;
    const isFound = (row: Row) =>
      !!found && shows(row, found.side) && row[found.side] === found.line;
    const relates = (row: Row) =>
      (["after", "before"] as const).some(
        (side) => shows(row, side) && isRelated?.(side, row[side]),
      );
    const wanted = (row: LineRow) =>
      row.mark !== "same" || isSelected(row) || isFound(row) || (!!isRelated && relates(row));
    let rows: Row[] =
      fold && text.rows.some(isChange) ? foldRows(text.rows, wanted, opened) : text.rows;
    if (layout === "unified") rows = unifyRows(rows);
    const cursor = rows.findIndex(isSelected);
    const related = cursor < 0 && isRelated ? rows.findIndex(relates) : -1;
    return {
      rows,
      cursor,
      reveal:
        [rows.findIndex(isFound), cursor, related, rows.findIndex(isChange)].find(
          (index) => index >= 0,
        ) ?? 0,
    };
  }, [text, layout, fold, opened, selectedSide, selectedLine, isRelated, found]);

  const moveTo = (direction: number, accepts: (index: number) => boolean) => {
    for (let index = cursor < 0 ? reveal : cursor + direction; rows[index]; index += direction) {
      const line = accepts(index) && lineOf(rows[index]);
      if (line) return onSelect?.(line, "replace");
    }
    return undefined;
  };
  const startsChange = (index: number) => isChange(rows[index]) && !isChange(rows[index - 1]);
  // It stops where the longest line in view ends.
  const slide = (pixels: number) => {
    if (pixels === 0) return;
    const lines = [...(box.current?.querySelectorAll(".slides") ?? [])];
    const rightOf = (element: Element | null) => element?.getBoundingClientRect().right ?? 0;
    const hidden = Math.max(0, ...lines.map((it) => rightOf(it.firstElementChild) - rightOf(it)));
    setSlid({ text, shift: Math.max(shift + Math.min(pixels, hidden), 0) });
  };
  const wantedText = search?.text;
  useLayoutEffect(() => {
    // By the next frame, the list has scrolled to the match.
    const frame = requestAnimationFrame(() => {
      const hit = box.current?.querySelector(".found .hit")?.getBoundingClientRect();
      const line = box.current?.querySelector(".found .slides");
      const start = line?.querySelector(".code")?.getBoundingClientRect().left;
      if (!hit || !line || start === undefined) return;
      const isBeyond = hit.right - start > line.clientWidth - 20;
      setSlid({ text, shift: isBeyond ? hit.left - start - line.clientWidth / 3 : 0 });
    });
    return () => cancelAnimationFrame(frame);
  }, [text, found, wantedText]);
  useKeys({ n: () => moveTo(1, startsChange), p: () => moveTo(-1, startsChange) });
  const keys = {
    ...(onSelect && {
      ArrowDown: () => moveTo(1, () => true),
      ArrowUp: () => moveTo(-1, () => true),
    }),
    ArrowLeft: () => slide(-80),
    ArrowRight: () => slide(80),
  };

  const cell = (row: LineRow, side: Side, index: number) => {
    if (!shows(row, side)) return <div class="cell blank" />;
    const other = side === "before" ? "after" : "before";
    const line = row[side];
    const tone = row.mark === "same" ? "" : side === "before" ? "removed" : "added";
    const isSelected = index === cursor && (row.mark === "same" || side === selectedSide);
    const emphasis = isSelected ? "selected" : isRelated?.(side, line) ? "related" : "";
    const select = () =>
      getSelection()?.isCollapsed !== false && onSelect?.({ side, line }, "push");
    const shown = unpadded(text[side][line]) ?? "";
    return (
      <div
        class={`cell ${tone} ${emphasis} ${side === found?.side && line === found.line ? "found" : ""}`}
        title={shown.length > 50 ? shown.slice(0, 2000).trim() : undefined}
        onClick={select}
      >
        <span class="gutter">{line + 1}</span>
        <span class="sign">{tone && (tone === "added" ? "+" : "−")}</span>
        <span class="slides">
          <Code
            text={shown}
            against={tone ? unpadded(text[other][row[other]]) : undefined}
            find={wantedText}
          />
        </span>
      </div>
    );
  };
  const renderRow = (index: number) => {
    const row = rows[index] as Row;
    if (row.mark === "fold") {
      return (
        <button
          class="fold"
          key={index}
          onClick={() => setUnfolded({ text, folds: new Set([...opened, row.first]) })}
        >
          {plural(row.count, "unchanged line")}
        </button>
      );
    }
    return (
      <div class="diff-row" key={index}>
        {(layout === "split" || row.mark === "removed") && cell(row, "before", index)}
        {(layout === "split" || row.mark !== "removed") && cell(row, "after", index)}
      </div>
    );
  };

  return (
    <div class="pane" ref={box}>
      <VirtualList
        class="diff mono"
        role="region"
        aria-label="IR"
        tabIndex={0}
        data-main
        style={{
          "--shift": `${-shift}px`,
          "--digits": String(Math.max(text.before.length, text.after.length)).length,
        }}
        count={rows.length}
        rowHeight={codeRowHeight}
        row={renderRow}
        reveal={reveal}
        content={text}
        steady={selected !== undefined}
        onKeyDown={(event) => runKey(keys, event)}
        onWheel={(event) => slide(event.deltaX || (event.shiftKey ? event.deltaY : 0))}
      />
    </div>
  );
}
