import type { JSX } from "preact";
import type { Caveat } from "../data/types";
import { formatCount } from "../model/format";

/** What was lost, assumed or not measured. */
export function Caveats({ caveats }: { caveats: Caveat[] }): JSX.Element {
  return (
    <>
      {caveats.map(({ explanation, count }) => (
        <p class="notice">
          {explanation} {count > 1 && <span class="tag warn">{formatCount(count)} times</span>}
        </p>
      ))}
    </>
  );
}
