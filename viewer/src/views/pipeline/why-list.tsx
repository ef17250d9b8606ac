import type { JSX } from "preact";
import type { OriginRow, PipelineStep, Why, WhyRow } from "../../data/pipeline-types";
import { plural, sentence } from "../../model/format";
import { addressOf, makerOf } from "../../model/steps";
import { linkTo, linkWith } from "../../route";
import { Code } from "../../widgets/code";
import { Command } from "../../widgets/states";
import { EventRow } from "./event-row";

interface Props {
  why: Why;
  unit: string;
  steps: PipelineStep[];
  origins?: OriginRow[];
}

function Relatives({ lead, rows }: { lead: string; rows: WhyRow["others"] }): JSX.Element {
  return (
    <>
      {rows.map(({ event, text }) => (
        <span class="relative">
          {`${lead} ${event}: `}
          <span class="mono">
            <Code text={text} />
          </span>
        </span>
      ))}
    </>
  );
}

/** The rows of `passtrace why`. Each leads to its instruction, as its step left it. */
export function WhyList({ why, unit, steps, origins }: Props): JSX.Element {
  const linkOf = ({ address }: WhyRow) => {
    const row = address?.unit === unit ? makerOf(steps, address.version) : undefined;
    if (row) return linkWith({ ...addressOf(row), line: address?.line, source: "show" });
    return address && linkTo("pipeline", address);
  };
  return (
    <>
      {why.rows.map((row, index) => (
        <>
          {index > 0 && row.unit_name !== why.rows[index - 1]?.unit_name && (
            <p class="aside in-unit">in {row.unit_name}</p>
          )}
          <EventRow
            {...row}
            pass={row.event === "source" ? (row.location ?? "") : row.pass}
            href={linkOf(row)}
            origin={origins?.[index]}
          >
            {row.event !== "source" && (
              <span class="relative">
                {row.level} ·{" "}
                <span class={row.matched_by === "observed" ? "" : "warn"}>
                  {row.matched_by}
                  {row.matched_by !== "observed" && `, from ${row.basis}`}
                </span>
              </span>
            )}
            <Relatives lead="perhaps" rows={row.candidates} />
            <Relatives lead="also" rows={row.others} />
            {row.other_count > row.others.length && (
              <span class="relative">
                and {plural(row.other_count - row.others.length, "other")}
              </span>
            )}
          </EventRow>
        </>
      ))}
      {why.notes.map((note) => (
        <p class="aside muted">{sentence(note)}</p>
      ))}
      {why.command && (
        <p class="aside">
          <Command text={why.command} />
        </p>
      )}
    </>
  );
}
