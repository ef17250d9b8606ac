import type { JSX } from "preact";
import type { Pipeline } from "../../data/pipeline-types";
import { baseName, plural } from "../../model/format";
import { isListed } from "../../model/steps";
import { linkTo, update, useRoute } from "../../route";
import { SizePlot, StepList } from "./step-list";

export function StepPane({ pipeline, index }: { pipeline: Pipeline; index: number }): JSX.Element {
  const { name, symbol, kind, file, steps } = pipeline;
  const showAll = useRoute().params.steps !== undefined;
  const count = new Set(steps.filter(isListed).flatMap((row) => row.step ?? [])).size;
  return (
    <aside class="pane step-pane">
      <div class="unit-head">
        <h1 title={name === symbol ? name : `${name}\n${symbol}`}>{name || kind}</h1>
        <p class="muted clip" title={file}>
          {[kind, baseName(file)].filter(Boolean).join(" in ")}
        </p>
        <a class="button" href={linkTo("pipeline")} title="Search for another function (o)">
          Open…
        </a>
      </div>
      <SizePlot steps={steps} selected={index} />
      <StepList steps={steps} selected={index} showAll={showAll} />
      <label class="status-line">
        <input
          type="checkbox"
          checked={showAll}
          onChange={() => update({ steps: showAll ? null : "all" })}
        />
        List all {plural(count, "step")}
      </label>
    </aside>
  );
}
