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

/** Gives the focus to the view's first table, diff or chart. */
export function focusMain(): HTMLElement | null {
  const main = document.querySelector<HTMLElement>("main :is([role=rowgroup], [data-main])");
  main?.focus({ preventScroll: true });
  return main;
}

/** Hands a key that nothing took to that part of the view, so that it needs no click first. */
export function passArrowKey(event: KeyboardEvent): void {
  const { key, target, defaultPrevented, altKey, ctrlKey, metaKey } = event;
  if (!key.startsWith("Arrow") || defaultPrevented || altKey || ctrlKey || metaKey) return;
  if (target instanceof Element && target.matches("[type=search], select, div[tabindex], canvas"))
    return;
  if (focusMain()?.dispatchEvent(new KeyboardEvent("keydown", { key, cancelable: true })) === false)
    event.preventDefault();
}
