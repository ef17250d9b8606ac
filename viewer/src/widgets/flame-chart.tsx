import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { tellingParts } from "../model/names";
import {
  findSpan,
  firstAbove,
  heightOf,
  nameOfSpan,
  rangeWithin,
  spanNear,
  type Spot,
  type TimeRange,
  type Track,
} from "../model/tracks";
import { navigate, numberIn, update, useRoute } from "../route";
import { useTheme } from "../theme";
import { Facts, Tooltip } from "./flame-facts";
import { axisHeight, labelWidthIn, paintScene } from "./flame-paint";
import { runKey, useKeys } from "./keys";
import { useViewport } from "./viewport";

interface Props {
  label: string;
  tracks: Track[];
  whole: TimeRange;
  formatTime: (time: number) => string;
  /** More tracks are on their way. */
  loading?: boolean;
  /** The span to scroll to at first, where none is selected. */
  firstInView?: string;
  /** Names that the spans may show, so that a cut one keeps what tells it from the others. */
  names?: string[];
}

/**
 * A zoomable chart of spans. In the route, `from` and `to` are the range in view, `bar` is the
 * selected span, and `fit` asks to zoom to it.
 */
export function FlameChart(props: Props): JSX.Element {
  const { label, tracks, whole, formatTime, loading = false, firstInView, names } = props;
  const { params } = useRoute();
  useTheme(); // A new theme needs a new painting.
  const { ref: scroller, width, height, scrollTop, scrollTo } = useViewport();
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ x: number; from: number; moved: boolean } | null>(null);
  const [pointer, setPointer] = useState<{ x: number; y: number }>();
  const selected = useMemo(() => findSpan(tracks, params.bar), [tracks, params.bar]);

  const askedFrom = numberIn(params.from) ?? whole.from;
  const range = rangeWithin(whole, askedFrom, (numberIn(params.to) ?? whole.to) - askedFrom);
  const length = range.to - range.from;
  const labelWidth = labelWidthIn(width);
  const perPixel = length / (width - labelWidth);
  const labels = tracks.map((track) => track.label).join("\n");
  const cuts = useMemo(
    () => new Map([...tellingParts(names ?? []), ...tellingParts(labels.split("\n"))]),
    [names, labels],
  );
  const tops = useMemo(() => {
    let top = 0;
    return [0, ...tracks.map((track) => (top += heightOf(track)))];
  }, [tracks]);

  // The chart is all that its view holds, so it takes the keys at once.
  useLayoutEffect(() => canvas.current?.focus({ preventScroll: true }), []);

  const { from, to } = range;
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

  const trackAt = (y: number) =>
    y < axisHeight ? -1 : firstAbove(tops, y - axisHeight + scrollTop) - 1;
  const spotAt = (x: number, y: number): Spot | undefined => {
    const index = trackAt(y);
    const track = tracks[index];
    if (track?.kind === "lane" && track.open !== undefined) return { track: index, span: 0 };
    if (!track || x < labelWidth) return undefined;
    if (track.kind === "curve")
      return { track: index, span: firstAbove(track.times, timeAt(x)) - 1 };
    // A match is drawn wider than it is, and over its neighbours.
    const match = track.found && spanNear(track.found, timeAt(x), 3 * perPixel);
    const span =
      match === undefined
        ? spanNear(track, timeAt(x), 2 * perPixel)
        : firstAbove(track.items, track.found?.items[match] ?? 0) - 1;
    return span === undefined ? undefined : { track: index, span };
  };
  const laneAt = (spot: Spot | undefined) => {
    const track = spot && tracks[spot.track];
    return track?.kind === "lane" ? track : undefined;
  };
  const linkAt = (spot: Spot | undefined) => {
    const lane = laneAt(spot);
    return lane?.info(lane.items[spot?.span ?? 0] ?? 0).link?.();
  };
  const extentOf = (spot: Spot | undefined) => ({
    start: laneAt(spot)?.starts[spot?.span ?? 0] ?? from,
    end: laneAt(spot)?.ends[spot?.span ?? 0] ?? to,
  });
  const select = (spot: Spot | undefined) => {
    const lane = laneAt(spot);
    update({ bar: lane && nameOfSpan(lane, spot?.span ?? 0) }, "replace");
  };
  const follow = (spot: Spot | undefined) => {
    select(spot);
    const link = linkAt(spot);
    if (link) navigate(link);
  };

  const hovered = pointer && spotAt(pointer.x, pointer.y);
  const marked = hovered ?? selected;
  useLayoutEffect(() => {
    const scene = { tracks, tops, range, width, height, scrollTop, formatTime, cuts };
    if (canvas.current) paintScene(canvas.current, { ...scene, selected, hovered });
  });

  // Each selection is scrolled to once. Back then brings back where the user had left it.
  const revealed = useRef<{ bar?: string }>();
  useLayoutEffect(() => {
    if (loading || height === 0) return;
    if (revealed.current && revealed.current.bar === params.bar && !params.fit) return;
    const spot = selected ?? (revealed.current ? undefined : findSpan(tracks, firstInView));
    revealed.current = { bar: params.bar };
    const top = spot && tops[spot.track];
    // A process that was chosen for the user needs room for its rows.
    const room = selected ? height - 2 * axisHeight : height / 2;
    if (top !== undefined && (top < scrollTop || top > scrollTop + room))
      scrollTo(top - height / 3);
    if (!params.fit) return;
    const { start, end } = extentOf(selected);
    const margin = Math.max(2 * (end - start), 10);
    show(start - margin, end - start + 2 * margin);
    update({ fit: null }, "replace");
  });
  // The bar under a resting pointer must not take the place of one that a search has found.
  useLayoutEffect(() => {
    if (params.fit) setPointer(undefined);
  }, [params.fit]);

  const extent = extentOf(marked);
  const isInView = extent.end >= from && extent.start <= to;
  const centre = isInView
    ? (Math.max(extent.start, from) + Math.min(extent.end, to)) / 2
    : from + length / 2;

  const moveMark = (rows: number, spans: number) => {
    let index = marked ? marked.track + rows : trackAt(axisHeight);
    while (tracks[index]?.kind === "curve") index += rows || 1;
    const lane = tracks[index];
    if (lane?.kind !== "lane") return;
    const span =
      spans && index === marked?.track ? marked.span + spans : spanNear(lane, centre, Infinity);
    const start = lane.starts[span ?? -1];
    if (span === undefined || start === undefined) return;
    setPointer(undefined);
    select({ track: index, span });
    if (start > to || (lane.ends[span] ?? 0) < from) show(start - length / 2, length);
  };

  // Zooming keeps what is under the pointer in place.
  const pivot = pointer ? timeAt(pointer.x) : centre;
  useKeys({
    w: () => zoom(0.7, pivot),
    s: () => zoom(1 / 0.7, pivot),
    a: () => show(from - length / 8, length),
    d: () => show(from + length / 8, length),
    f: () => show(extent.start, extent.end - extent.start),
    0: () => show(whole.from, Infinity),
    ArrowLeft: () => moveMark(0, -1),
    ArrowRight: () => moveMark(0, 1),
    ArrowUp: () => moveMark(-1, 0),
    ArrowDown: () => moveMark(1, 0),
  });

  const markedTrack = marked && tracks[marked.track];
  const pointedTrack = pointer && tracks[trackAt(pointer.y)];
  return (
    <div class="flame" aria-busy={loading}>
      <div class="flame-scroller" ref={scroller}>
        <div style={{ height: Math.max((tops.at(-1) ?? 0) + axisHeight, height) }}>
          <canvas
            ref={canvas}
            tabIndex={0}
            role="application"
            aria-label={label}
            data-main
            style={{ width, height, cursor: linkAt(hovered) ? "pointer" : "default" }}
            onKeyDown={(event) => runKey({ Enter: () => follow(marked) }, event)}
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
              setPointer(held?.moved ? undefined : { x: event.offsetX, y: event.offsetY });
            }}
            onPointerLeave={() => setPointer(undefined)}
            onPointerUp={(event) => {
              if (drag.current?.moved === false) follow(spotAt(event.offsetX, event.offsetY));
              drag.current = null;
            }}
          />
        </div>
      </div>
      {pointer && pointedTrack && (
        <Tooltip
          {...pointer}
          chart={{ width, height }}
          track={pointedTrack}
          span={hovered?.span}
          onLabel={pointer.x < labelWidth}
        />
      )}
      <div class="status-line" role="status">
        {marked && markedTrack ? (
          <Facts track={markedTrack} span={marked.span} />
        ) : (
          <span class="muted clip">
            Click a bar to open it · Ctrl+wheel or W and S zoom · drag or A and D pan · arrows
            select · F fits · 0 resets
          </span>
        )}
      </div>
    </div>
  );
}
