import {
  firstAbove,
  heightOf,
  roundStep,
  type Curve,
  type Lane,
  type Spot,
  type TimeRange,
  type Track,
} from "../model/tracks";

export const axisHeight = 24;

/** Of the column of labels, in a chart of this width. */
export function labelWidthIn(width: number): number {
  return Math.min(Math.round(width * 0.22), 190);
}

export interface Scene {
  tracks: Track[];
  /** Where each track starts, below the axis. */
  tops: number[];
  range: TimeRange;
  width: number;
  height: number;
  scrollTop: number;
  formatTime: (time: number) => string;
  selected?: Spot;
  hovered?: Spot;
  /** For each name, where the part starts that tells it from the others. */
  cuts: Map<string, number>;
}

/** Red is for what failed. */
const hues = [212, 30, 152, 265, 46, 188, 310, 96, 236, 68, 172, 288];

export function hueOf(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; ++i) hash = (hash * 31 + name.charCodeAt(i)) >>> 0;
  return hues[hash % hues.length] ?? 0;
}

class Painter {
  private readonly left: number;
  private readonly scale: number;
  private readonly colours = new Map<string, string>();

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly scene: Scene,
  ) {
    this.left = labelWidthIn(scene.width);
    this.scale = (scene.width - this.left) / (scene.range.to - scene.range.from);
  }

  paint(): void {
    const { pen, scene } = this;
    pen.font = `11px ${this.colour("sans")}`;
    pen.textBaseline = "middle";
    const ticks = this.ticks();
    pen.fillStyle = this.colour("line-soft");
    for (const tick of ticks) pen.fillRect(Math.round(this.xOf(tick)), 0, 1, scene.height);

    for (let index = Math.max(firstAbove(scene.tops, scene.scrollTop) - 1, 0); ; ++index) {
      const track = scene.tracks[index];
      const y = (scene.tops[index] ?? 0) - scene.scrollTop + axisHeight;
      if (!track || y > scene.height) break;
      if (track.kind === "curve") this.curve(track, y);
      else this.lane(track, index, y + (heightOf(track) - 19) / 2);
      this.label(track, y);
    }
    this.axis(ticks);
  }

  private colour(name: string): string {
    let value = this.colours.get(name);
    if (value === undefined) {
      value = getComputedStyle(this.pen.canvas).getPropertyValue(`--${name}`);
      this.colours.set(name, value);
    }
    return value;
  }

  private xOf(time: number): number {
    const x = this.left + (time - this.scene.range.from) * this.scale;
    return Math.min(Math.max(x, this.left), this.scene.width);
  }

  private ticks(): number[] {
    const { from, to } = this.scene.range;
    const step = roundStep(Math.max(110 / this.scale, 1));
    const ticks = [];
    for (let tick = Math.ceil(from / step) * step; tick < to; tick += step) ticks.push(tick);
    return ticks;
  }

  private axis(ticks: number[]): void {
    const { pen, scene } = this;
    pen.fillStyle = this.colour("panel");
    pen.fillRect(0, 0, scene.width, axisHeight);
    pen.fillStyle = this.colour("line");
    pen.fillRect(0, axisHeight - 1, scene.width, 1);
    pen.fillRect(this.left - 1, 0, 1, scene.height);
    pen.fillStyle = this.colour("muted");
    // Three digits cannot tell close ticks apart, so those count from the first.
    const first = ticks[0] ?? 0;
    const relative =
      first > 5 * (scene.range.to - scene.range.from) &&
      scene.formatTime(first) === scene.formatTime(first + 1);
    for (const tick of ticks) {
      const text =
        relative && tick > first ? `+${scene.formatTime(tick - first)}` : scene.formatTime(tick);
      pen.fillText(text, this.xOf(tick) + 4, axisHeight / 2);
    }
  }

  /** What comes before `telling` gives way first. */
  private text(text: string, x: number, y: number, room: number, telling = 0): void {
    if (room < 16) return;
    const width = this.pen.measureText(text).width;
    const kept = Math.floor((text.length * room) / width) - 2;
    const head = Math.floor(kept / 3);
    const resume = Math.min(telling, text.length - (kept - head));
    if (width <= room) this.pen.fillText(text, x, y);
    else if (kept > 8 && telling > kept - 8 && resume > head + 1)
      this.text(`${text.slice(0, head)}…${text.slice(resume)}`, x, y, room);
    else if (kept > 1) this.pen.fillText(`${text.slice(0, kept)}…`, x, y, room);
  }

  private label(track: Track, y: number): void {
    const { pen, scene } = this;
    const heading = track.kind === "lane" && track.open !== undefined ? track : undefined;
    const isBad = heading?.info(heading.items[0] ?? 0).tone === "bad";
    if (track.label) {
      pen.fillStyle = this.colour(heading ? "line" : "line-soft");
      pen.fillRect(0, y - 1, scene.width, 1);
    }
    pen.fillStyle = this.colour(isBad ? "bad" : heading ? "text" : "muted");
    const middle = y + Math.min(heightOf(track), 24) / 2;
    if (heading) pen.fillText(heading.open ? "▾" : "▸", 8, middle);
    if (isBad) pen.fillText("✕", this.left - 16, middle);
    const room = this.left - (isBad ? 42 : 28);
    this.text(track.label, 22, middle, room, scene.cuts.get(track.label));
    if (track.kind === "curve")
      this.text(`peak ${track.format(track.peak)}`, 22, middle + 16, room);
  }

  private lane(lane: Lane, index: number, y: number): void {
    const { pen, scene } = this;
    pen.globalAlpha = lane.found ? 0.18 : 1;
    this.spans(lane, y, lane.open === undefined ? 1 : 3);
    pen.globalAlpha = 1;
    // On top of the others, as a match may be far narrower than a pixel.
    if (lane.found) this.spans(lane.found, y, 3);
    for (const spot of [scene.hovered, scene.selected]) {
      if (spot?.track !== index) continue;
      const [start, end] = [lane.starts[spot.span] ?? 0, lane.ends[spot.span] ?? 0];
      if (end < scene.range.from || start > scene.range.to) continue;
      const x = this.xOf(start);
      pen.strokeStyle = this.colour("text");
      pen.lineWidth = spot === scene.selected ? 2 : 1;
      pen.strokeRect(x, y + 1, Math.max(this.xOf(end) - x, 1), 17);
    }
  }

  private spans(lane: Lane, y: number, leastWidth: number): void {
    const { pen, scene } = this;
    for (let span = firstAbove(lane.ends, scene.range.from - 1); span < lane.starts.length;) {
      const start = lane.starts[span] ?? 0;
      if (start > scene.range.to) break;
      const x = Math.min(this.xOf(start), scene.width - leastWidth);
      const width = Math.max(this.xOf(lane.ends[span] ?? 0) - x, leastWidth);
      const { name, detail, tone } = lane.info(lane.items[span] ?? 0);
      pen.fillStyle = tone
        ? this.colour(`span-${tone}`)
        : `hsl(${hueOf(name)} ${this.colour("span-shade")})`;
      pen.fillRect(x, y + 1, width > 3 ? width - 1 : width, 17);
      if (lane.ends[span] === start) {
        // An instant, such as a GPU barrier, has its name beside it if the next one leaves room.
        pen.fillRect(x - 1, y + 1, 4, 17);
        pen.fillStyle = this.colour("muted");
        this.text(name, x + 7, y + 10, this.xOf(lane.starts[span + 1] ?? Infinity) - x - 12);
      } else if (width > 28) {
        pen.fillStyle = this.colour(tone === "bad" ? "page" : "text");
        this.caption(name, detail ?? "", x + 4, y + 10, width - 8);
      }
      // Spans that end inside the pixel just painted would not show.
      span = firstAbove(lane.ends, start + 1 / this.scale, span + 1);
    }
  }

  private caption(name: string, detail: string, x: number, y: number, room: number): void {
    this.text(name, x, y, room, this.scene.cuts.get(name));
    const taken = this.pen.measureText(`${name}  `).width;
    this.text(detail, x + taken, y, room - taken, this.scene.cuts.get(detail));
  }

  private curve(curve: Curve, top: number): void {
    const { pen, scene } = this;
    const bottom = top + heightOf(curve) - 2;
    const first = Math.max(firstAbove(curve.times, scene.range.from) - 1, 0);
    const last = Math.min(firstAbove(curve.times, scene.range.to), curve.times.length - 1);
    pen.beginPath();
    pen.moveTo(this.xOf(curve.times[first] ?? 0), bottom);
    for (let sample = first; sample <= last; ++sample) {
      const share = (curve.values[sample] ?? 0) / (curve.peak || 1);
      pen.lineTo(this.xOf(curve.times[sample] ?? 0), bottom - share * (bottom - top - 4));
    }
    pen.lineTo(this.xOf(curve.times[last] ?? 0), bottom);
    pen.fillStyle = this.colour("accent-soft");
    pen.fill();
    pen.strokeStyle = this.colour("accent");
    pen.lineWidth = 1;
    pen.stroke();
  }
}

export function paintScene(canvas: HTMLCanvasElement, scene: Scene): void {
  canvas.width = scene.width * devicePixelRatio;
  canvas.height = scene.height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  if (!pen || scene.width === 0) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  new Painter(pen, scene).paint();
}
