import type { JSX } from "preact";
import { markDifferences, tokenize, type Language } from "../model/highlight";

interface Props {
  text: string;
  language?: Language;
  /** The line's other version. What that lacks is marked. */
  against?: string;
}

/** One line of code in colour. */
export function Code({ text, language = "ir", against }: Props): JSX.Element {
  let tokens = tokenize(text, language);
  if (against !== undefined) tokens = markDifferences(tokens, tokenize(against, language));
  return (
    <span class="code">
      {tokens.map(({ text, kind, differs }) => {
        if (differs) return <mark class={kind}>{text}</mark>;
        return kind ? <span class={kind}>{text}</span> : text;
      })}
    </span>
  );
}
