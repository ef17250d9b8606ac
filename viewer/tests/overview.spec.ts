import { expect, type Locator, type Page } from "@playwright/test";
import type { Statement, Total } from "../src/data/overview-types";
import { shownIr, test, type Workspace } from "./workspace";

interface Report {
  totals: Total[];
  problems: { statement: Statement }[];
  growth: Statement[];
  caveats: { explanation: string }[];
}

function reportOf(workspace: Workspace, recording: string): Report {
  const [report] = workspace.rows<Report>("report", recording);
  if (!report) throw new Error("there is no report");
  return report;
}

function namesIn(page: Page, title: string): Locator {
  return page.getByRole("grid", { name: title }).locator(".ranked");
}

async function expectReport(page: Page, report: Report): Promise<void> {
  const main = page.getByRole("main");
  const totals = page.locator(".totals");
  for (const { label, value, text } of report.totals)
    await expect(totals).toContainText(
      label + value + text.replace(value, "").replace(/^[,; ]+/, ""),
    );
  const statements = [...report.problems.map(({ statement }) => statement), ...report.growth];
  await expect(page.locator(".statement")).toHaveCount(statements.length);
  for (const { label, text, diagnostics, notes, commands } of statements)
    for (const part of [
      `${label}: ${text}`,
      ...diagnostics,
      ...notes,
      ...commands.map((it) => it.line),
    ])
      await expect(main).toContainText(part);
  for (const { explanation } of report.caveats) await expect(main).toContainText(explanation);
}

for (const name of ["troubled", "mlir", "log", "it's stuck", "invalid", "gpu"] as const)
  test(`the overview says what report does of ${name}`, async ({ page, workspace }) => {
    await page.goto(await workspace.serve(name));
    const report = reportOf(workspace, name);
    await expectReport(page, report);
    await page.goto(workspace.save(name));
    await expectReport(page, report);
  });

test("a table has the cells that top prints, and its functions are no modules", async ({
  page,
  workspace,
}) => {
  await page.goto(await workspace.serve("llvm"));
  const [titles = [], costliest = []] = workspace
    .passtrace("top", "llvm")
    .split("\n")
    .map((line) => line.trim().split(/ {2,}/));
  const rows = page.getByRole("grid", { name: "Costliest passes" }).getByRole("row");
  await expect(rows.nth(0).locator(".figure")).toHaveText(titles.slice(0, -1));
  await expect(rows.nth(1).getByRole("gridcell")).toHaveText([
    ...costliest.slice(-1),
    ...costliest.slice(0, -1),
  ]);
  await expect(namesIn(page, "Costliest modules")).toContainText(["poly.c"]);
  expect((await namesIn(page, "Costliest functions").allInnerTexts()).sort()).toEqual([
    "clamp",
    "norm",
    "scale",
    "square",
  ]);
  await namesIn(page, "Costliest functions").getByText("norm").click();
  await expect(await shownIr(page)).toContainText("@norm");

  await page.goto(await workspace.serve("mlir"));
  await expect(namesIn(page, "Costliest modules")).toHaveText(["builtin.module"]);
});

test("headers, templates and advice are those of top and advise", async ({ page, workspace }) => {
  await page.goto(await workspace.serve("headers"));
  const tables = { header: "headers", "template-set": "templates", template: "instantiations" };
  for (const [by, title] of Object.entries(tables)) {
    const [first] = workspace.rows<{ name: string }>("top", "headers", "--by", by, "-n", "1");
    await expect(namesIn(page, `Costliest ${title}`).first()).toHaveText(first?.name ?? "");
  }
  const [advice] = workspace.rows<{ text: string; lines: string[] }>("advise", "headers");
  const first = page.getByRole("region", { name: "Advice" }).getByRole("article").first();
  await expect(first).toContainText(advice?.text ?? "no advice");
  await expect(first.locator(".command")).toHaveText(advice?.lines.join("\n") ?? "");

  const template = namesIn(page, "Costliest templates").first();
  await template.scrollIntoViewIfNeeded();
  const scrollTop = () => page.locator(".overview").evaluate((view) => view.scrollTop);
  const scrolled = await scrollTop();
  expect(scrolled).toBeGreaterThan(0);
  await template.click();
  await expect(page.locator(".match-count")).toHaveText(/^[1-9][\d,]* match/);
  await page.goBack();
  await expect.poll(scrollTop).toBe(scrolled);
});

test("Rust's generics are ranked, and lead to their copies", async ({ page, workspace }) => {
  test.skip(!workspace.has("rustc"));
  await page.goto(await workspace.serve("crate"));
  const [first] = workspace.rows<{ name: string }>("top", "crate", "--by", "generic", "-n", "1");
  await expect(namesIn(page, "Costliest generics").first()).toHaveText(first?.name ?? "");
  await namesIn(page, "Costliest generics").first().click();
  await expect(page.getByRole("status")).toContainText(/^[1-9]\d* units?/);
});

test("only a timed compile has a time in seconds", async ({ page, workspace }) => {
  await page.goto(await workspace.serve("gpu"));
  await expect(page.locator(".total").first()).toHaveText(/^[\d,]+ instructions$/);
  await expect(page.getByRole("main")).not.toContainText(/\d [nuµm]?s\b/);
  await page.goto(await workspace.serve("log"));
  await expect(namesIn(page, "Most run passes").first()).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText(/\d [nuµm]?s\b/);
});

test("a killed compile has its heap, and its commands name the recording", async ({
  page,
  workspace,
}) => {
  await page.goto(await workspace.serve("it's stuck"));
  await expect(page.locator(".totals")).toContainText(/Memoryat least [\d.]+ MB/);

  await page.goto(await workspace.serve("crash"));
  await expect(page.locator(".overview > *").first()).toContainText("The command was killed");
  await expect(page.getByRole("alert")).toContainText(/passtrace repro crash --step \d+ -o repro/);
  await page.getByRole("link", { name: /Open step/ }).click();
  await expect(await shownIr(page)).toContainText("ret i32 %a");
});

test("the overview fits a narrow window, and takes keys at once", async ({ page, workspace }) => {
  await page.setViewportSize({ width: 640, height: 800 });
  await page.goto(await workspace.serve("troubled"));
  await expect(page.getByRole("region", { name: "Advice" })).not.toContainText("Looking");
  const overflowing = await page
    .locator(".overview, .table")
    .evaluateAll((all) => all.filter((part) => part.scrollWidth > part.clientWidth).length);
  expect(overflowing).toBe(0);
  const costliest = await namesIn(page, "Costliest passes").first().textContent();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("searchbox")).toHaveValue(costliest ?? "");
});
