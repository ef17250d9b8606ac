import { useRedraw } from "./redraw";

// What Back and Forward bring back besides the address: scroll positions, and small state such as a
// table's cursor.

interface Visit {
  view: string;
  scrolls: Map<string, [left: number, top: number]>;
  state: Map<string, unknown>;
}

const visits = new Map<number, Visit>();
let current: Visit = { view: "", scrolls: new Map(), state: new Map() };
let unrestored: Visit["scrolls"] = new Map();

/** Each by its class and label, and which of those alike it is. */
function scrollers(): Map<string, Element> {
  const named = new Map<string, Element>();
  for (const element of document.querySelectorAll("main :is(.virtual, [class*=scroll])")) {
    let name = `${element.className} ${element.closest("[aria-label]")?.ariaLabel ?? ""}`;
    while (named.has(name)) name += "+";
    named.set(name, element);
  }
  return named;
}

/** A list is there, and long enough, only once its answer has come. */
function restoreScrolls(): void {
  for (const [name, element] of scrollers()) {
    const [left, top] = unrestored.get(name) ?? [];
    if (top === undefined || element.closest("[aria-busy=true]")) continue;
    if (top > element.scrollHeight - element.clientHeight + 1) continue;
    element.scrollTo({ left, top });
    unrestored.delete(name);
  }
  if (unrestored.size > 0) requestAnimationFrame(restoreScrolls);
}

for (const type of ["wheel", "pointerdown", "keydown"])
  addEventListener(type, () => unrestored.clear(), { capture: true, passive: true });

/** Call it when the browser has moved to another entry of its history, before that is drawn. */
export function enterVisit(view: string): void {
  for (const [name, element] of scrollers())
    current.scrolls.set(name, unrestored.get(name) ?? [element.scrollLeft, element.scrollTop]);
  const known = visits.get(history.state as number);
  const state = new Map(view === current.view ? current.state : []);
  current = known ?? { view, scrolls: new Map(), state };
  if (!known) {
    const id = Math.random();
    visits.set(id, current);
    history.replaceState(id, "");
  }
  unrestored = new Map(current.scrolls);
  requestAnimationFrame(restoreScrolls);
}

/** State that lasts while the view does, and that Back restores. */
export function useVisitState<T>(name: string): [T | undefined, (value: T | undefined) => void] {
  const [, redraw] = useRedraw();
  const set = (value: T | undefined) => {
    current.state.set(name, value);
    redraw();
  };
  return [current.state.get(name) as T | undefined, set];
}
