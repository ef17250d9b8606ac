import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useAnswer } from "../data/client";

/** Looks again whenever the user comes back to the page, as from a terminal. */
export function OutdatedNotice(): JSX.Element {
  const [visit, setVisit] = useState(0);
  useEffect(() => {
    const count = () => setVisit((last) => last + 1);
    addEventListener("focus", count);
    return () => removeEventListener("focus", count);
  }, []);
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
