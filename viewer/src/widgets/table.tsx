import type { ComponentChild, JSX } from "preact";
import { useId, useMemo } from "preact/hooks";
import { lowerBound } from "../model/format";
import { tellingParts } from "../model/names";
import { navigate } from "../route";
import { useVisitState } from "../visits";
import { runKey } from "./keys";
import { Name } from "./name";
import { useViewport } from "./viewport";
import { VirtualList } from "./virtual-list";

export interface Column<Row> {
  title: string;
  /** A share of the free width, as in `2fr`, or pixels. */
  width: string | number;
  /** In pixels, for a share. Where even that does not fit, the table scrolls sideways. */
  least?: number;
  /** It is left out where the table is too narrow, the last such column first. */
  optional?: boolean;
  /** `name` is the row's name, cut to fit. */
  cell: (row: Row, name: ComponentChild) => ComponentChild;
  /** Makes it a column of names, which are cut so that the part that tells them apart stays. */
  name?: (row: Row) => string;
  /** Makes it a column of figures, which can be sorted, largest first. */
  value?: (row: Row) => number | null;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  /** Where a click on the row, or Enter, leads. */
  link?: (row: Row) => string | undefined;
  /** Given, even as undefined, where a row's link selects it. The arrow keys then follow links. */
  selected?: Row;
  /** Given where the rows come sorted by a column, and another order is the caller's job. */
  order?: { title: string; onChange: (title: string) => void };
}

export const tableRowHeight = 27;
const gap = 12;
/** With the scrollbar. */
const margins = 36;

export function nameColumn<Row>(
  title: string,
  name: (row: Row) => string,
  width = "3fr",
): Column<Row> {
  return { title, width, least: 150, name, cell: (_, shown) => shown };
}

export function figureColumn<Row>(
  title: string,
  value: (row: Row) => number | null,
  format: (value: number | null) => string,
  width = 76,
): Column<Row> {
  return { title, width, value, cell: (row) => format(value(row)) };
}

/** The same, for what a row may have used only so far. */
export function costColumn<Row extends { at_least: boolean }>(
  title: string,
  value: (row: Row) => number | null,
  format: (value: number | null) => string,
  width = 76,
): Column<Row> {
  return { title, width, value, cell: (row) => lowerBound(format(value(row)), row.at_least) };
}

function leastWidth<Row>({ width, least }: Column<Row>): number {
  return typeof width === "number" ? width : (least ?? 72);
}

function neededWidth<Row>(columns: Column<Row>[]): number {
  return columns.reduce((sum, column) => sum + leastWidth(column) + gap, margins - gap);
}

function columnsThatFit<Row>(all: Column<Row>[], width: number): Column<Row>[] {
  const last = all.findLastIndex((column) => column.optional);
  if (width === 0 || last < 0 || neededWidth(all) <= width) return all;
  return columnsThatFit(all.toSpliced(last, 1), width);
}

export function Table<Row>(props: Props<Row>): JSX.Element {
  const { label, rows, link, selected, order } = props;
  const id = useId();
  const { ref, width } = useViewport();
  const columns = columnsThatFit(props.columns, width);
  const [ownOrder, setOwnOrder] = useVisitState<string>(`${label} order`);
  const sortTitle = order?.title ?? ownOrder;
  const sortBy =
    order?.onChange ?? ((title: string) => setOwnOrder(title === ownOrder ? undefined : title));
  const [place, setPlace] = useVisitState<{ row: number; of: number }>(`${label} cursor`);
  const sortValue = props.columns.find((column) => column.title === ownOrder)?.value;
  const sorted = useMemo(
    () =>
      sortValue
        ? [...rows].sort((a, b) => (sortValue(b) ?? -Infinity) - (sortValue(a) ?? -Infinity) || 0)
        : rows,
    [rows, sortValue],
  );
  // Callers may make their columns anew for each render, so these are kept by title.
  const cuts = useMemo(() => ({ rows, byTitle: new Map<string, Map<string, number>>() }), [rows]);
  const nameOf = ({ title, name }: Column<Row>, row: Row) => {
    if (!name) return undefined;
    const parts = cuts.byTitle.get(title) ?? tellingParts(cuts.rows.map(name));
    cuts.byTitle.set(title, parts);
    return <Name text={name(row)} from={parts.get(name(row))} />;
  };

  const selects = "selected" in props;
  const marked = selects ? selected : place?.of === rows.length ? rows[place.row] : undefined;
  const cursor = marked === undefined ? -1 : sorted.indexOf(marked);

  const mark = (row: Row) => setPlace({ row: rows.indexOf(row), of: rows.length });
  const open = (row: Row | undefined, how?: "replace") => {
    const target = row && link?.(row);
    if (target) navigate(target, how);
  };
  const moveTo = (index: number) => {
    const row = sorted[Math.min(Math.max(index, 0), sorted.length - 1)];
    if (selects) open(row, "replace");
    else if (row) mark(row);
  };
  const keys = {
    ArrowDown: () => moveTo(cursor + 1),
    ArrowUp: () => moveTo(cursor - 1),
    Home: () => moveTo(0),
    End: () => moveTo(Infinity),
    Enter: () => open(sorted[cursor]),
  };
  const widths = columns.map((column) =>
    typeof column.width === "number"
      ? `${column.width}px`
      : `minmax(${leastWidth(column)}px, ${column.width})`,
  );

  const renderRow = (index: number) => {
    const row = sorted[index] as Row;
    return (
      <div
        key={index}
        id={`${id}-${index}`}
        role="row"
        aria-selected={index === cursor}
        class={link?.(row) ? "table-row opens" : "table-row"}
        onClick={(event) => {
          if (link) mark(row);
          if (!(event.target as Element).closest("a")) open(row);
        }}
      >
        {columns.map((column) => {
          const content = column.cell(row, nameOf(column, row));
          const title = typeof content === "string" && !column.value ? content : undefined;
          return (
            <div role="gridcell" class={column.value ? "figure" : "clip"} title={title}>
              {content}
            </div>
          );
        })}
      </div>
    );
  };

  return (
    <div
      class="table pane"
      ref={ref}
      role="grid"
      aria-label={label}
      aria-rowcount={rows.length}
      style={{ "--columns": widths.join(" "), "--least": `${neededWidth(columns)}px` }}
    >
      <div class="table-row table-head" role="row">
        {columns.map(({ title, value }) => (
          <div
            role="columnheader"
            class={value ? "figure" : "clip"}
            aria-sort={title === sortTitle ? "descending" : undefined}
          >
            {value ? (
              <button onClick={() => sortBy(title)}>
                {title === sortTitle ? `↓ ${title}` : title}
              </button>
            ) : (
              title
            )}
          </div>
        ))}
      </div>
      <VirtualList
        role="rowgroup"
        tabIndex={0}
        aria-activedescendant={cursor < 0 ? undefined : `${id}-${cursor}`}
        count={sorted.length}
        rowHeight={tableRowHeight}
        row={renderRow}
        reveal={cursor < 0 ? undefined : cursor}
        onKeyDown={(event) => event.target === event.currentTarget && runKey(keys, event)}
      />
    </div>
  );
}
