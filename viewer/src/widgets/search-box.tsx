import type { JSX } from "preact";
import { update, useRoute } from "../route";
import { focusMain } from "./keys";

/** Keeps its text in the route's `find`. Down moves on to the rows that it filters. */
export function SearchBox({
  label,
  onEnter,
}: {
  label: string;
  onEnter?: (backward: boolean) => void;
}): JSX.Element {
  const { params } = useRoute();
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      value={params.find ?? ""}
      onInput={(event) => update({ find: event.currentTarget.value, row: null }, "replace")}
      onKeyDown={(event) => {
        if (event.key === "Enter") onEnter?.(event.shiftKey);
        if (event.key === "Escape") event.currentTarget.blur();
        if (event.key === "ArrowDown") focusMain();
      }}
    />
  );
}

export function focusSearchBox(): void {
  document.querySelector<HTMLInputElement>("main input[type=search]")?.select();
}
