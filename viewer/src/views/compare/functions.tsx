import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { ComparedFunction, Comparison, Measure } from "../../data/compare-types";
import { useListing } from "../../data/listing";
import { baseName, capitalised, matchesWords } from "../../model/format";
import { linkWith, update, useRoute } from "../../route";
import { nameColumn, Table, type Column } from "../../widgets/table";
import { formats } from "./amounts";
import { UnitHeading } from "./divergences";
import { Explanation } from "./explanation";
import { Rows } from "./rows";
import { SideLink, sides } from "./sides";

function changeOf(row: ComparedFunction, { key }: Measure): number | null {
  const [a, b] = [row[`${key}_a`], row[`${key}_b`]];
  return a === null || b === null ? null : b - a;
}

function Amounts({ row, measure }: { row: ComparedFunction; measure: Measure }): JSX.Element {
  const [a, b] = sides.map((side) => formats[measure.measured_in](row[`${measure.key}_${side}`]));
  const change = changeOf(row, measure);
  if (change === 0 || (change === null && a === b)) return <span class="muted">{a}</span>;
  return (
    <span>
      {a} → <span class={change === null ? "" : change > 0 ? "bad" : "good"}>{b}</span>
    </span>
  );
}

/** The measure that ranks them, and the others in which one of them changed. */
function columnsOf(rows: ComparedFunction[], measures: Measure[], order: Measure) {
  const changed = measures.filter((it) => it !== order && rows.some((row) => changeOf(row, it)));
  const columns: Column<ComparedFunction>[] = [
    {
      ...nameColumn("Function", (row) => row.name),
      least: 240,
      cell: (row, name) => (
        <span class="tagged-name">
          {name}
          {row.only_in && <span class="tag">only in {row.only_in.toUpperCase()}</span>}
        </span>
      ),
    },
    ...[order, ...changed].map((measure) => ({
      title: capitalised(measure.title),
      width: measure.measured_in === "count" ? 118 : 134,
      optional: measure !== order,
      value: (row: ComparedFunction) => changeOf(row, measure),
      cell: (row: ComparedFunction) => <Amounts row={row} measure={measure} />,
    })),
  ];
  if (rows.some((row) => row.file !== rows[0]?.file))
    columns.push({
      title: "File",
      width: "1fr",
      optional: true,
      cell: (row) => baseName(row.file),
    });
  return columns;
}

function FunctionBar({ row, measures }: { row: ComparedFunction; measures: Measure[] }) {
  return (
    <div class="bar wraps function-bar">
      <UnitHeading row={row} />
      {sides
        .filter((side) => (row.only_in ?? side) === side)
        .map((side) => (
          <SideLink side={side} symbol={row.unit}>{`Open in ${side.toUpperCase()}`}</SideLink>
        ))}
      <dl class="measures">
        {measures.map((measure) => (
          <div>
            <dt class="muted">{capitalised(measure.title)}</dt>
            <dd>
              <Amounts row={row} measure={measure} />
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function Functions({ comparison }: { comparison: Comparison }): JSX.Element {
  const { find = "", row: id, sort } = useRoute().params;
  const measures = comparison.measures.filter((measure) => measure.is_measured);
  const order =
    measures.find(({ option }) => option === sort) ??
    (comparison.measures.find(({ option }) => option === comparison.order) as Measure);
  const matches = useCallback(
    (row: ComparedFunction) => matchesWords(find, row.unit, row.name, row.file),
    [find],
  );
  const listing = useListing("compare_functions", { find }, matches, { sort: order.option });
  const sortBy = (title: string) =>
    update({ sort: measures.find((it) => capitalised(it.title) === title)?.option, row: null });
  const chooser = measures.length > 0 && (
    <label class="rank-by">
      Rank by{" "}
      <select
        value={capitalised(order.title)}
        onChange={(event) => sortBy(event.currentTarget.value)}
      >
        {measures.map(({ title }) => (
          <option>{capitalised(title)}</option>
        ))}
      </select>
    </label>
  );
  return (
    <Rows listing={listing} aside={chooser}>
      {(rows, first) => {
        const selected = rows.find((row) => row.id === id) ?? first;
        return (
          <>
            <div
              class="pane functions"
              style={{ "--count": rows.length }}
              aria-busy={listing.stale}
            >
              <Table
                label="Functions"
                rows={rows}
                columns={columnsOf(rows, measures, order)}
                selected={selected}
                link={(row) => linkWith({ row: row.id })}
                order={{ title: capitalised(order.title), onChange: sortBy }}
              />
            </div>
            <FunctionBar row={selected} measures={measures} />
            <Explanation id={selected.id} symbol={selected.unit} order={order} />
          </>
        );
      }}
    </Rows>
  );
}
