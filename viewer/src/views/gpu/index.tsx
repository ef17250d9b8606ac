import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useAnswer } from "../../data/client";
import type { Dispatch, DispatchRow } from "../../data/gpu-types";
import { formatCount } from "../../model/format";
import { processTracks } from "../../model/process-tracks";
import { linkTo, navigate, numberIn, useRoute } from "../../route";
import { Caveats } from "../../widgets/caveats";
import { FlameChart } from "../../widgets/flame-chart";
import { Empty, Pending } from "../../widgets/states";
import { SectionView } from "./section";

function Waves({ process }: { process: number }): JSX.Element {
  const processes = useAnswer("processes");
  const row = processes.data?.rows.find((it) => it.process === process);
  const { data, error } = useAnswer("timeline", { process });
  const tracks = useMemo(() => row && data && processTracks(row, data, 0), [row, data]);
  if (!row || !tracks) return <Pending error={error ?? processes.error} />;
  if (tracks.length === 0)
    return (
      <Empty title="The trace has no waves">
        A small launch may put no wave on the compute units that were traced, and a run that stops
        in its first workgroup keeps none.
      </Empty>
    );
  return (
    <FlameChart
      label="Waves"
      tracks={tracks}
      whole={{ from: 0, to: row.duration || 1 }}
      formatTime={formatCount}
    />
  );
}

function DispatchView({ dispatch, process }: { dispatch: Dispatch; process: number }): JSX.Element {
  const { params } = useRoute();
  const { sections } = dispatch;
  const firstWithRows = sections.find(({ rows }) => rows.length > 0);
  const section =
    params.tab === "waves"
      ? undefined
      : (sections.find(({ name }) => name === params.tab) ?? firstWithRows);
  // A row's number and a zoom mean nothing in another table.
  const tab = (name: string, title: string) => (
    <button
      aria-pressed={name === (section?.name ?? "waves")}
      onClick={() => navigate(linkTo("gpu", { process: params.process, tab: name }))}
    >
      {title}
    </button>
  );
  return (
    <>
      <div class="gpu-summary">
        <h1>{dispatch.title}</h1>
        <p class="muted">{dispatch.summary.join(" ")}</p>
        <div class="gpu-tabs" role="group" aria-label="Show">
          {sections
            .filter((it) => it.rows.length > 0 || it === section)
            .map((it) => tab(it.name, it.short_title))}
          {tab("waves", "Waves")}
        </div>
      </div>
      <div class="gpu-caveats">
        <Caveats caveats={dispatch.caveats} />
        {dispatch.why_empty && <p class="notice">{dispatch.why_empty}</p>}
      </div>
      {section ? (
        <SectionView key={section.name} section={section} sources={dispatch.sources} />
      ) : (
        <Waves process={process} />
      )}
    </>
  );
}

function LoadedDispatch({ row }: { row: DispatchRow }): JSX.Element {
  const { process, why_absent: whyAbsent } = row;
  const { data, error } = useAnswer("gpu", whyAbsent === null ? { process } : null);
  if (whyAbsent !== null)
    return <Empty title="This dispatch is not in the page">{whyAbsent}</Empty>;
  return data ? <DispatchView dispatch={data} process={process} /> : <Pending error={error} />;
}

export function GpuView(): JSX.Element {
  const { params } = useRoute();
  const { data, error } = useAnswer("dispatches");
  if (!data) return <Pending error={error} />;
  const { rows } = data;
  if (rows.length === 0) {
    return (
      <Empty title="This recording has no GPU dispatch" command="passtrace gpu --help">
        Decode a thread trace from rocprofv3 with gpu decode, or run a kernel on the CPU with gpu
        run.
      </Empty>
    );
  }
  const wanted = numberIn(params.process);
  const shown =
    wanted === undefined
      ? (rows.find((row) => row.why_absent === null) ?? rows[0])
      : rows.find((row) => row.process === wanted);
  return (
    <>
      {(rows.length > 1 || !shown) && (
        <div class="bar">
          <select
            aria-label="Dispatch"
            value={shown?.process ?? ""}
            onChange={(event) =>
              navigate(linkTo("gpu", { process: event.currentTarget.value, tab: params.tab }))
            }
          >
            {rows.map((row) => (
              <option value={row.process}>{row.name}</option>
            ))}
          </select>
        </div>
      )}
      {shown ? (
        <LoadedDispatch key={shown.process} row={shown} />
      ) : (
        <Empty title={`Process ${wanted} is not a GPU dispatch of this recording`}>
          Choose one above.
        </Empty>
      )}
    </>
  );
}
