import type { JSX } from "preact";
import type { ReportRow, Site } from "../../data/gpu-types";
import { BankPicture } from "./bank-picture";

function Emitted({ site }: { site: Site }): JSX.Element {
  return (
    <table class="emitted">
      <thead>
        <tr>
          <th>Emitted by {site.back_end ?? "the back end"}</th>
          <th class="figure">Offset</th>
          <th class="figure">Bytes</th>
          <th class="figure">Parts</th>
        </tr>
      </thead>
      <tbody>
        {site.instructions?.map(({ name, offset, bytes, parts }) => (
          <tr>
            <td class="mono">{name}</td>
            {[offset, bytes, parts].map((figure) => (
              <td class="figure">{figure}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function RowDetails({ row }: { row: ReportRow }): JSX.Element {
  const { site } = row;
  return (
    <section class="pane gpu-details" aria-label="Details">
      <div class="bar slim">
        <h2 class="clip" title={row.title}>
          {row.title}
        </h2>
      </div>
      <div class="scrolls stack">
        {site?.explanation && <p class="gpu-explanation">{site.explanation.join(" ")}</p>}
        {site?.worst_conflict && <BankPicture conflict={site.worst_conflict} />}
        {row.details.map((text) => (
          <p>{text}</p>
        ))}
        {site?.instructions && <Emitted site={site} />}
      </div>
    </section>
  );
}
