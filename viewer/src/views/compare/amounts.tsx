import type { JSX } from "preact";
import type { MeasuredIn } from "../../data/compare-types";
import { formatBytes, formatChange, formatCount, formatDuration } from "../../model/format";

export const formats: Record<MeasuredIn, (value: number | null) => string> = {
  ns: formatDuration,
  bytes: formatBytes,
  count: formatCount,
};

export function Change({ by, unit }: { by: number | null; unit: MeasuredIn }): JSX.Element {
  return <span class={by ? (by > 0 ? "bad" : "good") : ""}>{formatChange(by, formats[unit])}</span>;
}
