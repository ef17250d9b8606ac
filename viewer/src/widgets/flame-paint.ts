import {
  firstAbove,
  heightOf,
  roundStep,
  type Curve,
  type Lane,
  type TimeRange,
  type Track,
} from "../model/tracks";

export const labelWidth = 190;
export const axisHeight = 24;

export interface Spot {
  track: number;
  span: number;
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
  marked?: Spot;
  /** Spans whose name lacks this text are dimmed. */
  search: string;
}

const hues = [212, 28, 152, 265, 46, 188, 328, 96, 236, 12, 172, 292];

export function hueOf(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; ++i) hash = (hash * 31 + name.charCodeAt(i)) >>> 0;
  return hues[hash % hues.length] ?? 0;
}

class Painter {
  private readonly scale: number;
  private readonly colours = new Map<string, string>();

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly scene: Scene,
  ) {
    this.scale = (scene.width - labelWidth) / (scene.range.to - scene.range.from);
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
      else this.lane(track, y, scene.marked?.track === index ? scene.marked.span : undefined);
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
    const x = labelWidth + (time - this.scene.range.from) * this.scale;
    return Math.min(Math.max(x, labelWidth), this.scene.width);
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
    pen.fillRect(labelWidth - 1, 0, 1, scene.height);
    pen.fillStyle = this.colour("muted");
    // Three digits cannot tell close ticks apart, so those count from the first.
    const first = ticks[0] ?? 0;
    const relative = first > 5 * (scene.range.to - scene.range.from);
    for (const tick of ticks) {
      const text =
        relative && tick > first ? `+${scene.formatTime(tick - first)}` : scene.formatTime(tick);
      pen.fillText(text, this.xOf(tick) + 4, axisHeight / 2);
    }
  }

  private text(text: string, x: number, y: number, room: number): void {
    if (room < 16) return;
    const width = this.pen.measureText(text).width;
    const kept = Math.floor((text.length * room) / width) - 2;
    if (width <= room) this.pen.fillText(text, x, y);
    else if (kept > 1) this.pen.fillText(`${text.slice(0, kept)}…`, x, y, room);
  }

  private label(track: Track, y: number): void {
    const open = track.kind === "lane" ? track.open : undefined;
    if (track.label) {
      this.pen.fillStyle = this.colour(open === undefined ? "line-soft" : "line");
      this.pen.fillRect(0, y - 1, this.scene.width, 1);
    }
    this.pen.fillStyle = this.colour(open === undefined ? "muted" : "text");
    const middle = y + Math.min(heightOf(track), 24) / 2;
    if (open !== undefined) this.pen.fillText(open ? "▾" : "▸", 8, middle);
    this.text(track.label, 22, middle, labelWidth - 28);
    if (track.kind === "curve")
      this.text(`peak ${track.format(track.peak)}`, 22, middle + 16, labelWidth - 28);
  }

  private lane(lane: Lane, top: number, marked: number | undefined): void {
    const { pen, scene } = this;
    const y = top + (heightOf(lane) - 19) / 2;
    for (let span = firstAbove(lane.ends, scene.range.from); span < lane.starts.length;) {
      const start = lane.starts[span] ?? 0;
      if (start > scene.range.to) break;
      const x = this.xOf(start);
      const width = Math.max(this.xOf(lane.ends[span] ?? 0) - x, 1);
      const { name, detail, tone } = lane.info(lane.items[span] ?? 0);
      pen.globalAlpha = `${name} ${detail ?? ""}`.toLowerCase().includes(scene.search) ? 1 : 0.18;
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
        pen.fillStyle = this.colour("text");
        this.text(detail ? `${name}  ${detail}` : name, x + 4, y + 10, width - 8);
      }
      // Spans that end inside the pixel just painted would not show.
      span = firstAbove(lane.ends, start + 1 / this.scale, span + 1);
    }
    pen.globalAlpha = 1;
    if (marked === undefined) return;
    const x = this.xOf(lane.starts[marked] ?? 0);
    pen.strokeStyle = this.colour("text");
    pen.lineWidth = 1.5;
    pen.strokeRect(x, y + 1, Math.max(this.xOf(lane.ends[marked] ?? 0) - x, 1), 17);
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
  if (!pen || scene.width <= labelWidth) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  new Painter(pen, scene).paint();
}
