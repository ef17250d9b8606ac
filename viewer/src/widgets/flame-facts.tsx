import type { JSX } from "preact";
import type { Track } from "../model/tracks";

/** One line about a span or a sample. */
export function Facts({ track, span }: { track: Track; span: number }): JSX.Element | null {
  if (track.kind === "curve") {
    const value = track.values[span];
    return value === undefined ? null : <b>{`${track.label}: ${track.format(value)}`}</b>;
  }
  const item = track.items[span];
  if (item === undefined) return null;
  const { name, detail } = track.info(item);
  return (
    <>
      <b class="clip" title={name}>
        {name}
      </b>
      <span class="clip detail" title={detail}>
        {detail}
      </span>
      <span class="facts">
        {track.facts(item).map((fact) => (
          <span class="muted">{fact}</span>
        ))}
      </span>
    </>
  );
}

interface TooltipProps {
  x: number;
  y: number;
  chart: { width: number; height: number };
  track: Track;
  span: number | undefined;
  onLabel: boolean;
}

/** The full text of the label or span under the pointer, on whichever side has more room. */
export function Tooltip({ x, y, chart, track, span, onLabel }: TooltipProps): JSX.Element | null {
  const item = track.kind === "lane" ? track.items[span ?? -1] : undefined;
  const info = track.kind === "lane" && item !== undefined ? track.info(item) : undefined;
  const title = onLabel ? track.label : info?.name;
  if (!title) return null;
  const isLeft = x > chart.width / 2;
  const isAbove = y > chart.height / 2;
  const style = {
    left: x + (isLeft ? -10 : 10),
    top: y + (isAbove ? -14 : 18),
    translate: `${isLeft ? "-100%" : 0} ${isAbove ? "-100%" : 0}`,
    maxWidth: Math.min((isLeft ? x : chart.width - x) - 16, 560),
  };
  return (
    <div class="flame-tooltip" role="tooltip" style={style}>
      <b>{title}</b> {info?.detail}
    </div>
  );
}
