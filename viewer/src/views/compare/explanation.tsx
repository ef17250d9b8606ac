import type { JSX } from "preact";
import { useAnswer } from "../../data/client";
import type { Cause, Measure } from "../../data/compare-types";
import { formatChange, sentence } from "../../model/format";
import { useRoute } from "../../route";
import { Choice } from "../../widgets/choice";
import { Command, Pending } from "../../widgets/states";
import { DiffLegend, FirstDivergence, SidesDiff } from "./divergences";
import { StepLinks } from "./sides";
import { Sizes } from "./sizes";

function Reasoning({ cause, symbol }: { cause: Cause; symbol: string }): JSX.Element {
  return (
    <>
      {cause.reasoning.map((text, index) => (
        <p class={index === cause.reasoning.length - 1 ? "conclusion" : undefined}>{text}</p>
      ))}
      {cause.pass !== null && (
        <p class="cause-steps">
          <span class="muted">{cause.pass}</span>
          <StepLinks steps={cause} symbol={symbol} />
        </p>
      )}
      {cause.operations.length > 0 && (
        <p class="operations">
          <span class="muted">Against A's result, B's has</span>
          {cause.operations.map(({ name, change }) => (
            <span class={`tag mono ${change > 0 ? "good" : "bad"}`}>
              {formatChange(change)} {name}
            </span>
          ))}
        </p>
      )}
    </>
  );
}

interface Props {
  id: string;
  symbol: string;
  order: Measure;
}

/** One function's sizes through both pipelines, why they part, and the IR that shows it. */
export function Explanation({ id, symbol, order }: Props): JSX.Element {
  const { diff: wanted } = useRoute().params;
  const params = { id, sort: order.explained_as };
  const sized = useAnswer("compare_curve", params);
  const { curve, note } = sized.data?.function ?? {};
  const found = useAnswer("compare_cause", !sized.stale && note === null ? params : null);
  const cause = found.stale ? undefined : found.data?.function.cause;
  if (!sized.data) return <Pending error={sized.stale ? undefined : sized.error} />;
  const causeDiff = wanted === "first" ? undefined : cause?.diff;
  return (
    <div class="explanation scrolls">
      {curve && (
        <Sizes
          curve={curve}
          symbol={sized.data.function.unit}
          showsTime={order.measured_in === "ns"}
          stale={sized.stale}
        />
      )}
      <section class="cause scrolls" aria-label="Cause">
        {sized.stale ? null : note ? (
          <p class="muted">{note}</p>
        ) : cause ? (
          <Reasoning cause={cause} symbol={symbol} />
        ) : found.error !== undefined && !found.stale ? (
          <p role="alert">{sentence(found.error)}</p>
        ) : (
          <p class="muted">
            <progress />{" "}
            {sentence((!found.stale && found.progress?.text) || "looking for the cause")}
          </p>
        )}
        {cause?.kind === "unknown" && (
          <p>
            <Command text={sized.data.command} />
          </p>
        )}
      </section>
      <section class="pane evidence" aria-label="Diff">
        <div class="bar slim">
          {cause?.diff ? (
            <Choice
              label="Diff"
              param="diff"
              value={causeDiff ? "cause" : "first"}
              options={{ cause: "The cause's two results", first: "First divergence" }}
            />
          ) : (
            <h2>First divergence</h2>
          )}
          {causeDiff && <DiffLegend />}
        </div>
        {causeDiff ? <SidesDiff diff={causeDiff} /> : <FirstDivergence id={id} />}
      </section>
    </div>
  );
}
