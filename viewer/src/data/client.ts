import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { useRedraw } from "../redraw";
import { queryString, type Params } from "../route";
import { cachedResult, renewals, resultFor, watchers, type Result } from "./cache";
import type { Answers } from "./types";

export type { Result };

/** Grows when a replay has filled in the recording. The answer to `request` is then new already. */
export function useGeneration(request: string | null = null): number {
  const [, redraw] = useRedraw();
  useLayoutEffect(() => {
    const watcher = { request, redraw };
    watchers.add(watcher);
    return () => watchers.delete(watcher);
  }, [request, redraw]);
  return renewals;
}

export function ask<Name extends keyof Answers>(
  name: Name,
  params: Params,
): Promise<Result<Answers[Name]>> {
  return resultFor(name + queryString(params)) as Promise<Result<Answers[Name]>>;
}

interface Asked {
  generation: number;
  request?: string;
  result?: Result<unknown>;
  waiting?: boolean;
}

/**
 * The answer to a request; null parameters ask nothing. While a new answer is on its way the last
 * one stays, marked `stale`, so that the page does not flicker. One request is open at a time, so
 * a held key does not queue work for steps that have already gone by.
 */
export function useAnswer<Name extends keyof Answers>(
  name: Name,
  params: Params | null = {},
): Result<Answers[Name]> & { stale: boolean } {
  const request = params && name + queryString(params);
  const [arrivals, noteArrival] = useRedraw();
  const generation = useGeneration(request);
  const state = useRef<Asked>({ generation }).current;

  if (state.generation !== generation && !state.result?.progress)
    state.request = state.result = undefined;
  state.generation = generation;
  const cached = request === null ? undefined : cachedResult(request);
  if (request !== null && cached) Object.assign(state, { request, result: cached });

  useEffect(() => {
    // The server holds back a report of progress for a moment, so asking again needs no timer.
    const isAnswered = state.request === request && !state.result?.progress;
    if (request === null || isAnswered || state.waiting) return;
    state.waiting = true;
    void resultFor(request).then((result) => {
      Object.assign(state, { request, result, waiting: false });
      noteArrival();
    });
  }, [request, arrivals, generation, state, noteArrival]);

  if (request === null) return { stale: false };
  return {
    ...(state.result as Result<Answers[Name]> | undefined),
    stale: state.request !== request,
  };
}
