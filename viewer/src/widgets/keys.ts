import { useLayoutEffect } from "preact/hooks";

export type KeyActions = Record<string, ((event: KeyboardEvent) => void) | undefined>;

/** Runs the action for a key that was pressed alone. */
export function runKey(actions: KeyActions, event: KeyboardEvent): void {
  const action = actions[event.key];
  if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
}

/** Keys that work anywhere on the page, except while the user types. */
export function useKeys(actions: KeyActions): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const typing =
        event.target instanceof Element && event.target.matches("input[type=search], select");
      if (!typing) runKey(actions, event);
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
