import type { JSX } from "preact";
import { useCallback, useLayoutEffect } from "preact/hooks";
import { useListing } from "../../data/listing";
import type { UnitRow } from "../../data/pipeline-types";
import type { Session } from "../../data/types";
import { formatCount, formatDuration, matchesWords, plural } from "../../model/format";
import { linkTo, navigate, useRoute } from "../../route";
import { focusSearchBox, SearchBox } from "../../widgets/search-box";
import { Empty, Pending } from "../../widgets/states";
import { costColumn, figureColumn, nameColumn, Table, type Column } from "../../widgets/table";

function linkOf(row: UnitRow): string {
  return linkTo("pipeline", { unit: row.key });
}

const columns: Column<UnitRow>[] = [
  {
    ...nameColumn("Name", (row) => row.name, "5fr"),
    least: 300,
    cell: (row, name) => (
      <a href={linkOf(row)} tabIndex={-1}>
        {name}
      </a>
    ),
  },
  { title: "Kind", width: 130, optional: true, cell: (row) => row.kind },
  { ...nameColumn("File", (row) => row.file, "2fr"), least: 100 },
  { ...figureColumn("Versions", (row) => row.versions, formatCount), optional: true },
  costColumn("Time", (row) => row.self_ns, formatDuration),
];

export function LeftOut({ units }: { units: string[] }): JSX.Element {
  return (
    <Empty title="This page does not hold that unit">
      It was saved with --unit, and holds only {units.join(", ")}. Run passtrace view on the
      recording to see the others.
    </Empty>
  );
}

export function UnitSearch({ session }: { session: Session }): JSX.Element {
  const find = useRoute().params.find ?? "";
  const matches = useCallback(
    (row: UnitRow) => matchesWords(find, row.symbol, row.name, row.file),
    [find],
  );
  const { whole, rows, leftOut, stale, error } = useListing("units", { find }, matches);
  useLayoutEffect(focusSearchBox, []);
  const best = rows?.find((row) => row.symbol === find || row.name === find) ?? rows?.[0];

  let list = <Pending error={error} />;
  if (whole?.total === 0)
    list = (
      <Empty title="No pass ran on any unit">
        The overview says what was recorded, and what could not be.
      </Empty>
    );
  else if (rows?.length === 0 && session.saved_units?.length)
    list = <LeftOut units={session.saved_units} />;
  else if (rows?.length === 0 && !stale)
    list = (
      <Empty title="No unit matches">
        Try a part of its name, mangled or not, or of its file's.
      </Empty>
    );
  else if (rows) list = <Table label="Units" rows={rows} columns={columns} link={linkOf} />;
  return (
    <>
      <div class="bar">
        <SearchBox
          label="Search for a function or module"
          onEnter={() => best && navigate(linkOf(best))}
        />
        <span class="muted" role="status">
          {rows && `${plural(rows.length, "unit")}, costliest first`}
          {leftOut > 0 && `, and ${formatCount(leftOut)} more that a search will reach`}
        </span>
      </div>
      <div class="pane" aria-busy={stale}>
        {list}
      </div>
    </>
  );
}
