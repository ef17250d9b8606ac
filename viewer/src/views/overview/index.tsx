import type { JSX } from "preact";
import { useAnswer } from "../../data/client";
import type { Report, Total } from "../../data/overview-types";
import { Caveats } from "../../widgets/caveats";
import { Empty, Pending } from "../../widgets/states";
import { Advice, Statements } from "./findings";
import { Phases, Ranking } from "./ranking";

const bound = "at least ";

function Problems({ report }: { report: Report }): JSX.Element {
  const blamed = useAnswer("problems", report.stopped_in_verifier ? {} : null);
  return (
    <>
      <Statements statements={(blamed.data ?? report).problems} />
      {report.stopped_in_verifier && !blamed.data && (
        <p class="notice">
          A verifier only notices invalid IR. {blamed.error ?? "Looking for the pass that left it…"}
        </p>
      )}
    </>
  );
}

function Totals({ totals }: { totals: Total[] }): JSX.Element {
  return (
    <dl class="totals">
      {totals.map(({ label, value, text }) => (
        <div class="card">
          <dt class="muted">{label}</dt>
          <dd class="total">
            {value.startsWith(bound) && <small>{bound}</small>}
            {value.replace(bound, "")}
          </dd>
          <dd class="muted">{text.slice(value.length).replace(/^[,; ]+/, "")}</dd>
        </div>
      ))}
    </dl>
  );
}

export function OverviewView(): JSX.Element {
  const { data: report, error } = useAnswer("report");
  const later = useAnswer("instantiations", report?.has_instantiations ? {} : null);
  if (!report) return <Pending error={error} />;
  const phases = report.tables.find((table) => table.title === "Phases");
  return (
    <div class="scrolls overview">
      {report.outcomes.map((outcome) => (
        <p class="notice failure">{outcome}</p>
      ))}
      <Problems report={report} />
      <Caveats caveats={report.caveats} />
      {report.processes === 0 ? (
        <Empty title="No compiler was recorded" command="passtrace doctor">
          The command may have started none, or none that passtrace knows. This lists the ones that
          it can record:
        </Empty>
      ) : (
        <Totals totals={report.totals} />
      )}
      {phases?.ranked_by === "time" && <Phases table={phases} />}
      <Statements statements={report.growth} />
      {report.has_compile_times && <Advice />}
      <div class="rankings">
        {[...report.tables, ...(later.data?.tables ?? [])].map((table) => (
          <Ranking key={table.title} table={table} />
        ))}
      </div>
      {later.error && <Pending error={later.error} />}
    </div>
  );
}
