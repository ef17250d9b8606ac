import { useEffect, useReducer, useRef, useState } from "preact/hooks";
import { queryString, type Params } from "../route";
import { keepScrolls } from "../visits";
import { EmbeddedAnswers } from "./embedded";
import type { Answers, Progress } from "./types";

/** Data and error are both absent while the answer is on its way. */
export interface Result<T> {
  data?: T;
  error?: string;
  /** What the server is doing about it, if that takes long. */
  progress?: Progress;
}

interface Entry {
  result?: Result<unknown>;
  arrived: Promise<void>;
  size: number;
}

const cacheCharacters = 64e6;
const cache = new Map<string, Entry>();
const embedded = EmbeddedAnswers.find();

let generation: number | undefined;
let showGeneration: ((generation: number) => void) | undefined;

/** Grows when a replay has filled in the recording. All that was shown must then be asked again. */
export function useGeneration(): number {
  const [shown, setShown] = useState(0);
  showGeneration = setShown;
  return shown;
}

async function fetchAnswer(request: string): Promise<string> {
  const response = await fetch(`api/${request}`).catch(() => {
    throw new Error(
      "passtrace view has stopped. Start it again and open the address that it prints.",
    );
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  const its = Number(response.headers.get("Generation"));
  generation ??= its;
  if (its < generation) return fetchAnswer(request);
  if (its > generation) {
    generation = its;
    cache.clear();
    keepScrolls();
    showGeneration?.(its);
  }
  return text;
}

function forgetOldest(): void {
  let total = 0;
  for (const entry of cache.values()) total += entry.size;
  for (const [request, entry] of cache) {
    if (total <= cacheCharacters || cache.size <= 8) break;
    total -= entry.size;
    cache.delete(request);
  }
}

async function fill(entry: Entry, request: string): Promise<void> {
  try {
    const text = await (embedded ? embedded.get(request) : fetchAnswer(request));
    const answer = JSON.parse(text) as Result<never>;
    const { error, progress } = answer;
    entry.size = text.length;
    entry.result = error === undefined && !progress ? { data: answer } : { error, progress };
    if (progress) cache.delete(request);
    forgetOldest();
  } catch (problem) {
    entry.result = { error: problem instanceof Error ? problem.message : String(problem) };
    cache.delete(request);
  }
}

function entryFor(request: string): Entry {
  let entry = cache.get(request);
  if (!entry) {
    entry = { arrived: Promise.resolve(), size: 0 };
    entry.arrived = fill(entry, request);
  }
  // A map keeps the order of insertion, so this makes the entry the newest.
  cache.delete(request);
  cache.set(request, entry);
  return entry;
}

export async function ask<Name extends keyof Answers>(
  name: Name,
  params: Params,
): Promise<Result<Answers[Name]>> {
  const entry = entryFor(name + queryString(params));
  await entry.arrived;
  return entry.result as Result<Answers[Name]>;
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
  const [arrivals, noteArrival] = useReducer<number, null>((count) => count + 1, 0);
  const state = useRef<{ request?: string; result?: Result<unknown>; waiting?: boolean }>(
    {},
  ).current;

  const cached = request === null ? undefined : cache.get(request)?.result;
  if (request !== null && cached) Object.assign(state, { request, result: cached });

  useEffect(() => {
    // The server holds back a report of progress for a moment, so asking again needs no timer.
    const isAnswered = state.request === request && !state.result?.progress;
    if (request === null || isAnswered || state.waiting) return;
    const entry = entryFor(request);
    state.waiting = true;
    void entry.arrived.then(() => {
      Object.assign(state, { request, result: entry.result, waiting: false });
      noteArrival(null);
    });
  }, [request, arrivals, state]);

  if (request === null) return { stale: false };
  return {
    ...(state.result as Result<Answers[Name]> | undefined),
    stale: state.request !== request,
  };
}
