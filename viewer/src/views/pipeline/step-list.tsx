import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { PipelineStep } from "../../data/pipeline-types";
import { formatChange, formatCount, formatDuration, lowerBound, plural } from "../../model/format";
import { tellingParts } from "../../model/names";
import { addressOf, foldSteps, isNotable, madeVersion, type ListItem } from "../../model/steps";
import { linkWith, update, useRoute } from "../../route";
import { useVisitState } from "../../visits";
import { Name } from "../../widgets/name";
import { VirtualList } from "../../widgets/virtual-list";

const noFolds: ListItem[] = [];

interface Props {
  steps: PipelineStep[];
  selected: number;
}

function sizeChange({ moment, size, size_change: change, before }: PipelineStep) {
  if (moment === undefined || size === undefined) return undefined;
  if (before === undefined || typeof change !== "number")
    return <span class="muted">{formatCount(size)}</span>;
  return (
    <span class={change > 0 ? "good" : change < 0 ? "bad" : "muted"}>
      {change ? formatChange(change) : "±0"}
    </span>
  );
}

export function StepList({ steps, selected, showAll }: Props & { showAll: boolean }): JSX.Element {
  const [opened = noFolds, setOpened] = useVisitState<ListItem[]>(
    `folds of ${useRoute().params.unit}`,
  );
  const items = useMemo(() => {
    const isOpened = (index: number) =>
      opened.some((fold) => index >= fold.index && index < (fold.end ?? 0));
    return foldSteps(steps, selected, (index) => showAll || isOpened(index));
  }, [steps, selected, showAll, opened]);
  const cuts = useMemo(() => tellingParts(steps.map((row) => row.pass)), [steps]);

  const renderItem = (place: number) => {
    const item = items[place] as ListItem;
    const row = steps[item.index] as PipelineStep;
    if (item.count) {
      return (
        <button
          key={place}
          class="step-fold"
          tabIndex={-1}
          onClick={() => setOpened([...opened, item])}
        >
          {item.count} unchanged
        </button>
      );
    }
    const isSelected = item.index === selected;
    return (
      <a
        key={place}
        class={isNotable(row) ? "step" : "step muted"}
        href={linkWith(addressOf(row))}
        aria-current={isSelected ? "step" : undefined}
        tabIndex={isSelected ? 0 : -1}
      >
        <Name
          text={row.pass}
          from={cuts.get(row.pass)}
          title={row.on ? `${row.pass} on ${row.on}` : row.pass}
        />
        {madeVersion(row) && row.before === undefined && <span class="tag level">{row.level}</span>}
        {row.status && row.status !== "ok" && <span class="tag bad">{row.status}</span>}
        <span class="figure size">{sizeChange(row)}</span>
        <span class="figure muted time">
          {row.self_ns !== undefined && lowerBound(formatDuration(row.self_ns), row.at_least)}
        </span>
      </a>
    );
  };
  return (
    <VirtualList
      class="steps"
      role="navigation"
      aria-label="Steps"
      count={items.length}
      rowHeight={22}
      row={renderItem}
      reveal={items.findIndex((item) => item.index === selected)}
    />
  );
}

/** The unit's size after each step. A click goes to the last change at or before that point. */
export function SizePlot({ steps, selected }: Props): JSX.Element | null {
  const { outline, largest } = useMemo(() => {
    const largest = steps.reduce((most, row) => Math.max(most, row.size ?? 0), 0);
    const levels = steps.map((row, index) =>
      madeVersion(row) && row.size !== undefined
        ? `H${index}V${100 - (92 * row.size) / largest}`
        : "",
    );
    return { outline: `M0,100${levels.join("")}H${steps.length}V100`, largest };
  }, [steps]);
  if (largest === 0) return null;
  // Every other level is shaded.
  const starts = steps.flatMap((row, index) => (madeVersion(row) && !row.before ? index : []));
  const select = (event: MouseEvent) => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const at = ((event.clientX - box.left) / box.width) * steps.length;
    const row = steps.findLast((step, index) => index <= at && madeVersion(step));
    if (row) update(addressOf(row));
  };
  return (
    <div class="size-plot">
      <p class="muted">
        <span>Size {formatCount(steps[selected]?.size ?? null)}</span>
        <span>peak {formatCount(largest)}</span>
      </p>
      <svg
        viewBox={`0 0 ${steps.length} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Size over ${plural(steps.length, "step")}`}
        onClick={select}
      >
        {starts.map(
          (start, level) =>
            level % 2 === 1 && (
              <rect x={start} width={(starts[level + 1] ?? steps.length) - start} height={100} />
            ),
        )}
        <path d={outline} />
        <line x1={selected + 0.5} x2={selected + 0.5} y1={0} y2={100} />
      </svg>
    </div>
  );
}
