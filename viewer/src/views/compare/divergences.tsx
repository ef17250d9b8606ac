import type { JSX } from "preact";
import { useCallback, useMemo } from "preact/hooks";
import { useAnswer } from "../../data/client";
import type { Comparison, Divergence } from "../../data/compare-types";
import { useListing } from "../../data/listing";
import { alignUnified } from "../../model/diff-rows";
import { baseName, formatCount, matchesWords } from "../../model/format";
import { linkWith, useRoute } from "../../route";
import { DiffView } from "../../widgets/diff-view";
import { Empty, Pending } from "../../widgets/states";
import { nameColumn, Table, type Column } from "../../widgets/table";
import { Rows } from "./rows";
import { SideLink, StepLinks } from "./sides";

const listedCauses = 4;

function atTheEnd({ same_at_end: same }: Divergence): string {
  return same === null ? "unknown" : same ? "same" : "differs";
}

const columns: Column<Divergence>[] = [
  nameColumn("Unit", (row) => row.name),
  { title: "First differs at", width: "2fr", least: 130, cell: (row) => row.first_differs_at },
  { title: "At the end", width: 64, optional: true, cell: atTheEnd },
];

export function SidesDiff({ diff }: { diff: string }): JSX.Element {
  const text = useMemo(() => alignUnified(diff), [diff]);
  return <DiffView text={text} layout="unified" />;
}

export function DiffLegend(): JSX.Element {
  return (
    <span class="legend">
      <b class="bad">− A</b> <b class="good">+ B</b>
    </span>
  );
}

/** Where a unit's IR first differs, and how. */
export function FirstDivergence({ id }: { id: string }): JSX.Element {
  const { data, error, stale } = useAnswer("compare_divergence", { id });
  if (!data || stale) return <Pending error={stale ? undefined : error} />;
  const row = data.divergence;
  if (!row) return <Empty title="No divergence was found in its IR" />;
  return (
    <>
      <div class="bar slim wraps">
        <span class="tag">{row.level}</span>
        <span class="divergence-text">
          {row.text} {row.same_at_end && "Both end with the same IR."}
        </span>
        <StepLinks steps={row} symbol={row.unit} />
        {row.diff !== null && <DiffLegend />}
      </div>
      {row.diff !== null ? (
        <SidesDiff diff={row.diff} />
      ) : (
        <Empty title={row.text}>
          {row.only_in !== null && row.unit !== row.file && (
            <SideLink side={row.only_in} step={row[`step_${row.only_in}`]} symbol={row.unit}>
              {`Open it in ${row.only_in.toUpperCase()}`}
            </SideLink>
          )}
        </Empty>
      )}
    </>
  );
}

export function UnitHeading({ row }: { row: { name: string; file: string } }): JSX.Element {
  return (
    <>
      <h1 class="clip unit-heading" title={row.name}>
        {row.name}
      </h1>
      <span class="muted" title={row.file}>
        {baseName(row.file)}
      </span>
    </>
  );
}

export function Divergences({ comparison }: { comparison: Comparison }): JSX.Element {
  const { find = "", row: id } = useRoute().params;
  const matches = useCallback(
    (row: Divergence) =>
      matchesWords(find, row.unit, row.name, row.file, row.first_differs_at, row.pipeline_name),
    [find],
  );
  const listing = useListing("compare_divergences", { find }, matches);
  const causes = comparison.first_causes.slice(0, listedCauses).map(({ text, units }) => (
    <a href={linkWith({ find: text, row: null })}>
      {formatCount(units)} at {text}
    </a>
  ));
  return (
    <Rows listing={listing} aside={causes.length > 1 && causes}>
      {(rows, first) => {
        const selected = rows.find((row) => row.id === id) ?? first;
        return (
          <div class="divergences" style={{ "--count": rows.length }}>
            <Table
              label="Divergences"
              rows={rows}
              columns={columns}
              selected={selected}
              link={(row) => linkWith({ row: row.id })}
            />
            <div class="pane">
              <div class="bar">
                <UnitHeading row={selected} />
              </div>
              <FirstDivergence id={selected.id} />
            </div>
          </div>
        );
      }}
    </Rows>
  );
}
