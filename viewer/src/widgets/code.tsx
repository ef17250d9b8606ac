import type { JSX } from "preact";
import { markDifferences, markFound, tokenize, type Language } from "../model/highlight";

interface Props {
  text: string;
  language?: Language;
  /** The line's other version. What that lacks is marked. */
  against?: string;
  /** Text to mark wherever it stands, in any case. */
  find?: string;
}

/** One line of code in colour. */
export function Code({ text, language = "ir", against, find }: Props): JSX.Element {
  let tokens = tokenize(text, language);
  if (against !== undefined) tokens = markDifferences(tokens, tokenize(against, language));
  if (find) tokens = markFound(tokens, find);
  return (
    <span class="code">
      {tokens.map(({ text, kind, differs, found }) => {
        if (found) return <mark class={`${kind} hit`}>{text}</mark>;
        if (differs) return <mark class={kind}>{text}</mark>;
        return kind ? <span class={kind}>{text}</span> : text;
      })}
    </span>
  );
}
