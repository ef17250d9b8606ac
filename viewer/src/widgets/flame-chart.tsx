import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import {
  firstAbove,
  heightOf,
  rangeWithin,
  spanNear,
  type TimeRange,
  type Track,
} from "../model/tracks";
import { navigate, numberIn, update, useRoute } from "../route";
import { useTheme } from "../theme";
import { axisHeight, labelWidth, paintScene, type Spot } from "./flame-paint";
import { runKey, type KeyActions } from "./keys";
import { useViewport } from "./viewport";

interface Props {
  label: string;
  tracks: Track[];
  whole: TimeRange;
  formatTime: (time: number) => string;
}

/** A zoomable chart of spans. The range in view is the route's `from` and `to`. */
export function FlameChart({ label, tracks, whole, formatTime }: Props): JSX.Element {
  const { params } = useRoute();
  const theme = useTheme();
  const { ref: scroller, width, height, scrollTop } = useViewport();
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ x: number; from: number; moved: boolean } | null>(null);
  const [marked, setMarked] = useState<Spot>();

  const askedFrom = numberIn(params.from) ?? whole.from;
  const range = rangeWithin(whole, askedFrom, (numberIn(params.to) ?? whole.to) - askedFrom);
  const length = range.to - range.from;
  const perPixel = length / (width - labelWidth);
  const search = params.find?.toLowerCase() ?? "";
  const tops = useMemo(() => {
    let top = 0;
    return [0, ...tracks.map((track) => (top += heightOf(track)))];
  }, [tracks]);

  // The chart is all that its view holds, so it takes the keys at once.
  useLayoutEffect(() => canvas.current?.focus({ preventScroll: true }), []);

  const { from, to } = range;
  useLayoutEffect(() => {
    const scene = {
      tracks,
      tops,
      range: { from, to },
      width,
      height,
      scrollTop,
      formatTime,
      marked,
      search,
    };
    if (canvas.current) paintScene(canvas.current, scene);
  }, [tracks, tops, from, to, width, height, scrollTop, formatTime, marked, search, theme]);

  const show = (start: number, span: number) => {
    const next = rangeWithin(whole, start, span);
    const all = next.to - next.from >= whole.to - whole.from;
    update(
      all ? { from: null, to: null } : { from: Math.round(next.from), to: Math.round(next.to) },
      "replace",
    );
  };
  const zoom = (factor: number, around: number) =>
    show(around - (around - from) * factor, length * factor);
  const timeAt = (x: number) => from + Math.max(x - labelWidth, 0) * perPixel;

  const spotAt = ({ offsetX, offsetY }: MouseEvent): Spot | undefined => {
    const index = firstAbove(tops, offsetY - axisHeight + scrollTop) - 1;
    const track = tracks[index];
    if (!track || offsetY < axisHeight) return undefined;
    if (track.kind === "curve")
      return { track: index, span: firstAbove(track.times, timeAt(offsetX)) - 1 };
    if (track.open !== undefined) return { track: index, span: 0 };
    const span = offsetX < labelWidth ? undefined : spanNear(track, timeAt(offsetX), 2 * perPixel);
    return span === undefined ? undefined : { track: index, span };
  };
  const linkAt = (spot: Spot | undefined) => {
    const track = spot && tracks[spot.track];
    return track?.kind === "lane"
      ? track.info(track.items[spot?.span ?? 0] ?? 0).link?.()
      : undefined;
  };
  const follow = (spot: Spot | undefined) => {
    const link = linkAt(spot);
    if (link) navigate(link);
  };

  const markedTrack = marked && tracks[marked.track];
  const markedLane = markedTrack?.kind === "lane" ? markedTrack : undefined;
  const markedStart = markedLane?.starts[marked?.span ?? 0] ?? from;
  const markedEnd = markedLane?.ends[marked?.span ?? 0] ?? to;
  const centre = (Math.max(markedStart, from) + Math.min(markedEnd, to)) / 2;

  const moveMark = (rows: number, spans: number) => {
    let index = marked ? marked.track + rows : 0;
    while (tracks[index]?.kind === "curve") index += rows || 1;
    const lane = tracks[index];
    if (lane?.kind !== "lane") return;
    const span = marked && spans ? marked.span + spans : spanNear(lane, centre, Infinity);
    const start = lane.starts[span ?? -1];
    if (span === undefined || start === undefined) return;
    setMarked({ track: index, span });
    if (start > to || (lane.ends[span] ?? 0) < from) show(start - length / 2, length);
    const top = tops[index] ?? 0;
    if (top < scrollTop || top > scrollTop + height - 2 * axisHeight)
      scroller.current?.scrollTo(0, top - height / 2);
  };

  const keys: KeyActions = {
    w: () => zoom(0.7, centre),
    s: () => zoom(1 / 0.7, centre),
    a: () => show(from - length / 8, length),
    d: () => show(from + length / 8, length),
    f: () => show(markedStart, markedEnd - markedStart),
    0: () => show(whole.from, Infinity),
    ArrowLeft: () => moveMark(0, -1),
    ArrowRight: () => moveMark(0, 1),
    ArrowUp: () => moveMark(-1, 0),
    ArrowDown: () => moveMark(1, 0),
    Enter: () => follow(marked),
  };

  return (
    <div class="flame">
      <div class="flame-scroller" ref={scroller}>
        <div style={{ height: Math.max((tops.at(-1) ?? 0) + axisHeight, height) }}>
          <canvas
            ref={canvas}
            tabIndex={0}
            role="application"
            aria-label={label}
            data-main
            style={{ width, height, cursor: linkAt(marked) ? "pointer" : "default" }}
            onKeyDown={(event) => runKey(keys, event)}
            onWheel={(event) => {
              const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
              // The plain wheel scrolls where there is anything to scroll to.
              if (
                !sideways &&
                !event.ctrlKey &&
                !event.metaKey &&
                (tops.at(-1) ?? 0) + axisHeight > height
              )
                return;
              event.preventDefault();
              if (sideways) show(from + (event.deltaX || event.deltaY) * perPixel, length);
              else zoom(Math.exp(event.deltaY / 300), timeAt(event.offsetX));
            }}
            onPointerDown={(event) => {
              if (event.button !== 0) return;
              drag.current = { x: event.clientX, from, moved: false };
              event.currentTarget.setPointerCapture(event.pointerId);
            }}
            onPointerMove={(event) => {
              const held = drag.current;
              if (held && Math.abs(event.clientX - held.x) > 3) held.moved = true;
              if (held?.moved) show(held.from - (event.clientX - held.x) * perPixel, length);
              else setMarked(spotAt(event));
            }}
            onPointerUp={(event) => {
              if (drag.current?.moved === false) follow(spotAt(event));
              drag.current = null;
            }}
          />
        </div>
      </div>
      <div class="status-line" role="status">
        {marked && markedTrack ? (
          <Facts track={markedTrack} span={marked.span} />
        ) : (
          <span class="muted">
            Ctrl+wheel or W and S zoom · drag or A and D pan · arrows select · F fits · 0 resets
          </span>
        )}
      </div>
    </div>
  );
}

function Facts({ track, span }: { track: Track; span: number }): JSX.Element | null {
  if (track.kind === "curve") {
    const value = track.values[span];
    return value === undefined ? null : <b>{`${track.label}: ${track.format(value)}`}</b>;
  }
  const item = track.items[span];
  if (item === undefined) return null;
  const { name, detail } = track.info(item);
  return (
    <>
      <b>{name}</b>
      <span class="clip">{detail}</span>
      {track.facts(item).map((fact) => (
        <span class="muted">{fact}</span>
      ))}
    </>
  );
}
