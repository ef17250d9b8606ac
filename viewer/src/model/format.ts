/** Stands for a value that was not measured. */
const absent = "–";

function scaled(value: number, units: string[]): string {
  let size = Math.abs(value);
  let unit = 0;
  for (; size >= 999.5 && unit < units.length - 1; ++unit) size /= 1000;
  const digits = unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${value < 0 ? "-" : ""}${size.toFixed(digits)} ${units[unit] ?? ""}`;
}

export function formatDuration(nanoseconds: number | null): string {
  return nanoseconds === null ? absent : scaled(nanoseconds, ["ns", "µs", "ms", "s"]);
}

export function formatBytes(bytes: number | null): string {
  return bytes === null ? absent : scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);
}

/** Marks a measurement of something that did not finish. */
export function lowerBound(text: string, atLeast: boolean | undefined): string {
  return atLeast && text !== absent ? `≥ ${text}` : text;
}

const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

export function formatCount(count: number | null): string {
  return count === null ? absent : counts.format(count);
}

export function formatChange(
  change: number | null,
  format: (size: number) => string = formatCount,
): string {
  if (change === null) return absent;
  return (change > 0 ? "+" : change < 0 ? "−" : "") + format(Math.abs(change));
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

export function capitalised(title: string): string {
  return title.charAt(0).toUpperCase() + title.slice(1);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Whether each word of `query` is in one of the texts, in any case. */
export function matchesWords(query: string, ...texts: (string | null)[]): boolean {
  const all = texts.join(" ").toLowerCase();
  return query
    .toLowerCase()
    .split(" ")
    .every((word) => all.includes(word));
}

/** A message of the command line, which starts in lower case, as a sentence. Names stay as they are. */
export function sentence(message: string): string {
  const text = message.replace(/^(?!passtrace)[a-z](?=[a-z]*[ ,])/, (first) => first.toUpperCase());
  return /[.?…]$/.test(text) ? text : `${text}.`;
}
