import type { JSX, Ref } from "preact";

const groups: Record<string, [keys: string, action: string][]> = {
  Anywhere: [
    ["1 … 7", "Switch view"],
    ["o", "Open a function"],
    ["/", "Search in this view"],
    ["t", "Light or dark"],
    ["↑ ↓ Enter", "Move in a table, and open a row"],
    ["?", "This list"],
  ],
  Pipeline: [
    ["j k", "Next or previous change"],
    ["J K", "Next or previous step"],
    ["n p", "Next or previous hunk"],
    ["↑ ↓", "Select an instruction"],
    ["← →", "Slide long lines"],
    ["u", "Split or unified"],
    ["g", "Control-flow graph"],
    ["c", "All lines"],
    ["d", "Debug info"],
    ["b", "Source and history"],
    ["Esc", "Clear the selection"],
  ],
  "Timeline and waves": [
    ["w s", "Zoom"],
    ["a d", "Pan"],
    ["← → ↑ ↓", "Select a step"],
    ["f", "Fit the selection"],
    ["0", "Zoom out"],
    ["Enter", "Open the selection"],
    ["n p", "Next or previous match"],
    ["m", "Slowest match"],
  ],
};

export function KeyHelp({ dialog }: { dialog: Ref<HTMLDialogElement> }): JSX.Element {
  return (
    <dialog ref={dialog} aria-label="Keys" onKeyDown={(event) => event.stopPropagation()}>
      <div class="key-help">
        {Object.entries(groups).map(([title, keys]) => (
          <section>
            <h2>{title}</h2>
            <dl>
              {keys.map(([names, action]) => (
                <>
                  <dt>
                    {names.split(" ").map((name) => (name === "…" ? name : <kbd>{name}</kbd>))}
                  </dt>
                  <dd>{action}</dd>
                </>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <button onClick={(event) => event.currentTarget.closest("dialog")?.close()}>Close</button>
    </dialog>
  );
}
