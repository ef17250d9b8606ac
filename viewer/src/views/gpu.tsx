import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useAnswer } from "../data/client";
import type { Dispatch, HotSpot, Site } from "../data/gpu-types";
import type { ProcessRow } from "../data/timeline-types";
import { baseName, formatCount, plural } from "../model/format";
import { processTracks } from "../model/process-tracks";
import { linkTo, linkWith, navigate, numberIn, update, useRoute } from "../route";
import { Caveats } from "../widgets/caveats";
import { Choice } from "../widgets/choice";
import { FlameChart } from "../widgets/flame-chart";
import { SourceText } from "../widgets/source-view";
import { Empty, Pending } from "../widgets/states";
import { figureColumn, Table, type Column } from "../widgets/table";
import { BankPicture } from "./bank-picture";

function placeOf({ file, line }: Site | HotSpot): string {
  return file ? `${baseName(file)}:${line ?? ""}` : "";
}

function titleOf(site: Site): string {
  return site.kind === "access" && site.space ? `${site.space} ${site.operation ?? ""}` : site.name;
}

const siteColumns: Column<Site>[] = [
  {
    title: "Site",
    width: "2fr",
    cell: (row) => (
      <>
        {titleOf(row)} {row.assumed && <span class="tag warn">assumed</span>}
      </>
    ),
  },
  { title: "Place", width: "2fr", cell: placeOf },
  { title: "Source", width: "5fr", cell: (row) => <code>{row.source}</code> },
  figureColumn("Count", (row) => row.count, formatCount),
  figureColumn("Conflict cycles", (row) => row.conflict_cycles, formatCount, 104),
  figureColumn("Cache lines", (row) => row.lines_touched, formatCount, 84),
  figureColumn("Ideal", (row) => row.lines_ideal, formatCount),
  figureColumn("Time", (row) => row.time, formatCount),
  figureColumn("Skew", (row) => row.skew, formatCount),
];

const hotColumns: Column<HotSpot>[] = [
  { title: "Instruction", width: "3fr", cell: (row) => <code>{row.instruction}</code> },
  { title: "Place", width: "1fr", cell: placeOf },
  figureColumn("Hits", (row) => row.hits, formatCount),
  figureColumn("Latency", (row) => row.latency, formatCount),
  figureColumn("Stall", (row) => row.stall, formatCount),
  figureColumn("Idle", (row) => row.idle, formatCount),
];

/** The worst thing that a row's figures say about its line. */
function noteOf(row: Site | HotSpot): JSX.Element {
  if ("latency" in row) return <span class="tag">{formatCount(row.latency)} cycles</span>;
  if (row.conflict_cycles)
    return <span class="tag bad">{formatCount(row.conflict_cycles)} conflict cycles</span>;
  if (row.lines_touched && row.lines_ideal && row.lines_touched > row.lines_ideal) {
    return (
      <span class="tag warn">{formatCount(row.lines_touched / row.lines_ideal)}× cache lines</span>
    );
  }
  return <span class="tag">{titleOf(row)}</span>;
}

interface RowsProps<Row> {
  dispatch: Dispatch;
  rows: Row[];
  columns: Column<Row>[];
  /** What goes beside the source's lines, worst first. */
  notes: (Site | HotSpot)[];
}

function RowsOnSource<Row extends Site | HotSpot>({
  dispatch,
  rows,
  columns,
  notes,
}: RowsProps<Row>): JSX.Element {
  const selected = rows[numberIn(useRoute().params.row) ?? 0] ?? rows[0];
  if (!selected) {
    return (
      <Empty
        title="No marker fired in this dispatch"
        command="passtrace gpu instrument --addresses memory,lds -- COMPILE"
      >
        Markers come from a kernel that was instrumented when it was compiled.
      </Empty>
    );
  }
  const source = dispatch.sources.find(({ file }) => file === selected.file);
  const isOn = (line: number) => (row: Site | HotSpot) =>
    row.file === selected.file && row.line === line;
  const selectLine = (line: number) => {
    const row = rows.findIndex(isOn(line));
    if (row >= 0) update({ row });
  };
  const noteAt = (line: number) => {
    const worst = notes.find(isOn(line));
    return worst && noteOf(worst);
  };
  return (
    <div class="pane">
      <div class="pane gpu-rows" style={{ "--count": rows.length }}>
        <Table
          label="Sites"
          rows={rows}
          columns={columns}
          selected={selected}
          link={(row) => linkWith({ row: rows.indexOf(row) })}
        />
      </div>
      <div class="pane">
        <div class="columns">
          <div class="pane gpu-source">
            <div class="bar slim">{selected.file ?? "Source"}</div>
            {source ? (
              <SourceText
                text={source.text}
                line={selected.line ?? undefined}
                note={noteAt}
                onSelect={selectLine}
              />
            ) : (
              <Empty title="No source to show">
                Compile with -g, and decode the trace where the source files are. A page that was
                saved with --no-source has none.
              </Empty>
            )}
          </div>
          {"worst_conflict" in selected && selected.worst_conflict && (
            <BankPicture conflict={selected.worst_conflict} bytes={selected.bytes} />
          )}
        </div>
      </div>
    </div>
  );
}

function Waves({ process }: { process: ProcessRow }): JSX.Element {
  const { data, error, stale } = useAnswer("timeline", { process: process.process });
  const tracks = useMemo(() => data && processTracks(process, data, 0), [process, data]);
  if (!tracks || stale) return <Pending error={error} />;
  if (tracks.length === 0)
    return (
      <Empty title="The trace has no waves">
        A small launch may put no wave on the compute units that were traced.
      </Empty>
    );
  return (
    <FlameChart
      label="Waves"
      tracks={tracks}
      whole={{ from: 0, to: process.duration || 1 }}
      formatTime={formatCount}
    />
  );
}

function DispatchView({ process, all }: { process: ProcessRow; all: ProcessRow[] }): JSX.Element {
  const { params } = useRoute();
  const { data, error } = useAnswer("gpu", { process: process.process });
  if (!data) return <Pending error={error} />;
  const hasHot = data.hot_instructions.length > 0;
  const tab = params.tab ?? (hasHot && data.sites.length === 0 ? "hot" : "sites");
  return (
    <>
      <div class="bar">
        {all.length > 1 && (
          <select
            aria-label="Dispatch"
            value={process.process}
            onChange={(event) =>
              navigate(linkTo("gpu", { process: event.currentTarget.value, tab }))
            }
          >
            {all.map((row, index) => (
              <option value={row.process}>{`${index + 1}: ${row.file}`}</option>
            ))}
          </select>
        )}
        <h1 class="clip">{data.kernels.join(", ") || data.dispatch}</h1>
        {data.target && <span class="tag">{data.target}</span>}
        <span class="muted clip grow">
          {plural(data.waves, "wave")}, {formatCount(data.traced_waves)} with markers ·{" "}
          {formatCount(data.duration)} {data.clock}
          {data.clock === "instructions" &&
            ", counted in a run on the CPU: these are not hardware cycles"}
        </span>
        <Choice
          label="Show"
          param="tab"
          value={tab}
          options={{ sites: "Sites", waves: "Waves", ...(hasHot && { hot: "Instructions" }) }}
        />
      </div>
      <Caveats caveats={data.caveats} />
      {tab === "waves" && <Waves process={process} />}
      {tab === "sites" && (
        <RowsOnSource dispatch={data} rows={data.sites} columns={siteColumns} notes={data.sites} />
      )}
      {tab === "hot" && (
        <RowsOnSource
          dispatch={data}
          rows={data.hot_instructions}
          columns={hotColumns}
          notes={data.hot_lines}
        />
      )}
    </>
  );
}

export function GpuView(): JSX.Element {
  const wanted = numberIn(useRoute().params.process);
  const { data, error } = useAnswer("processes");
  if (!data) return <Pending error={error} />;
  const all = data.rows.filter((row) => row.is_gpu);
  const process = all.find((row) => row.process === wanted) ?? all[0];
  if (process) return <DispatchView process={process} all={all} />;
  return (
    <Empty title="This recording has no GPU dispatch" command="passtrace gpu --help">
      Decode a thread trace from rocprofv3 with gpu decode, or run a kernel on the CPU with gpu run.
    </Empty>
  );
}
