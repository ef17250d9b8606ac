import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useAnswer } from "../data/client";
import type { Comparison, CostChange, Divergence } from "../data/compare-types";
import type { Session } from "../data/types";
import { alignUnified } from "../model/diff-rows";
import {
  baseName,
  formatBytes,
  formatChange,
  formatCount,
  formatDuration,
  plural,
} from "../model/format";
import { linkTo, linkWith, numberIn, useRoute } from "../route";
import { Choice } from "../widgets/choice";
import { DiffView } from "../widgets/diff-view";
import { Empty, Pending } from "../widgets/states";
import { Table, type Column } from "../widgets/table";

const divergenceColumns: Column<Divergence>[] = [
  { title: "Unit", width: "1fr", cell: (row) => row.unit },
  {
    title: "Parts ways at",
    width: "1fr",
    cell: (row) =>
      row.pass ?? (row.only_in ? `only in ${row.only_in.toUpperCase()}` : `(${row.kind})`),
  },
];

function DivergenceDiff({
  divergence,
  session,
}: {
  divergence: Divergence;
  session: Session;
}): JSX.Element {
  const text = useMemo(() => alignUnified(divergence.diff ?? ""), [divergence]);
  const heading = (
    letter: string,
    recording: string | null,
    step: number | null,
    page: string | undefined,
  ) => (
    <span class="clip">
      <b class={letter === "A" ? "bad" : "good"}>{letter === "A" ? "− A" : "+ B"}</b> {recording}{" "}
      {step !== null && (
        <a
          href={
            page === undefined
              ? undefined
              : page + linkTo("pipeline", { step, symbol: divergence.unit })
          }
        >
          step {step}
        </a>
      )}
    </span>
  );
  return (
    <div class="pane wide">
      <div class="bar">
        <h1 class="clip">{divergence.unit}</h1>
        <span class="tag">{divergence.level}</span>
        <span class="clip grow">
          {divergence.text} {divergence.same_at_end && "Both end with the same IR."}
        </span>
        <span class="muted">{baseName(divergence.file)}</span>
      </div>
      <div class="bar slim">
        {heading("A", session.recording, divergence.step_a, "")}
        {heading("B", session.other, divergence.step_b, session.saved ? undefined : "b/")}
      </div>
      {text.rows.length > 0 ? (
        <DiffView text={text} layout="unified" />
      ) : (
        <Empty title="No diff for this unit">
          The first 500 divergences come with one. For another, run passtrace compare with --unit.
        </Empty>
      )}
    </div>
  );
}

function Divergences({
  comparison,
  session,
}: {
  comparison: Comparison;
  session: Session;
}): JSX.Element {
  const { divergences } = comparison;
  const selected = divergences[numberIn(useRoute().params.row) ?? 0] ?? divergences[0];
  if (!selected && comparison.units_compared > 0) {
    return (
      <Empty title="The IR never diverges">
        Each unit that both recordings kept went through the same versions.
      </Empty>
    );
  }
  if (!selected)
    return (
      <Empty title="There is no IR to compare">
        Record both compiles with --ir changed, the default.
      </Empty>
    );
  return (
    <div class="columns">
      <Table
        label="Divergences"
        rows={divergences}
        columns={divergenceColumns}
        selected={selected}
        link={(row) => linkWith({ row: divergences.indexOf(row) })}
      />
      <DivergenceDiff divergence={selected} session={session} />
    </div>
  );
}

const metrics: Record<string, { title: string; format: (value: number | null) => string }> = {
  time_ns: { title: "Time", format: formatDuration },
  alloc_bytes: { title: "Allocated", format: formatBytes },
  code_size: { title: "Code size", format: formatBytes },
};

function formatOf(row: CostChange): (value: number | null) => string {
  return metrics[row.metric]?.format ?? formatCount;
}

const costColumns: Column<CostChange>[] = [
  { title: "Of", width: 70, cell: (row) => <span class="tag">{row.by}</span> },
  { title: "Name", width: "3fr", cell: (row) => row.name ?? "Everything" },
  { title: "File", width: "1fr", cell: (row) => row.file },
  { title: "Measure", width: 90, cell: (row) => metrics[row.metric]?.title ?? "Count" },
  { title: "A", width: 90, value: (row) => row.a, cell: (row) => formatOf(row)(row.a) },
  { title: "B", width: 90, value: (row) => row.b, cell: (row) => formatOf(row)(row.b) },
  {
    title: "Change",
    width: 90,
    value: (row) => row.change,
    cell: (row) => (
      <span class={row.change ? (row.change > 0 ? "bad" : "good") : ""}>
        {formatChange(row.change, formatOf(row))}
      </span>
    ),
  },
  { title: "%", width: 70, value: (row) => row.percent, cell: (row) => formatChange(row.percent) },
];

export function CompareView({ session }: { session: Session }): JSX.Element {
  const tab = useRoute().params.tab ?? "ir";
  const { data, error, progress } = useAnswer("compare", session.other === null ? null : {});
  if (session.other === null) {
    return (
      <Empty
        title="Comparing takes two recordings"
        command="passtrace view before.out --compare after.out"
      >
        It opens at the first pass after which their IR differs, and lists what became dearer or
        cheaper.
      </Empty>
    );
  }
  if (!data) return <Pending error={error} progress={progress} />;
  return (
    <>
      <div class="bar">
        <Choice
          label="Compare"
          param="tab"
          value={tab}
          options={{ ir: "Divergences", costs: "Costs" }}
        />
        <span class="muted">
          {formatCount(data.divergences.length)} of {plural(data.units_compared, "unit")} diverge,
          ignoring {data.ignored}.
        </span>
        {data.units_not_compared > 0 && (
          <span class="warn">
            {plural(data.units_not_compared, "unit")} could not be compared: their IR was not kept.
          </span>
        )}
        {data.units_without_definitions > 0 && (
          <span class="warn">
            A log lacks the metadata, attributes or types of{" "}
            {plural(data.units_without_definitions, "unit")}.
          </span>
        )}
      </div>
      {tab === "costs" ? (
        <Table label="Costs" rows={data.costs} columns={costColumns} />
      ) : (
        <Divergences comparison={data} session={session} />
      )}
    </>
  );
}
