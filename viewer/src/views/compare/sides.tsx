import type { JSX } from "preact";
import { useAnswer } from "../../data/client";
import type { Side, Steps } from "../../data/compare-types";
import type { Session } from "../../data/types";
import { linkTo, useRoute, type Params, type Route } from "../../route";

// Each recording has a page of its own: A's at the server's root, and B's at b/. Both show the same
// comparison.

export const sides = ["a", "b"] as const;

function shownSide(session: Session): Side {
  return !session.saved && location.pathname.endsWith("/b/") ? "b" : "a";
}

function recordingOf(session: Session, side: Side): string {
  return side === shownSide(session) ? session.recording : (session.other ?? "");
}

/** Undefined for B in a saved page, which holds only A's views. */
function linkInto(session: Session, side: Side, view: string, params?: Params): string | undefined {
  if (side === shownSide(session)) return linkTo(view, params);
  return session.saved ? undefined : (side === "a" ? "../" : "b/") + linkTo(view, params);
}

const placeKey = "passtrace comparison";

/** So that the other recording's Compare tab leads back to the same row. */
export function rememberPlace(params: Route["params"]): void {
  try {
    sessionStorage.setItem(placeKey, JSON.stringify(params));
  } catch {
    // The browser allows no storage. Back still returns to the row.
  }
}

export function rememberedPlace(): Route["params"] {
  try {
    return JSON.parse(sessionStorage.getItem(placeKey) ?? "{}") as Route["params"];
  } catch {
    return {};
  }
}

export function SideLetter({ side }: { side: Side }): JSX.Element {
  return <b class={`side-${side}`}>{side.toUpperCase()}</b>;
}

/** Names both recordings, and marks the one whose views these are. */
export function RecordingSwitch({ session }: { session: Session }): JSX.Element {
  const { view, params } = useRoute();
  return (
    <nav class="recordings" aria-label="Recordings">
      {sides.map((side) => (
        <a
          href={linkInto(session, side, view, view === "compare" ? params : {})}
          title={recordingOf(session, side)}
          aria-current={side === shownSide(session) ? "true" : undefined}
        >
          <SideLetter side={side} /> <span class="clip">{recordingOf(session, side)}</span>
        </a>
      ))}
    </nav>
  );
}

interface LinkProps {
  side: Side;
  step?: number | null;
  symbol?: string;
  children: string | number;
}

/** Opens one side's pipeline. */
export function SideLink({ side, step, symbol, children }: LinkProps): JSX.Element {
  const session = useAnswer("session").data;
  const link = session && linkInto(session, side, "pipeline", { step, symbol });
  if (link === undefined)
    return <span title="A saved page holds only A's pipelines">{children}</span>;
  return <a href={link}>{children}</a>;
}

export function StepLinks({ steps, symbol }: { steps: Steps; symbol: string }): JSX.Element {
  return (
    <>
      {sides.map((side) => {
        const step = steps[`step_${side}`];
        return (
          step !== null && (
            <SideLink side={side} step={step} symbol={symbol}>
              {`${side.toUpperCase()}'s step ${step}`}
            </SideLink>
          )
        );
      })}
    </>
  );
}
