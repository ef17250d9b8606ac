import { expect, type Page } from "@playwright/test";
import { test, type Workspace } from "./workspace";

interface Diff {
  blocks: { name: string; state: string }[];
}

function changesBy(workspace: Workspace, recording: string, unit: string, pass: RegExp): string[] {
  return workspace
    .rows<{ step: number; pass: string }>("steps", recording, "--unit", unit, "--changed")
    .filter((row) => pass.test(row.pass))
    .map((row) => String(row.step));
}

function shownBlocks(page: Page): Promise<Diff["blocks"]> {
  return page.locator("[data-version] .block").evaluateAll((blocks) =>
    blocks.map((block) => ({
      name: block.querySelector("b")?.textContent ?? "",
      state: block.classList[1] ?? "",
    })),
  );
}

const passes = [
  ["scale", /^LoopVectorize/],
  ["scale", /^LoopRotate/],
  ["norm", /^LoopRotate/],
  ["norm", /^Inliner/],
] as const;

test("the added blocks are those whose names are new", async ({ page, workspace }) => {
  // LLVM's names tell which blocks are new. Without them, the same compile has the same blocks.
  const named = workspace.record("named");
  for (const [unit, pass] of passes) {
    const [step = ""] = changesBy(workspace, named, unit, pass);
    const labels = (...side: string[]) =>
      workspace
        .passtrace("show", named, "--step", step, "--unit", unit, ...side)
        .match(/^[\w.]+:/gm) ?? [];
    const before = new Set<string>(labels("--before"));
    const isNew = labels().map((label) => !before.has(label));
    for (const recording of ["named", "plain", "wholeLog", "log"] as const) {
      const address = await workspace.serve(recording);
      const [its] = changesBy(workspace, recording, unit, pass);
      await page.goto(`${address}#/pipeline?step=${its}&symbol=${unit}&mode=graph`);
      const [diff] = workspace.rows<Diff>("diff", recording, "--step", `${its}`, "--unit", unit);
      const blocks = diff?.blocks.map((it) => ({ ...it, name: it.name || "entry" }));
      await expect.poll(() => shownBlocks(page)).toEqual(blocks);
      // That log shows a loop by itself, so the rest of the function is out of date.
      if (recording === "log" && pass.test("LoopRotate")) continue;
      const added = blocks?.map((it) => it.state === "added");
      expect(added, `${recording} ${pass}`).toEqual(isNew);
    }
  }
});

test("a structured loop becomes three new blocks", async ({ page, workspace }) => {
  test.skip(!workspace.has("mlir-opt-22"), "needs mlir-opt-22");
  const address = await workspace.serve("mlir");
  const [step] = changesBy(workspace, "mlir", "sum", /SCFToControlFlow/);
  await page.goto(`${address}#/pipeline?step=${step}&mode=graph`);
  await expect(page.locator(".block")).toHaveClass([/changed/, /added/, /added/, /added/]);
  await expect(page.locator(".arrow")).toHaveCount(4);
});

test("the graph has each branch, and finding scrolls it", async ({ page, workspace }) => {
  await page.setViewportSize({ width: 800, height: 500 });
  const address = await workspace.serve("plain");
  const [step = ""] = changesBy(workspace, "plain", "scale", /^LoopVectorize/);
  await page.goto(`${address}#/pipeline?step=${step}&mode=graph`);
  const text = workspace.passtrace("show", "plain", "--step", step);
  await expect(page.locator(".arrow")).toHaveCount(text.match(/label %/g)?.length ?? 0);
  for (const wanted of ["fmul <4 x float>", "ret void", "fmul float"]) {
    await page.getByRole("searchbox").fill(wanted);
    await expect(page.locator(".found")).toContainText(wanted);
    await expect(page.locator(".found")).toBeInViewport();
  }

  const last = changesBy(workspace, "plain", "scale", /Placement/).at(-1);
  await page.goto(`${address}#/pipeline?step=${last}&mode=graph`);
  await expect(page.locator(".block-name").first()).toContainText("bb.0");
  await expect(page.locator(".arrow.backward").first()).toBeAttached();
});
