import { useMemo } from "preact/hooks";
import type { Params } from "../route";
import { useAnswer } from "./client";
import type { Answers, Listing } from "./types";

interface Filtered<Answer extends Listing<unknown>> {
  whole?: Answer;
  rows?: Answer["rows"];
  /** How many more rows match than the server sent. */
  leftOut: number;
  stale: boolean;
  error?: string;
}

type ListName = {
  [Name in keyof Answers]: Answers[Name] extends Listing<unknown> ? Name : never;
}[keyof Answers];

/** The rows that pass a filter. The server applies it only if the list was too long to send. */
export function useListing<Name extends ListName>(
  name: Name,
  filter: Params,
  matches: (row: Answers[Name]["rows"][number]) => boolean,
  params: Params = {},
): Filtered<Answers[Name]> {
  const whole = useAnswer(name, params);
  const isCut = whole.data !== undefined && whole.data.total > whole.data.rows.length;
  const narrowed = useAnswer(name, isCut ? { ...params, ...filter } : null);
  const answer = isCut ? narrowed.data : whole.data;
  const rows = useMemo(
    () => answer?.rows.filter(matches) as Answers[Name]["rows"] | undefined,
    [answer, matches],
  );
  const leftOut = answer ? answer.total - answer.rows.length : 0;
  return {
    whole: whole.data,
    rows,
    leftOut,
    stale: whole.stale || narrowed.stale,
    error: whole.error ?? narrowed.error,
  };
}
