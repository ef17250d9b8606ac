import type { ComponentChildren, JSX } from "preact";
import type { Progress } from "../data/types";
import { sentence } from "../model/format";

/** A line to paste into a shell. One click selects all of it. */
export function Command({ text }: { text: string }): JSX.Element {
  return <code class="command">{text}</code>;
}

interface EmptyProps {
  title: string;
  /** What to run to get something here. */
  command?: string | null;
  children?: ComponentChildren;
}

export function Empty({ title, command, children }: EmptyProps): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {command && <Command text={command} />}
    </div>
  );
}

/** Stands in for an answer that has not come, or has failed. */
export function Pending({ error, progress }: { error?: string; progress?: Progress }): JSX.Element {
  if (error !== undefined) {
    return (
      <div class="empty" role="alert">
        <h2>This cannot be shown</h2>
        <p>{sentence(error)}</p>
      </div>
    );
  }
  if (!progress?.text) return <div class="empty loading">Loading…</div>;
  return (
    <div class="empty">
      <p>{sentence(progress.text)}</p>
      {progress.share === null ? <progress key="unknown" /> : <progress value={progress.share} />}
    </div>
  );
}
