import type { ComponentChildren, JSX } from "preact";
import type { OriginRow } from "../../data/pipeline-types";
import { Code } from "../../widgets/code";

interface Props {
  event: string;
  pass?: string;
  step?: number | null;
  text: string;
  href?: string;
  isCurrent?: boolean;
  origin?: OriginRow;
  onClick?: (click: Event) => void;
  /** What follows the text. */
  children?: ComponentChildren;
}

const tones: Record<string, string> = {
  added: "good",
  created: "good",
  changed: "warn",
  removed: "bad",
  unknown: "bad",
};

/** What one step did to one instruction. */
export function EventRow(props: Props): JSX.Element {
  const { event, pass, step, text, href, isCurrent, origin, onClick, children } = props;
  return (
    <a class="event" href={href} onClick={onClick} aria-current={isCurrent ? "step" : undefined}>
      <span class="event-head">
        <span class={`tag ${tones[event] ?? ""}`}>{event}</span>
        <b class="clip grow" title={pass}>
          {pass}
        </b>
        <span class="muted">{typeof step === "number" && `step ${step}`}</span>
      </span>
      <span class="mono">
        <Code text={text} language={event === "source" ? "source" : "ir"} />
      </span>
      {origin?.by && (
        <span class="origin" title={origin.origin_stack?.map((it) => it.function).join("\n")}>
          by {origin.by}
        </span>
      )}
      {children}
    </a>
  );
}
