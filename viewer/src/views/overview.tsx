import type { JSX } from "preact";
import { useAnswer } from "../data/client";
import type { Problem, RankRow, Report } from "../data/overview-types";
import { formatBytes, formatCount, formatDuration, lowerBound, plural } from "../model/format";
import { linkTo } from "../route";
import { Caveats } from "../widgets/caveats";
import { hueOf } from "../widgets/flame-paint";
import { Empty, Pending } from "../widgets/states";
import { costColumn, figureColumn, Table, type Column } from "../widgets/table";

const listedProblems = 20;

function ProblemNotice({ problem }: { problem: Problem }): JSX.Element {
  const { step, pass, tool, status, running, breadcrumb, file, phase } = problem;
  const verb = status === "failed" ? "failed" : running ? "is still running" : "did not finish";
  return (
    <div class={running ? "notice" : "notice failure"} role="alert">
      <b>
        {pass ?? tool} {verb}
      </b>
      {breadcrumb ? ` on ${breadcrumb}` : phase && ` in the phase ${phase}`}
      {problem.in_recorder && step === null && ". It stopped inside passtrace's own code"}
      {file && <span class="muted"> · {file}</span>}
      {step !== null && problem.has_input_ir && (
        <>
          {" · "}
          <a href={linkTo("pipeline", { step })}>Open step {step}</a>
          {" · "}
          <code>passtrace repro --step {step} -o repro</code>
        </>
      )}
      {problem.diagnostics.map((text) => (
        <pre>{text}</pre>
      ))}
    </div>
  );
}

function Totals({ report }: { report: Report }): JSX.Element {
  const tools = Object.entries(report.tools).map(([tool, count]) =>
    count > 1 ? `${formatCount(count)} × ${tool}` : tool,
  );
  const totals = [
    ["Compile time", lowerBound(formatDuration(report.time_ns), report.at_least), tools.join(", ")],
    ["Steps", formatCount(report.steps), `${plural(report.versions, "version")} of IR`],
    [
      "Peak heap",
      lowerBound(formatBytes(report.peak_bytes), report.at_least),
      report.alloc_bytes === null ? "not measured" : `${formatBytes(report.alloc_bytes)} allocated`,
    ],
    [
      "Code size",
      formatBytes(report.code_bytes),
      report.code_bytes === null ? "not measured" : "of machine code",
    ],
    [
      "Recording",
      formatBytes(report.recording_bytes),
      report.recorder_ns === null ? "on disk" : `${formatDuration(report.recorder_ns)} to record`,
    ],
  ];
  return (
    <dl class="totals">
      {totals.map(([title, value, note]) => (
        <div class="card">
          <dt class="muted">{title}</dt>
          <dd class="total">{value}</dd>
          <dd class="muted clip" title={note}>
            {note}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Phases({ phases }: { phases: RankRow[] }): JSX.Element {
  const colour = (row: RankRow) => `hsl(${hueOf(row.name)} var(--span-shade))`;
  return (
    <section class="card phases" aria-label="Phases">
      <h2>Phases</h2>
      <div class="phase-bar">
        {phases.map((row) => (
          <span title={row.name} style={{ flexGrow: row.time_ns ?? 0, background: colour(row) }} />
        ))}
      </div>
      <p>
        {phases.map((row) => (
          <span>
            <i style={{ background: colour(row) }} />
            <b>{row.name}</b> {lowerBound(formatDuration(row.time_ns), row.at_least)}
            {row.alloc_bytes !== null && (
              <span class="muted"> · {formatBytes(row.alloc_bytes)} allocated</span>
            )}
          </span>
        ))}
      </p>
    </section>
  );
}

interface RankingProps {
  title: string;
  rows: RankRow[];
  /** What the rows are ranked by. */
  share: (row: RankRow) => number | null;
  link: (row: RankRow) => string;
  last: Column<RankRow>;
}

function Ranking({ title, rows, share, link, last }: RankingProps): JSX.Element | null {
  const largest = rows[0] && share(rows[0]);
  if (largest === undefined) return null;
  const columns: Column<RankRow>[] = [
    { title, width: "3fr", cell: (row) => row.name },
    {
      title: "",
      width: "1fr",
      cell: (row) =>
        largest && (
          <div class="share" style={{ width: `${(100 * (share(row) ?? 0)) / largest}%` }} />
        ),
    },
    costColumn("Time", (row) => row.time_ns, formatDuration, 68),
    costColumn("Allocated", (row) => row.alloc_bytes, formatBytes, 72),
    last,
  ];
  return (
    <section class="card ranking" style={{ "--count": rows.length }}>
      <Table label={title} rows={rows} columns={columns} link={link} />
    </section>
  );
}

export function OverviewView(): JSX.Element {
  const { data: report, error } = useAnswer("report");
  if (!report) return <Pending error={error} />;
  const time = (row: RankRow) => row.time_ns;
  const inTimeline = (row: RankRow) => linkTo("timeline", { find: row.name });
  const runs = figureColumn<RankRow>("Runs", (row) => row.runs, formatCount, 56);
  const code = figureColumn<RankRow>("Code", (row) => row.code_bytes, formatBytes, 56);
  const unlisted = report.problems.length - listedProblems;
  return (
    <div class="scrolls overview">
      {report.outcomes.map((outcome) => (
        <p class="notice failure">The recorded command {outcome}.</p>
      ))}
      {report.problems.slice(0, listedProblems).map((problem) => (
        <ProblemNotice problem={problem} />
      ))}
      {unlisted > 0 && (
        <p class="notice failure">
          passtrace report --json lists {plural(unlisted, "more such step")}.
        </p>
      )}
      <Caveats caveats={report.caveats} />
      {report.processes === 0 ? (
        <Empty title="No compiler was recorded" command="passtrace doctor">
          The command may have started none, or none that passtrace knows. This lists the ones that
          it can record:
        </Empty>
      ) : (
        <Totals report={report} />
      )}
      {report.phases.length > 0 && <Phases phases={report.phases} />}
      <div class="rankings">
        <Ranking
          title="Costliest passes"
          rows={report.passes}
          share={time}
          link={inTimeline}
          last={runs}
        />
        <Ranking
          title="Costliest functions"
          rows={report.units}
          share={time}
          link={(row) => linkTo("pipeline", { symbol: row.unit })}
          last={code}
        />
        {report.alloc_bytes !== null && (
          <Ranking
            title="Passes that allocate most"
            rows={report.passes_by_alloc}
            share={(row) => row.alloc_bytes}
            link={inTimeline}
            last={runs}
          />
        )}
        <Ranking
          title="Costliest files"
          rows={report.files}
          share={time}
          link={(row) => linkTo("pipeline", { find: row.name })}
          last={code}
        />
      </div>
    </div>
  );
}
