import type { ComponentChild, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useViewport } from "./viewport";

interface Props extends Omit<JSX.HTMLAttributes<HTMLDivElement>, "ref"> {
  count: number;
  rowHeight: number;
  row: (index: number) => ComponentChild;
  /** A row to bring into view whenever it or `content` changes. */
  reveal?: number;
  /** Stands for what the rows show. */
  content?: unknown;
  /** When the content changes, the revealed row stays at the height where the last one was. */
  steady?: boolean;
}

/** Browsers cannot scroll through a taller element. Past it, a pixel stands for more than one. */
const tallest = 8e6;
const overscan = 8;

/** A list of any length that renders only the rows in view. */
export function VirtualList({
  count,
  rowHeight,
  row,
  reveal,
  content,
  steady,
  ...rest
}: Props): JSX.Element {
  const { ref, height, scrollTop, scrollTo } = useViewport();
  const total = count * rowHeight;
  const stretch = total > tallest ? (total - height) / (tallest - height) : 1;
  const top = scrollTop * stretch;

  const last = useRef<{ reveal?: number; content?: unknown; offset?: number; height?: number }>({});
  useLayoutEffect(() => {
    if (height === 0) return;
    const before = last.current;
    const rowTop = (reveal ?? 0) * rowHeight;
    const isInView = (offset: number) => offset >= 0 && offset <= height - rowHeight;
    let offset = rowTop - top;
    const wasCovered =
      offset > height - rowHeight &&
      offset < (before.height ?? 0) - rowHeight / 2 &&
      height < (before.height ?? 0);
    if (
      reveal !== undefined &&
      (before.reveal !== reveal || before.content !== content || wasCovered)
    ) {
      if (steady && before.content !== content && isInView(before.offset ?? -1))
        offset = before.offset ?? 0;
      else if (offset < -2 * rowHeight || offset > height + rowHeight)
        offset = Math.round(height / 3);
      else offset = Math.min(Math.max(offset, 0), height - rowHeight);
      scrollTo((rowTop - offset) / stretch);
    }
    last.current = { reveal, content, height, offset: reveal === undefined ? undefined : offset };
  });

  const first = Math.max(
    Math.min(Math.floor(top / rowHeight), count - Math.ceil(height / rowHeight)) - overscan,
    0,
  );
  const end = Math.min(first + Math.ceil(height / rowHeight) + 2 * overscan, count);
  const rows = [];
  for (let index = first; index < end; ++index) rows.push(row(index));
  return (
    <div {...rest} ref={ref} class={`virtual ${String(rest.class ?? "")}`}>
      <div style={{ height: Math.min(total, tallest), "--row": `${rowHeight}px` }}>
        <div class="rows" style={{ top: first * rowHeight - top + scrollTop }}>
          {rows}
        </div>
      </div>
    </div>
  );
}
