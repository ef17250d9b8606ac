import type { ComponentChild, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useAnswer } from "../data/client";
import { sentence } from "../model/format";
import { Code } from "./code";
import { codeRowHeight } from "./diff-view";
import { runKey } from "./keys";
import { Empty, Pending } from "./states";
import { VirtualList } from "./virtual-list";

interface Props {
  /** Lines count from 1. */
  line?: number;
  /** Where to start when no line is marked. */
  near?: number;
  /** What to show beside a line. */
  note?: (line: number) => ComponentChild;
  onSelect?: (line: number, how: "push" | "replace") => void;
}

export function SourceText({
  text,
  line,
  near,
  note,
  onSelect,
}: Props & { text: string }): JSX.Element {
  const lines = useMemo(() => text.replace(/^\uFEFF|\r?\n$/g, "").split(/\r?\n/), [text]);
  const move = (by: number) =>
    onSelect?.(Math.min(Math.max((line ?? near ?? 1) + by, 1), lines.length), "replace");
  return (
    <VirtualList
      class="source mono"
      role="region"
      aria-label="Source"
      tabIndex={0}
      style={{ "--digits": String(lines.length).length }}
      count={lines.length}
      rowHeight={codeRowHeight}
      reveal={(line ?? near ?? 1) - 1}
      content={text}
      onKeyDown={(event) =>
        onSelect && runKey({ ArrowDown: () => move(1), ArrowUp: () => move(-1) }, event)
      }
      row={(index) => (
        <div
          key={index}
          class={index + 1 === line ? "cell selected" : "cell"}
          onClick={() => onSelect?.(index + 1, "push")}
        >
          <span class="gutter">{index + 1}</span>
          {note && <span class="note">{note(index + 1)}</span>}
          <Code text={lines[index] ?? ""} language="source" />
        </div>
      )}
    />
  );
}

/** A source file that the recording names, as it is on disk now. */
export function SourceFile({ path, ...rest }: Props & { path: string }): JSX.Element {
  const { data, error, stale } = useAnswer("source", { path });
  if (error !== undefined && !stale)
    return <Empty title="No source to show">{sentence(error)}</Empty>;
  if (!data || stale) return <Pending />;
  return (
    <>
      {data.changed_since && (
        <p class="notice">This file was modified after the compile, so its lines may have moved.</p>
      )}
      {data.partial && <p class="notice">This page holds only the lines of its units.</p>}
      <SourceText text={data.text} {...rest} />
    </>
  );
}
