import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useAnswer } from "../../data/client";
import type { Comparison } from "../../data/compare-types";
import type { Session } from "../../data/types";
import { sentence } from "../../model/format";
import { useRoute } from "../../route";
import { Caveats } from "../../widgets/caveats";
import { Choice } from "../../widgets/choice";
import { SearchBox } from "../../widgets/search-box";
import { Empty, Pending } from "../../widgets/states";
import { Costs } from "./costs";
import { Divergences } from "./divergences";
import { Functions } from "./functions";
import { rememberPlace, SideLink } from "./sides";

const tabs = { functions: "Functions", ir: "Divergences", costs: "Costs" };

function Notices({ comparison }: { comparison: Comparison }): JSX.Element {
  return (
    <div class="compare-notices">
      {comparison.stops.map(({ side, step, text }) => (
        <p class="notice failure" role="alert">
          {sentence(text)}{" "}
          {step !== null && (
            <SideLink side={side} step={step}>
              Open that step
            </SideLink>
          )}
        </p>
      ))}
      {comparison.warnings.map((warning) => (
        <p class="notice">{sentence(warning)}</p>
      ))}
      <Caveats caveats={comparison.caveats} />
    </div>
  );
}

export function CompareView({ session }: { session: Session }): JSX.Element {
  const { params } = useRoute();
  const { data, error, progress } = useAnswer("compare", session.other === null ? null : {});
  useLayoutEffect(() => {
    if (!session.saved) rememberPlace(params);
  }, [params, session]);
  if (session.other === null) {
    return (
      <Empty
        title="Comparing takes two recordings"
        command="passtrace view before.out --compare after.out"
      >
        It ranks the functions that changed, finds the pass that is the cause, and lists what became
        dearer or cheaper.
      </Empty>
    );
  }
  if (!data) return <Pending error={error} progress={progress} />;
  const opening = data.functions === 0 && data.divergences > 0 ? "ir" : "functions";
  const tab = Object.keys(tabs).find((name) => name === params.tab) ?? opening;
  return (
    <>
      <div class="bar">
        <Choice label="Compare" param="tab" value={tab} options={tabs} />
        <SearchBox label="Filter by function, file or pass" />
        {data.ignored !== null && (
          <span class="muted clip grow ignored" title={`Ignoring ${data.ignored}`}>
            Ignoring {data.ignored}
          </span>
        )}
      </div>
      <Notices comparison={data} />
      {tab === "functions" && <Functions comparison={data} />}
      {tab === "ir" && <Divergences comparison={data} />}
      {tab === "costs" && <Costs />}
    </>
  );
}
