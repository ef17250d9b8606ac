import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { CostChange, Side } from "../../data/compare-types";
import { useListing } from "../../data/listing";
import { capitalised, formatChange, matchesWords } from "../../model/format";
import { useRoute } from "../../route";
import { nameColumn, Table, type Column } from "../../widgets/table";
import { Change, formats } from "./amounts";
import { Rows } from "./rows";
import { sides } from "./sides";

function sideColumn(side: Side): Column<CostChange> {
  return {
    title: side.toUpperCase(),
    width: 64,
    value: (row) => row[side],
    cell: (row) =>
      row.only_in !== null && row.only_in !== side ? (
        <span class="muted">absent</span>
      ) : (
        formats[row.measured_in](row[side])
      ),
  };
}

const columns: Column<CostChange>[] = [
  { title: "Of", width: 58, optional: true, cell: (row) => <span class="tag">{row.by}</span> },
  nameColumn("Name", (row) => row.label ?? "Total"),
  { title: "Measure", width: 78, cell: (row) => capitalised(row.title) },
  ...sides.map(sideColumn),
  {
    title: "Change",
    width: 72,
    value: (row) => row.change,
    cell: (row) => <Change by={row.change} unit={row.measured_in} />,
  },
  { title: "%", width: 60, value: (row) => row.percent, cell: (row) => formatChange(row.percent) },
];

export function Costs(): JSX.Element {
  const { find = "" } = useRoute().params;
  const matches = useCallback(
    (row: CostChange) =>
      matchesWords(find, row.by, row.name, row.label, row.pipeline_name, row.title),
    [find],
  );
  return (
    <Rows listing={useListing("compare_costs", { find }, matches)}>
      {(rows) => (
        <div class="pane costs">
          <Table label="Costs" rows={rows} columns={columns} />
        </div>
      )}
    </Rows>
  );
}
