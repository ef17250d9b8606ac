import type { JSX } from "preact";

interface Props {
  text: string;
  /** What comes before this index gives way first. See `tellingParts`. */
  from?: number;
  title?: string;
}

/** A shorter start is not worth an ellipsis. */
const keptStart = 12;

/** A name that may be too long for its place, in full in a tooltip. */
export function Name({ text, from = 0, title = text }: Props): JSX.Element {
  const cut = from > keptStart ? from : 0;
  return (
    <span class="name" title={title}>
      {cut > 0 && <span class="clip name-start">{text.slice(0, cut)}</span>}
      <span class="clip">{text.slice(cut)}</span>
    </span>
  );
}
