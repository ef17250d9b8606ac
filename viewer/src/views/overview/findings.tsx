import type { ComponentChild, JSX } from "preact";
import { useAnswer } from "../../data/client";
import type { AdviceRow, Statement } from "../../data/overview-types";
import { formatCount, sentence } from "../../model/format";
import { tellingParts } from "../../model/names";
import { linkTo } from "../../route";
import { useVisitState } from "../../visits";
import { Name } from "../../widgets/name";
import { Command } from "../../widgets/states";

const shownAtFirst = 3;

interface ListProps<Item> {
  /** Under which Back remembers that all were asked for. */
  name: string;
  items: Item[];
  show: (item: Item) => ComponentChild;
}

/** The first few, and a button for the rest. */
function ShortList<Item>({ name, items, show }: ListProps<Item>): JSX.Element {
  const [all, setAll] = useVisitState<boolean>(`all of ${name}`);
  const rest = items.length - shownAtFirst;
  return (
    <>
      {(all ? items : items.slice(0, shownAtFirst)).map(show)}
      {rest > 0 && (
        <button class="more" onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show ${formatCount(rest)} more`}
        </button>
      )}
    </>
  );
}

function StatementNotice({ statement }: { statement: Statement }): JSX.Element {
  const { label, text, step, diagnostics, notes, commands } = statement;
  const isFailure = label === "Failed" || label === "Unfinished";
  return (
    <div
      class={`notice statement ${isFailure ? "failure" : ""}`}
      role={isFailure ? "alert" : "note"}
    >
      <p title={statement.unit_name ?? undefined}>
        <b>{label}:</b> {text}{" "}
        {step !== null && <a href={linkTo("pipeline", { step })}>Open step {step}</a>}
      </p>
      {diagnostics.length > 0 && <pre>{diagnostics.join("\n")}</pre>}
      {notes.length > 0 && <p>{notes.join(" ")}</p>}
      {commands.map(({ purpose, line }) => (
        <p>
          {purpose}: <Command text={line} />
        </p>
      ))}
    </div>
  );
}

export function Statements({ statements }: { statements: Statement[] }): JSX.Element {
  return (
    <ShortList
      name={statements[0]?.label ?? ""}
      items={statements}
      show={(statement) => <StatementNotice statement={statement} />}
    />
  );
}

export function Advice(): JSX.Element {
  const { data, error } = useAnswer("advice");
  const rows = data?.rows ?? [];
  const cuts = tellingParts(rows.map((row) => row.name));
  const show = ({ saving, kind, name, symbol, text, lines }: AdviceRow) => (
    <article>
      <h3>
        <b>{saving}</b> <span class="tag">{kind}</span> <Name text={name} from={cuts.get(name)} />
      </h3>
      <p>
        {text} {symbol !== null && <a href={linkTo("pipeline", { symbol })}>Open it</a>}
      </p>
      {lines.length > 0 && <Command text={lines.join("\n")} />}
    </article>
  );
  const notes = data?.notes ?? [error ?? "looking for changes that would make the build quicker…"];
  return (
    <section class="card advice" aria-label="Advice">
      <p>
        <b>Advice</b> <span class="muted">{notes.map(sentence).join(" ")}</span>
      </p>
      <ShortList name="advice" items={rows} show={show} />
    </section>
  );
}
