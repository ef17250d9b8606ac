import { useState } from "preact/hooks";

/** For state that Preact does not hold: how often the component was drawn anew, and how to ask. */
export function useRedraw(): [count: number, redraw: () => void] {
  const [count, setCount] = useState(0);
  const [redraw] = useState(() => () => setCount((last) => last + 1));
  return [count, redraw];
}
