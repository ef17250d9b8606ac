import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { KernelSource, ReportColumn, ReportRow, Section } from "../../data/gpu-types";
import { capitalised } from "../../model/format";
import { linkWith, numberIn, update, useRoute } from "../../route";
import { Choice } from "../../widgets/choice";
import { SourceText } from "../../widgets/source-view";
import { Empty } from "../../widgets/states";
import { nameColumn, Table, type Column } from "../../widgets/table";
import { RowDetails } from "./row-details";

const characterWidth = 7.6;
const tones = { plain: "tag", warning: "tag warn", bad: "tag bad" };

function columnOf(rows: ReportRow[], { title, kind }: ReportColumn, at: number): Column<ReportRow> {
  const text = (row: ReportRow) => row.cells[at]?.[0] ?? "";
  const code = (row: ReportRow) => <code title={text(row)}>{text(row)}</code>;
  const heading = capitalised(title);
  const longest = rows.reduce((most, row) => Math.max(most, text(row).length), title.length + 1);
  const width = Math.ceil(longest * characterWidth);
  if (kind === "name" || kind === "place")
    return {
      ...nameColumn(heading, text, `${Math.min(longest, 40)}fr`),
      least: Math.min(width, 130),
    };
  if (kind === "source")
    return { title: heading, width: "60fr", least: 200, optional: true, cell: code };
  if (kind === "code")
    return {
      title: heading,
      width: `${Math.min(longest, 60)}fr`,
      least: Math.min(width, 160),
      cell: code,
    };
  const value = (row: ReportRow) => row.cells[at]?.[1] ?? null;
  const sorts = rows.some((row) => value(row) !== null);
  return { title: heading, width, cell: text, value: sorts ? value : undefined };
}

interface SourceProps {
  section: Section;
  source: KernelSource | undefined;
  row: ReportRow;
}

function Source({ section, source, row }: SourceProps): JSX.Element {
  const notes = useMemo(
    () => new Map(section.notes.filter((it) => it.file === row.file).map((it) => [it.line, it])),
    [section, row.file],
  );
  const longest = [...notes.values()].reduce((most, { text }) => Math.max(most, text.length), 0);
  const noteAt = (line: number) => {
    const note = notes.get(line);
    return note && <span class={tones[note.severity]}>{note.text}</span>;
  };
  // A click picks the line's worst row. Arrow keys go on to the next line that has one.
  const select = (line: number, how: "push" | "replace") => {
    const lines = [...notes.keys()];
    const wanted =
      how === "push"
        ? line
        : line > row.line
          ? lines.find((other) => other >= line)
          : lines.findLast((other) => other <= line);
    const index = section.rows.findIndex((it) => it.file === row.file && it.line === wanted);
    if (index >= 0) update({ row: index }, how);
  };
  return (
    <div class="pane gpu-source" style={{ "--note": `${longest * 6 + 14}px` }}>
      <div class="bar slim">
        <span class="clip" title={row.file}>
          {row.file || "Source"}
        </span>
        {source?.partial && <span class="tag">only the lines that rows name</span>}
      </div>
      {source?.text === undefined ? (
        <Empty title="No source to show">{source?.why_absent}</Empty>
      ) : (
        <SourceText
          text={source.text}
          line={row.line || undefined}
          note={noteAt}
          onSelect={select}
        />
      )}
    </div>
  );
}

/** One table of `gpu report`, above the source and the details of its selected row. */
export function SectionView({
  section,
  sources,
}: {
  section: Section;
  sources: KernelSource[];
}): JSX.Element {
  const { params } = useRoute();
  const hasOrder = typeof section.rows[0]?.order === "number";
  const order = hasOrder && params.order === "program" ? "program" : "hottest";
  const rows = useMemo(
    () =>
      order === "program"
        ? section.rows.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0))
        : section.rows,
    [section, order],
  );
  const columns = useMemo(
    () => section.columns.map((column, at) => columnOf(section.rows, column, at)),
    [section],
  );
  const numbers = useMemo(() => new Map(section.rows.map((row, at) => [row, at])), [section]);
  const selected = section.rows[numberIn(params.row) ?? 0] ?? section.rows[0];
  if (!selected)
    return (
      <Empty title={`${section.short_title}: none in this dispatch`}>{section.why_empty}</Empty>
    );
  const hasSource = section.columns.some(({ kind }) => kind === "source");
  const hasText = sources.some(({ text }) => text !== undefined);
  return (
    <div class="pane">
      <div class="bar slim">
        <h2 class="grow">{section.title}</h2>
        {hasOrder && (
          <Choice
            label="Order"
            param="order"
            value={order}
            options={{ hottest: "Hottest first", program: "Program order" }}
          />
        )}
      </div>
      <div
        class={!hasSource ? "pane" : hasText ? "pane gpu-rows" : "pane gpu-rows long"}
        style={{ "--count": rows.length }}
      >
        <Table
          key={order}
          label={`${section.short_title}, ${order === "program" ? "in program order" : "worst first"}`}
          rows={rows}
          columns={columns}
          selected={selected}
          link={(row) => linkWith({ row: numbers.get(row) })}
        />
      </div>
      {section.footnote && <p class="gpu-footnote muted">{section.footnote}</p>}
      {hasSource && (
        <div class="columns gpu-lower">
          <Source
            section={section}
            source={sources.find(({ file }) => file === selected.file)}
            row={selected}
          />
          <RowDetails row={selected} />
        </div>
      )}
    </div>
  );
}
