import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { useAnswer } from "./data/client";
import type { Session } from "./data/types";
import { linkTo, navigate, useRoute } from "./route";
import { toggleTheme, useTheme } from "./theme";
import { ChecksView } from "./views/checks";
import { CompareView } from "./views/compare";
import { RecordingSwitch, rememberedPlace } from "./views/compare/sides";
import { DecisionsView } from "./views/decisions";
import { GpuView } from "./views/gpu";
import { KeyHelp } from "./views/key-help";
import { OutdatedNotice } from "./views/outdated";
import { OverviewView } from "./views/overview";
import { PipelineView } from "./views/pipeline";
import { TimelineView } from "./views/timeline";
import { passArrowKey, useKeys } from "./widgets/keys";
import { focusSearchBox } from "./widgets/search-box";
import { Empty, Pending } from "./widgets/states";

const views: { name: string; title: string; View: (props: { session: Session }) => JSX.Element }[] =
  [
    { name: "overview", title: "Overview", View: OverviewView },
    { name: "timeline", title: "Timeline", View: TimelineView },
    { name: "pipeline", title: "Pipeline", View: PipelineView },
    { name: "decisions", title: "Decisions", View: DecisionsView },
    { name: "compare", title: "Compare", View: CompareView },
    { name: "gpu", title: "GPU", View: GpuView },
    { name: "checks", title: "Checks", View: ChecksView },
  ];

function CurrentView({ name, session }: { name: string; session: Session }): JSX.Element {
  const [problem] = useErrorBoundary() as [unknown, unknown];
  const View = views.find((view) => view.name === name)?.View;
  if (problem) return <Pending error={`The viewer has a bug: ${String(problem)}`} />;
  return View ? (
    <View session={session} />
  ) : (
    <Empty title="There is no such view">Choose one above.</Empty>
  );
}

export function App(): JSX.Element {
  const route = useRoute();
  const theme = useTheme();
  const { data: session, error } = useAnswer("session");
  const help = useRef<HTMLDialogElement>(null);

  // A tab leads back to where its view was left.
  const lastParams = useRef(new Map([["compare", rememberedPlace()]])).current.set(
    route.view,
    route.params,
  );
  const linkOf = (name: string) => linkTo(name, name === route.view ? {} : lastParams.get(name));
  const name = route.view;

  useLayoutEffect(() => {
    if (session && !name)
      navigate(linkTo(session.other === null ? "overview" : "compare"), "replace");
  }, [name, session]);
  useEffect(() => {
    const title = views.find((view) => view.name === name)?.title;
    document.title = [title, session?.recording, "passtrace"].filter(Boolean).join(" · ");
  }, [name, session]);
  useLayoutEffect(() => {
    addEventListener("keydown", passArrowKey);
    return () => removeEventListener("keydown", passArrowKey);
  }, []);
  useKeys({
    ...Object.fromEntries(
      views.map((view, index) => [index + 1, () => navigate(linkOf(view.name))]),
    ),
    o: () => navigate(linkTo("pipeline")),
    "/": focusSearchBox,
    t: toggleTheme,
    "?": () => help.current?.showModal(),
  });

  return (
    <>
      <header class="top">
        <span class="brand">passtrace</span>
        <nav aria-label="Views">
          {views.map((view) => (
            <a href={linkOf(view.name)} aria-current={view.name === name ? "page" : undefined}>
              {view.title}
            </a>
          ))}
        </nav>
        <span class="grow" />
        {session?.other ? (
          <RecordingSwitch session={session} />
        ) : (
          <span class="muted clip" title={session?.recording}>
            {session?.recording}
          </span>
        )}
        {session?.saved && <span class="tag">saved page</span>}
        <button onClick={toggleTheme}>{theme === "dark" ? "Light" : "Dark"}</button>
        <button onClick={() => help.current?.showModal()}>Keys</button>
      </header>
      {session && !session.saved && <OutdatedNotice />}
      <main>
        {session && name ? (
          <CurrentView key={name} name={name} session={session} />
        ) : (
          <Pending error={error} />
        )}
      </main>
      <KeyHelp dialog={help} />
    </>
  );
}
