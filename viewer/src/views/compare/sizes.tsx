import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { CurvePoint, Side } from "../../data/compare-types";
import { formatChange, formatCount, formatDuration } from "../../model/format";
import { useViewport } from "../../widgets/viewport";
import { SideLetter, SideLink, sides } from "./sides";

const places = ["", "most", "2nd", "3rd"];
const height = 150;
const margin = { left: 46, right: 10, top: 18, bottom: 18 };

interface ChartProps {
  curve: CurvePoint[];
  marked?: CurvePoint;
  onMark: (point: CurvePoint) => void;
}

/** Each point has a column of the same width, in which both sizes are level. */
function SizeChart({ curve, marked, onMark }: ChartProps): JSX.Element {
  const { ref, width } = useViewport();
  const most = curve.reduce((most, point) => Math.max(most, point.size_a, point.size_b), 1);
  const column = Math.max(width - margin.left - margin.right, 0) / curve.length;
  const x = (index: number) => margin.left + index * column;
  const y = (size: number) =>
    margin.top + (1 - size / most) * (height - margin.top - margin.bottom);
  const pathOf = (side: Side) =>
    curve
      .map((point, i) => `${i === 0 ? `M${x(0)} ` : "V"}${y(point[`size_${side}`])}H${x(i + 1)}`)
      .join("");
  return (
    <div class="size-chart" ref={ref}>
      <svg width={width} height={height} role="img" aria-label="Both sizes after each pass">
        {curve.map((point, index) => (
          <g onClick={() => onMark(point)}>
            <title>{`${point.pass}: ${formatCount(point.size_a)} in A, ${formatCount(point.size_b)} in B`}</title>
            <rect
              class={point === marked ? "marked" : point.parting === null ? "" : "parting"}
              x={x(index)}
              y={margin.top}
              width={column}
              height={y(0) - margin.top}
            />
            {point.parting !== null && (
              <text class="place" x={x(index + 0.5)} y={margin.top - 5}>
                {point.parting}
              </text>
            )}
            {point.level !== curve[index - 1]?.level && (
              <>
                <line x1={x(index)} x2={x(index)} y1={margin.top} y2={height - 3} />
                <text x={x(index) + 4} y={height - 4}>
                  {point.level}
                </text>
              </>
            )}
          </g>
        ))}
        {[0, most].map((size) => (
          <>
            <line x1={x(0)} x2={x(curve.length)} y1={y(size)} y2={y(size)} />
            <text class="size" x={margin.left - 6} y={y(size) + 4}>
              {formatCount(size)}
            </text>
          </>
        ))}
        <path class="side-b" d={pathOf("b")} />
        <path class="side-a" d={pathOf("a")} />
      </svg>
    </div>
  );
}

interface Props {
  curve: CurvePoint[];
  symbol: string;
  /** In place of what each pass added. */
  showsTime: boolean;
  stale: boolean;
}

export function Sizes({ curve, symbol, showsTime, stale }: Props): JSX.Element {
  const [marked, setMarked] = useState<CurvePoint>();
  const mark = (point: CurvePoint) => {
    setMarked(point);
    const row = document.querySelector(
      `.size-table tbody :nth-child(${curve.indexOf(point) + 1} of tr)`,
    );
    row?.scrollIntoView({ block: "nearest" });
  };
  const cellsOf = (point: CurvePoint, side: Side) => {
    const step = point[`step_${side}`];
    const growth = point[`growth_${side}`];
    return (
      <>
        <td class="step-cell">
          {step !== null && (
            <SideLink side={side} step={step} symbol={symbol}>
              {step}
            </SideLink>
          )}
        </td>
        <td>{formatCount(point[`size_${side}`])}</td>
        <td class={point.growth_a === point.growth_b ? "muted" : undefined}>
          {showsTime
            ? formatDuration(point[`time_ns_${side}`])
            : growth
              ? formatChange(growth)
              : ""}
        </td>
      </>
    );
  };
  return (
    <section class="pane sizes" aria-label="Sizes" aria-busy={stale}>
      <div class="bar slim">
        <h2 class="grow clip">Instructions through both pipelines</h2>
        {sides.map((side) => (
          <span class={`line-key side-${side}`}>
            <SideLetter side={side} />
          </span>
        ))}
      </div>
      <SizeChart curve={curve} marked={marked} onMark={mark} />
      <div class="scrolls size-table">
        <table>
          <thead>
            <tr>
              <th>Pass</th>
              <th>Parts</th>
              {sides.map((side) => (
                <>
                  <th class="step-cell">
                    Step <SideLetter side={side} />
                  </th>
                  <th>Size</th>
                  <th>{showsTime ? "Time" : "Added"}</th>
                </>
              ))}
            </tr>
          </thead>
          <tbody>
            {curve.map((point) => (
              <tr
                class={point === marked ? "marked" : point.parting === null ? "" : "parting"}
                onClick={() => setMarked(point)}
              >
                <td class="clip" title={`${point.pass} (${point.level})`}>
                  {point.pass}
                </td>
                <td>{places[point.parting ?? 0]}</td>
                {sides.map((side) => cellsOf(point, side))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
