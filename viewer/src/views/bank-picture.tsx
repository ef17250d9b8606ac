import type { JSX } from "preact";
import type { Conflict } from "../data/gpu-types";
import { plural } from "../model/format";

const cell = 10;
const left = 34;
const top = 28;

interface Touch {
  lane: number;
  phase: number;
  bank: number;
  address: number;
}

function touchesOf({ lanes, banks, words_per_lane: words }: Conflict): Touch[] {
  return lanes.flatMap((lane) =>
    Array.from({ length: words }, (_, word) => ({
      ...lane,
      bank: (lane.bank + word) % banks,
      address: lane.address + 4 * word,
    })),
  );
}

/** One wave's LDS access: a column for each lane, and a mark in each bank that it touches. */
export function BankPicture({
  conflict,
  bytes,
}: {
  conflict: Conflict;
  bytes: number | null;
}): JSX.Element {
  const { lanes, banks, stride, padding } = conflict;
  const touches = touchesOf(conflict);
  // Lanes that ask for the same word share one read.
  const rivals = ({ phase, bank }: Touch) =>
    new Set(
      touches
        .filter((other) => other.phase === phase && other.bank === bank)
        .map((other) => other.address >>> 2),
    ).size;
  const laneCount = lanes.some(({ lane }) => lane >= 32) ? 64 : 32;
  const width = laneCount * cell;
  const height = banks * cell;
  const everyEighth = (count: number) => Array.from({ length: count / 8 }, (_, index) => 8 * index);
  const gridLines = [
    ...Array.from(
      { length: laneCount + 1 },
      (_, lane) => `M${left + lane * cell},${top}v${height}`,
    ),
    ...Array.from({ length: banks + 1 }, (_, bank) => `M${left},${top + bank * cell}h${width}`),
  ];
  return (
    <div class="pane banks">
      <div class="bar slim">
        <span class="grow">
          Worst access: <b class="bad">{plural(conflict.cycles, "conflict cycle")}</b>
          {bytes !== null && `, ${bytes} bytes a lane`}
          {stride !== null && `, lanes ${stride} bytes apart`}
        </span>
      </div>
      <svg
        viewBox={`0 0 ${left + width + 8} ${top + height + 4}`}
        role="img"
        aria-label="Lanes by bank"
      >
        <text x={left} y={9}>
          lane →
        </text>
        <text x={0} y={top - 5}>
          bank
        </text>
        {lanes.map(
          ({ lane, phase }) =>
            phase % 2 === 1 && (
              <rect class="phase" x={left + lane * cell} y={top} width={cell} height={height} />
            ),
        )}
        <path d={gridLines.join("")} />
        {everyEighth(laneCount).map((lane) => (
          <text x={left + lane * cell + 1} y={top - 5}>
            {lane}
          </text>
        ))}
        {everyEighth(banks).map((bank) => (
          <text x={left - 5} y={top + bank * cell + 8} text-anchor="end">
            {bank}
          </text>
        ))}
        {touches.map((touch) => (
          <rect
            class={rivals(touch) > 1 ? "clash" : "alone"}
            x={left + touch.lane * cell + 1}
            y={top + touch.bank * cell + 1}
            width={cell - 2}
            height={cell - 2}
            rx={1.5}
          >
            <title>{`lane ${touch.lane}, phase ${touch.phase}: address ${touch.address}, one of ${plural(rivals(touch), "word")} in bank ${touch.bank}`}</title>
          </rect>
        ))}
      </svg>
      <p class="muted">
        Red lanes want different words of one bank in the same phase, so they take turns. Shading
        tells the phases apart.{" "}
        {padding && (
          <b class="good">
            Padding each {padding.row_bytes}-byte row by {padding.extra_bytes} bytes leaves{" "}
            {plural(padding.cycles, "conflict cycle")}.
          </b>
        )}
      </p>
    </div>
  );
}
