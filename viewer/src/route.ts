import { useLayoutEffect, useState } from "preact/hooks";
import { enterVisit } from "./visits";

export type Params = Record<string, string | number | null | undefined>;

/** All that the page shows follows from this, which is kept in the URL as `#/view?name=value`. */
export interface Route {
  view: string;
  params: Readonly<Record<string, string | undefined>>;
}

/** In order of name, without the parameters that have no value. */
export function queryString(params: Params): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value !== null && value !== undefined && value !== "") query.set(name, String(value));
  }
  query.sort();
  const text = query.toString();
  return text && `?${text}`;
}

export function linkTo(view: string, params: Params = {}): string {
  return `#/${view}${queryString(params)}`;
}

function parse(hash: string): Route {
  const [, view, query] = /^#\/([^?]*)\??(.*)$/.exec(hash) ?? [];
  return { view: view ?? "", params: Object.fromEntries(new URLSearchParams(query)) };
}

let shownHash = location.hash;
let pendingReplace: number | undefined;
const listeners = new Set<(route: Route) => void>();

function show(hash: string): void {
  shownHash = hash;
  const route = parse(hash);
  for (const listener of listeners) listener(route);
}

function flushReplace(): void {
  if (pendingReplace === undefined) return;
  clearTimeout(pendingReplace);
  pendingReplace = undefined;
  history.replaceState(history.state, "", shownHash);
}

history.scrollRestoration = "manual";
enterVisit(parse(shownHash).view);
addEventListener("click", flushReplace, { capture: true });
addEventListener("popstate", () => {
  clearTimeout(pendingReplace);
  pendingReplace = undefined;
  enterVisit(parse(location.hash).view);
  show(location.hash);
});

/** `replace` is for small moves that Back should skip, such as typing or zooming. */
export function navigate(link: string, how: "push" | "replace" = "push"): void {
  if (link === shownHash) return;
  if (how === "push") {
    flushReplace();
    history.pushState(null, "", link);
    enterVisit(parse(link).view);
  } else {
    // Browsers ignore a page that changes its URL at the rate of a mouse wheel.
    pendingReplace ??= window.setTimeout(flushReplace, 100);
  }
  show(link);
}

/** A link to the present view with some parameters changed. */
export function linkWith(changes: Params): string {
  const { view, params } = parse(shownHash);
  return linkTo(view, { ...params, ...changes });
}

export function update(changes: Params, how: "push" | "replace" = "push"): void {
  navigate(linkWith(changes), how);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(() => parse(shownHash));
  useLayoutEffect(() => {
    listeners.add(setRoute);
    return () => listeners.delete(setRoute);
  }, []);
  return route;
}

export function numberIn(text: string | undefined): number | undefined {
  const value = text ? Number(text) : NaN;
  return Number.isFinite(value) ? value : undefined;
}
