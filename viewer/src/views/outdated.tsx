import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { useAnswer } from "../data/client";
import { useRedraw } from "../redraw";

/** Looks again whenever the user comes back to the page, as from a terminal. */
export function OutdatedNotice(): JSX.Element {
  const [visit, count] = useRedraw();
  useEffect(() => {
    addEventListener("focus", count);
    return () => removeEventListener("focus", count);
  }, [count]);
  const { data } = useAnswer("outdated", { visit });
  return (
    <>
      {data?.notices.map((notice) => (
        <p class="notice" role="status">
          {notice}
        </p>
      ))}
    </>
  );
}
