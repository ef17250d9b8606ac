// The answers that the page has, by request. All are about one generation of the recording: the
// server starts a new one when a replay has filled the recording in.

import { EmbeddedAnswers } from "./embedded";
import type { Progress } from "./types";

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

interface Reply {
  text: string;
  generation: number;
}

/** A part of the page, which is drawn again when a new generation starts. */
export interface Watcher {
  /** What it shows the answer to. */
  request: string | null;
  redraw: () => void;
}

export const watchers = new Set<Watcher>();

const cacheCharacters = 64e6;
const cache = new Map<string, Entry>();
const embedded = EmbeddedAnswers.find();
let generation: number | undefined;
let renewal: Promise<void> | undefined;
/** How many generations the page has gone through. */
export let renewals = 0;

async function fetchReply(request: string): Promise<Reply> {
  const response = await fetch(`api/${request}`).catch(() => {
    throw new Error(
      "passtrace view has stopped. Start it again and open the address that it prints.",
    );
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return { text, generation: Number(response.headers.get("Generation")) };
}

function resultOf(text: string): Result<unknown> {
  const answer = JSON.parse(text) as Result<never>;
  const { error, progress } = answer;
  return error === undefined && !progress ? { data: answer } : { error, progress };
}

/**
 * Answers of two generations do not fit together, so the page keeps its old ones until it has all
 * of them anew. It then changes in one frame, and loses no key, focus or scroll.
 */
async function renew(newest: number): Promise<void> {
  // One that failed is null. Its watcher asks again, and shows the error.
  const replies = new Map<string, Reply | null>();
  const isLacking = (request: string) =>
    !replies.has(request) || (replies.get(request)?.generation ?? newest) < newest;
  const askAgain = async (request: string) => {
    const reply = await fetchReply(request).catch(() => null);
    replies.set(request, reply);
    newest = Math.max(newest, reply?.generation ?? 0);
  };
  for (;;) {
    const lacking = [...watchers].flatMap((it) => it.request ?? []).filter(isLacking);
    if (lacking.length === 0) break;
    await Promise.all([...new Set(lacking)].map(askAgain));
  }

  const old = new Map(cache);
  cache.clear();
  for (const [request, reply] of replies) {
    if (reply?.generation !== newest) continue;
    const fresh = resultOf(reply.text);
    const kept = old.get(request)?.result;
    // What is unfolded or slid stays so for as long as its answer is the same object.
    const result = JSON.stringify(kept) === JSON.stringify(fresh) ? kept : fresh;
    if (!fresh.progress)
      cache.set(request, { result, arrived: Promise.resolve(), size: reply.text.length });
  }
  generation = newest;
  ++renewals;
  for (const watcher of watchers) watcher.redraw();
}

async function fetchAnswer(request: string): Promise<string> {
  const reply = await fetchReply(request);
  generation ??= reply.generation;
  if (reply.generation > generation)
    await (renewal ??= renew(reply.generation).finally(() => (renewal = undefined)));
  return reply.generation === generation ? reply.text : fetchAnswer(request);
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
    entry.size = text.length;
    entry.result = resultOf(text);
    if (entry.result.progress) cache.delete(request);
    forgetOldest();
  } catch (problem) {
    entry.result = { error: problem instanceof Error ? problem.message : String(problem) };
    cache.delete(request);
  }
}

export function cachedResult(request: string): Result<unknown> | undefined {
  return cache.get(request)?.result;
}

export async function resultFor(request: string): Promise<Result<unknown> | undefined> {
  let entry = cache.get(request);
  if (!entry) {
    entry = { arrived: Promise.resolve(), size: 0 };
    entry.arrived = fill(entry, request);
  }
  // A map keeps the order of insertion, so this makes the entry the newest.
  cache.delete(request);
  cache.set(request, entry);
  await entry.arrived;
  return entry.result;
}
