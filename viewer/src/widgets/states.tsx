import type { ComponentChildren, JSX } from "preact";

interface EmptyProps {
  title: string;
  /** What to run to get something here. */
  command?: string;
  children?: ComponentChildren;
}

export function Empty({ title, command, children }: EmptyProps): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {command && <pre>{command}</pre>}
    </div>
  );
}

/** Stands in for an answer that has not come, or has failed. */
export function Pending({ error }: { error?: string }): JSX.Element {
  if (error === undefined) return <div class="empty loading">Loading…</div>;
  return (
    <div class="empty" role="alert">
      <h2>This cannot be shown</h2>
      <p>{error}</p>
    </div>
  );
}
