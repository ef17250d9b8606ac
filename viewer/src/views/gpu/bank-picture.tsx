import type { JSX } from "preact";
import type { Conflict } from "../../data/gpu-types";
import { plural } from "../../model/format";
import { useViewport } from "../../widgets/viewport";

// In pixels. The cells shrink to fit, and the labels never do.
const left = 34;
const top = 32;
const largestCell = 14;
const tallestGrid = 260;

function count<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => make(index));
}

/** One wave's LDS access: a column for each lane, and a mark in each bank that it touches. */
export function BankPicture({ conflict }: { conflict: Conflict }): JSX.Element {
  const { lanes, banks } = conflict;
  const { ref, width: room } = useViewport();
  const laneCount = lanes.some(({ lane }) => lane >= 32) ? 64 : 32;
  const across = Math.min(Math.max(Math.floor((room - left - 1) / laneCount), 3), largestCell);
  const down = Math.min(across, Math.floor(tallestGrid / banks));
  const width = laneCount * across;
  const height = banks * down;
  const gridLines = [
    ...count(laneCount + 1, (lane) => `M${left + lane * across + 0.5},${top}v${height}`),
    ...count(banks + 1, (bank) => `M${left},${top + bank * down + 0.5}h${width}`),
  ];
  return (
    <div class="banks" ref={ref}>
      <svg width={left + width + 1} height={top + height + 1} role="img" aria-label="Lanes by bank">
        <text x={left} y={11}>
          lane →
        </text>
        <text x={0} y={top - 5}>
          bank
        </text>
        {lanes.map(
          ({ lane, phase }) =>
            phase % 2 === 1 && (
              <rect class="phase" x={left + lane * across} y={top} width={across} height={height} />
            ),
        )}
        <path d={gridLines.join("")} />
        {count(laneCount / 8, (group) => (
          <text x={left + 8 * group * across} y={top - 5}>
            {8 * group}
          </text>
        ))}
        {count(banks / 8, (group) => (
          <text x={left - 5} y={top + 8 * group * down + 9} text-anchor="end">
            {8 * group}
          </text>
        ))}
        {lanes.flatMap(({ lane, phase, words }) =>
          words.map(({ address, bank, rivals }) => (
            <rect
              class={rivals > 0 ? "clash" : "alone"}
              x={left + lane * across + 1}
              y={top + bank * down + 1}
              width={across - 1}
              height={down - 1}
            >
              <title>{`lane ${lane}, phase ${phase}: address ${address}, bank ${bank}, with ${plural(rivals, "other word")}`}</title>
            </rect>
          )),
        )}
      </svg>
      <p class="muted">
        The worst access, as its widest instruction serves it. Red lanes want different words of one
        bank in one phase, so they take turns. Shading tells neighbouring phases apart.
      </p>
    </div>
  );
}
