import type { JSX } from "preact";
import { update } from "../route";

interface Props {
  label: string;
  /** The route parameter that holds the choice. */
  param: string;
  value: string;
  /** Each value with its title. */
  options: Record<string, string>;
}

export function Choice({ label, param, value, options }: Props): JSX.Element {
  return (
    <div class="group" role="group" aria-label={label}>
      {Object.entries(options).map(([option, title]) => (
        <button aria-pressed={option === value} onClick={() => update({ [param]: option })}>
          {title}
        </button>
      ))}
    </div>
  );
}
