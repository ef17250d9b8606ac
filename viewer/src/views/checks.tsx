import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import {
  checkNames,
  type AtStep,
  type CheckInfo,
  type CheckName,
  type CheckResult,
  type Finding,
  type RuleRow,
} from "../data/check-types";
import { useAnswer, type Result } from "../data/client";
import type { Session } from "../data/types";
import { matchesWords, plural, sentence } from "../model/format";
import { useRedraw } from "../redraw";
import { linkTo, linkWith, navigate, numberIn, useRoute } from "../route";
import { SearchBox } from "../widgets/search-box";
import { Command, Empty, Pending } from "../widgets/states";
import { nameColumn, Table, type Column } from "../widgets/table";

/** Not in the address, so that opening a link runs no compiler. */
const started = new Set<CheckName>();

const tones = {
  clean: "good",
  holds: "good",
  findings: "bad",
  broken: "bad",
  incomplete: "warn",
  unchecked: "warn",
};

function StepLink({ at: { step, unit }, prefix }: { at: AtStep; prefix: string }): JSX.Element {
  if (step === null) return <></>;
  return <a href={linkTo("pipeline", { step, symbol: unit })}>{`${prefix}${step}`}</a>;
}

const stepColumn: Column<AtStep> = {
  title: "Step",
  width: 60,
  cell: (row) => <StepLink at={row} prefix="" />,
};

interface Listed<Row> {
  columns: Column<Row>[];
  /** The heading and the text of its details. */
  describe: (row: Row) => [string, string];
}

const listedFindings: Listed<Finding> = {
  columns: [
    stepColumn,
    { ...nameColumn("Pass", (row) => row.pass, "2fr"), least: 170 },
    { ...nameColumn("Unit", (row) => row.name, "2fr"), least: 120 },
    { title: "Finding", width: "5fr", least: 200, cell: (row) => row.text.split("\n", 1)[0] },
    { ...nameColumn("File", (row) => row.file, "1fr"), optional: true },
  ],
  describe: (row) => [row.heading, row.text],
};

const listedRules: Listed<RuleRow> = {
  columns: [
    { title: "Line", width: 36, cell: (row) => row.line },
    {
      title: "Result",
      width: 76,
      cell: (row) => <span class={`tag ${tones[row.status]}`}>{row.status}</span>,
    },
    nameColumn("Rule", (row) => row.rule, "2fr"),
    { title: "Found", width: "4fr", least: 200, cell: (row) => row.found },
    stepColumn,
  ],
  describe: (row) => [row.rule, row.found],
};

function Rows<Row extends AtStep>({
  all,
  listed: { columns, describe },
}: {
  all: Row[];
  listed: Listed<Row>;
}): JSX.Element {
  const { find = "", row: number } = useRoute().params;
  const rows = useMemo(
    () => all.filter((row) => matchesWords(find, row.unit, ...describe(row))),
    [all, find, describe],
  );
  const selected = rows[numberIn(number) ?? 0] ?? rows[0];
  const [heading, text] = selected ? describe(selected) : [];
  return (
    <>
      <div class="bar slim">
        <SearchBox label="Filter" />
        <span class="muted" role="status">
          {plural(rows.length, "row")}
        </span>
      </div>
      {selected ? (
        <>
          <Table
            label="Findings"
            rows={rows}
            columns={columns}
            selected={selected}
            link={(row) => linkWith({ row: rows.indexOf(row) })}
          />
          <section class="check-details stack" aria-label="Details">
            <h2 title={heading}>{heading}</h2>
            <pre>{text}</pre>
            <StepLink at={selected} prefix="Open step " />
          </section>
        </>
      ) : (
        <Empty title="No row matches the filter" />
      )}
    </>
  );
}

interface CheckProps {
  info: CheckInfo;
  /** Undefined until the check is started. */
  result: Result<CheckResult> | undefined;
  isSaved: boolean;
  start: () => void;
}

function Check({ info, result, isSaved, start }: CheckProps): JSX.Element {
  if (!result) {
    return (
      <div class="empty">
        <p>{info.purpose}</p>
        <button onClick={start}>Run this check</button>
        <Command text={info.command} />
      </div>
    );
  }
  if (!result.data) return <Pending {...result} />;
  const { summary, findings = [], rules = [] } = result.data;
  return (
    <>
      <div class="check-notes">
        <p class="check-purpose muted">
          {info.purpose} <Command text={info.command} />
        </p>
        {isSaved && summary.unchecked > 0 && (
          <p class="notice">Saving a page runs no compiler for a check. That command does.</p>
        )}
        {summary.warnings.map((warning) => (
          <p class="notice">{warning}</p>
        ))}
      </div>
      {findings.length > 0 && <Rows all={findings} listed={listedFindings} />}
      {rules.length > 0 && <Rows all={rules} listed={listedRules} />}
      {findings.length + rules.length === 0 && <Empty title={sentence(summary.text)} />}
    </>
  );
}

function Status({ result }: Pick<CheckProps, "result">): JSX.Element {
  const summary = result?.data?.summary;
  if (summary) return <span class={tones[summary.outcome]}>{summary.text}</span>;
  if (result?.error !== undefined) return <span class="warn">could not be run</span>;
  return <span class="muted">{result ? "running…" : "not run yet"}</span>;
}

export function ChecksView({ session }: { session: Session }): JSX.Element {
  const { params } = useRoute();
  const { data: checks, error } = useAnswer("checks");
  const [, redraw] = useRedraw();
  const useCheck = (check: CheckName) => {
    const isWanted = checks?.[check] !== undefined && (session.saved || started.has(check));
    const answer = useAnswer("check", isWanted ? { check } : null);
    return isWanted ? answer : undefined;
  };
  const results = {
    "valid-ir": useCheck("valid-ir"),
    "debug-info": useCheck("debug-info"),
    rules: useCheck("rules"),
  };
  if (!checks) return <Pending error={error} />;

  const names = checkNames.filter((name) => checks[name]);
  const start = (...wanted: CheckName[]) => {
    for (const name of wanted) started.add(name);
    redraw();
  };
  const shown =
    checkNames.find((name) => name === params.check) ??
    names.find((name) => results[name]?.data?.summary.outcome === "findings") ??
    "valid-ir";
  const info = checks[shown];
  return (
    <>
      <div class="check-cards" role="group" aria-label="Checks">
        {names.map((name) => (
          <button
            aria-pressed={name === shown}
            onClick={() => navigate(linkTo("checks", { check: name }))}
          >
            <b>{checks[name]?.title}</b>
            <Status result={results[name]} />
          </button>
        ))}
        {names.some((name) => !results[name]) && (
          <button class="run-all" onClick={() => start(...names)}>
            Run all
          </button>
        )}
      </div>
      {info ? (
        <Check
          key={shown}
          info={info}
          result={results[shown]}
          isSaved={session.saved}
          start={() => start(shown)}
        />
      ) : (
        <Empty title="No rules were given">Give passtrace view the option --rules FILE.</Empty>
      )}
    </>
  );
}
