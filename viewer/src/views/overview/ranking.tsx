import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { RankRow, RankTable } from "../../data/overview-types";
import { linkTo } from "../../route";
import { hueOf } from "../../widgets/flame-paint";
import { nameColumn, Table, type Column } from "../../widgets/table";

/** In pixels. Figures that need more than this get the page's whole width. */
const figuresOfHalfPage = 460;

function amountIn(table: RankTable, row: RankRow | undefined): number {
  return row?.amounts?.[table.columns.indexOf(table.ranked_by ?? "")] ?? 0;
}

function figureColumns({ columns, rows, ranked_by }: RankTable): Column<RankRow>[] {
  return columns.map((title, index) => {
    const cell = (row: RankRow) => row.cells[index] ?? "";
    const longest = Math.max(title.length, ...rows.map((row) => cell(row).length));
    return {
      title,
      width: 6.5 * longest + 8,
      optional: index > 0 && ranked_by !== undefined && title !== ranked_by,
      cell,
      value: (row) => row.amounts?.[index] ?? null,
    };
  });
}

export function Ranking({ table }: { table: RankTable }): JSX.Element {
  const { title, rows, note } = table;
  const figures = useMemo(() => figureColumns(table), [table]);
  const largest = amountIn(table, rows[0]);
  const hasDetails = rows.some((row) => row.detail !== undefined);
  const columns: Column<RankRow>[] = [
    {
      ...nameColumn(title, (row) => row.name),
      least: 190,
      cell: (row, name) => (
        <div
          class={row.link ? "ranked" : "muted"}
          style={{ "--share": `${largest && (100 * amountIn(table, row)) / largest}%` }}
        >
          {name}
        </div>
      ),
    },
    ...figures,
    ...(hasDetails ? [nameColumn<RankRow>("most of it", (row) => row.detail ?? "", "2fr")] : []),
  ];
  const isWide =
    hasDetails ||
    figures.reduce((sum, column) => sum + Number(column.width) + 12, 0) > figuresOfHalfPage;
  return (
    <section
      class={isWide ? "card ranking wide" : "card ranking"}
      style={{ "--count": rows.length }}
    >
      <Table
        label={title}
        rows={rows}
        columns={columns}
        link={({ link }) => link && linkTo(link.view, link.params)}
      />
      {note && <p class="muted">{note}</p>}
    </section>
  );
}

export function Phases({ table }: { table: RankTable }): JSX.Element {
  const rows = table.rows.filter((row) => row.amounts);
  const colour = (row: RankRow) => `hsl(${hueOf(row.name)} var(--span-shade))`;
  return (
    <section class="card phases" aria-label="Time by phase">
      <div class="phase-bar">
        {rows.map((row) => (
          <span
            title={row.name}
            style={{ flexGrow: amountIn(table, row), background: colour(row) }}
          />
        ))}
      </div>
      <p>
        {rows.map((row) => (
          <span>
            <i style={{ background: colour(row) }} />
            <b>{row.name}</b> {row.cells[0]}
          </span>
        ))}
      </p>
    </section>
  );
}
