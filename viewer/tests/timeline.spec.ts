import { expect, type Page } from "@playwright/test";
import type { Statement } from "../src/data/overview-types";
import { shownIr, test } from "./workspace";

interface Step {
  step: number;
  pass: string;
  unit_name: string;
  container: boolean;
  start_ns: number;
  duration_ns: number;
}

test.beforeEach(async ({ page }) => {
  await page.addInitScript(() => {
    const pen = CanvasRenderingContext2D.prototype;
    const { fillText, scale } = pen;
    pen.scale = function (...factors) {
      this.canvas.dataset.painted = "";
      scale.apply(this, factors);
    };
    pen.fillText = function (...call) {
      this.canvas.dataset.painted = `${this.canvas.dataset.painted ?? ""}${call[0]}\n`;
      fillText.apply(this, call);
    };
  });
});

/** Opens a chart, and gives a way to read the texts of its latest painting. */
async function openChart(page: Page, address: string): Promise<() => Promise<string>> {
  await page.goto(address);
  await expect(page.locator(".flame")).toHaveAttribute("aria-busy", "false");
  return async () => (await page.getByRole("application").getAttribute("data-painted")) ?? "";
}

async function expectSelected(page: Page, step: Step | undefined): Promise<void> {
  await expect(
    page.getByRole("status").getByText(`step ${step?.step}`, { exact: true }),
  ).toBeVisible();
}

test("the timeline zooms, and a step opens its diff by mouse or keys", async ({
  page,
  workspace,
}) => {
  const address = await workspace.serve("llvm");
  const [step] = workspace.rows<Step>("steps", "llvm", "--pass", "loop-vectorize", "--changed");
  if (!step) throw new Error("nothing was vectorised");
  await page.goto(
    `${address}#/timeline?from=${step.start_ns}&to=${step.start_ns + step.duration_ns}`,
  );
  await expect(page.locator(".bar")).toHaveAttribute("aria-busy", "false");
  const status = page.getByRole("status");
  const pointAtStep = async (move: (tries: number) => Promise<void>) => {
    for (
      let tries = 0;
      tries < 40 && !(await status.innerText()).includes(`step ${step.step}\n`);
      ++tries
    )
      await move(tries);
    await expect(status).toContainText("LoopVectorizePass");
  };
  await pointAtStep((tries) => page.mouse.move(800, 100 + 15 * tries));
  await page.mouse.down();
  await page.mouse.up();
  await expect(await shownIr(page)).toContainText("<4 x float>");

  await page.goBack();
  await page.mouse.move(0, 0);
  await expectSelected(page, step);
  await expect(page).toHaveURL(new RegExp(`from=${step.start_ns}&`));
  await page.keyboard.press("ArrowUp");
  await expect(status).toContainText("PassManager");
  await page.keyboard.press("ArrowDown");
  await expectSelected(page, step);
  await page.keyboard.press("s");
  await expect(page).not.toHaveURL(new RegExp(`from=${step.start_ns}&`));
  await page.keyboard.press("Enter");
  await expect(page.locator(".pass-name")).toHaveText("LoopVectorizePass");
});

for (const kind of ["served", "saved"])
  test(`a search goes through every process of a ${kind} build`, async ({ page, workspace }) => {
    const address =
      kind === "saved" ? workspace.save("troubled") : await workspace.serve("troubled");
    const steps = workspace.rows<Step>("steps", "troubled", "--pass", "loop-vectorize");
    await openChart(page, `${address}#/timeline?open=none`);
    await page.getByRole("searchbox").fill("loop-vectorize");
    const count = page.locator(".match-count");
    await expect(count).toHaveText(`${steps.length} matches`);
    await page.getByRole("button", { name: "Slowest" }).click();
    await expectSelected(page, steps.toSorted((a, b) => b.duration_ns - a.duration_ns)[0]);

    await openChart(page, `${address}#/timeline?open=none&find=LoopVectorizePass`);
    for (const [index, step] of [...steps, steps[0]].entries()) {
      await page.keyboard.press("n");
      await expectSelected(page, step);
      await expect(count).toHaveText(`${(index % steps.length) + 1} of ${steps.length} matches`);
    }
    for (const step of steps.toReversed()) {
      await page.keyboard.press("p");
      await expectSelected(page, step);
    }
  });

test("a search takes a symbol as it is written or read", async ({ page, workspace }) => {
  const address = await workspace.serve("headers");
  const steps = workspace.rows<Step & { unit: string }>(
    "steps",
    "headers",
    "--unit",
    "geo::left",
    "--pass",
    "X86 Assembly Printer",
  );
  expect(steps).toHaveLength(1);
  for (const open of ["none", "0-1"])
    for (const name of [steps[0]?.unit, "geo::left(std::vector<int"]) {
      await page.goto(`${address}#/timeline?open=${open}`);
      await page.getByRole("searchbox").fill(`${name} assembly printer`);
      await page.keyboard.press("Enter");
      await expect(page.locator(".match-count")).toHaveText("1 of 1 match");
      await expectSelected(page, steps[0]);
    }
});

test("a build opens with steps in view, and marks each compile that failed", async ({
  page,
  workspace,
}) => {
  const address = await workspace.serve("troubled");
  const painted = await openChart(page, `${address}#/timeline`);
  expect(await painted()).toContain("Phases");
  await openChart(page, `${address}#/timeline?open=none`);
  await expect
    .poll(painted)
    .toMatch(/one\/poly.c\n[^✕]*two\/poly.c\n[^✕]*✕\ntypo.c\n[^✕]*✕\ntrap.c\n[^✕]*$/);
  const [report] = workspace.rows<{ problems: { statement: Statement }[] }>("report", "troubled");
  const chart = page.getByRole("application");
  for (const [index, { statement }] of report?.problems.entries() ?? []) {
    await chart.hover({ position: { x: 60, y: 84 + 24 * index } });
    await expect(page.getByRole("status")).toContainText(`${statement.label}:${statement.text}`);
    await expect(page.getByRole("tooltip")).toContainText(statement.text);
  }
  await openChart(page, `${await workspace.serve("it's stuck")}#/timeline`);
  expect(await painted()).toContain("Unfinished:");
});

test("an import with no times has an axis in steps", async ({ page, workspace }) => {
  const seconds = /\d [nµm]?s\b/;
  const painted = await openChart(page, `${await workspace.serve("log")}#/timeline`);
  expect(await painted()).not.toMatch(seconds);
  const steps = workspace.rows<Step>("steps", "log");
  await expect(page.locator(".bar")).toContainText(`${steps.length} steps, not timed`);
  await page.goto(`${await workspace.serve("log")}#/timeline?bar=step-45`);
  await expectSelected(page, steps[44]);
  await page.keyboard.press("f");
  await expect(page).toHaveURL(/from=45&/);
  await expect.poll(painted).toContain("step 45\n");

  await openChart(page, `${await workspace.serve("clocks")}#/timeline`);
  await expect(page.locator(".bar")).toContainText("1 process over");
  await page.getByRole("button", { name: "Not timed (1)" }).click();
  await expect.poll(painted).toMatch(/step \d+/);
  expect(await painted()).not.toMatch(seconds);
});

test("Back returns to the same scroll, zoom and bar, in a narrow window too", async ({
  page,
  workspace,
}) => {
  await page.setViewportSize({ width: 640, height: 480 });
  const address = await workspace.serve("troubled");
  const manager = workspace
    .rows<Step>("steps", "troubled", "--pass", "ModuleInlinerWrapperPass")
    .at(-1);
  const painted = await openChart(
    page,
    `${address}#/timeline?open=0-1-4&find=ModuleInlinerWrapperPass`,
  );
  await page.keyboard.press("p");
  await expectSelected(page, manager);
  const scroller = page.locator(".flame-scroller");
  const scrolled = await scroller.evaluate((view) => (view.scrollTop -= 30));
  expect(scrolled).toBeGreaterThan(100);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const before = await painted();
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(new RegExp(`#/pipeline.*step=${manager?.step}\\b`));
  await page.goBack();
  await expectSelected(page, manager);
  await expect.poll(() => scroller.evaluate((view) => view.scrollTop)).toBe(scrolled);
  await expect.poll(painted).toBe(before);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(640);
});

test("a JIT is not named after one of its modules", async ({ page, workspace }) => {
  test.skip(!workspace.hasHost("jax"), "needs JAX");
  const response = await page.request.get(`${await workspace.serve("modules")}api/processes`);
  expect(await response.json()).toMatchObject({ rows: [{ label: "python", file: "" }] });
});
