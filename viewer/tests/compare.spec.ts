import { expect, type Locator, type Page } from "@playwright/test";
import type { ComparedFunction, CostChange, Divergence, Stop } from "../src/data/compare-types";
import { shownIr, test, type Workspace } from "./workspace";

interface Rows {
  stop: Stop;
  function: ComparedFunction;
  divergence: Divergence;
  cost: CostChange;
}

function rowsOf<Kind extends keyof Rows>(
  workspace: Workspace,
  kind: Kind,
  ...words: string[]
): Rows[Kind][] {
  return workspace
    .rows<Rows[Kind] & { row: string }>("compare", "--allow-divergence", ...words)
    .filter(({ row }) => row === kind);
}

const namesIn = (page: Page, table: string) =>
  page.getByRole("grid", { name: table }).locator(".name");

async function expectDiff(place: Locator, diff: string | null | undefined): Promise<void> {
  const lines = diff?.split("\n").filter((line) => !/^(---|\+\+\+) /.test(line)) ?? [];
  const marked = (op: string) => lines.filter((it) => it.startsWith(op)).map((it) => it.slice(1));
  expect(marked("-").length + marked("+").length).toBeGreaterThan(0);
  await expect(place.locator(".removed .code")).toHaveText(marked("-"));
  await expect(place.locator(".added .code")).toHaveText(marked("+"));
}

for (const how of ["served", "saved"])
  test(`the ranking, sizes and cause are compare's when ${how}`, async ({ page, workspace }) => {
    const sides = [workspace.record("smallShapes"), workspace.record("shapes")];
    await page.goto(
      how === "served"
        ? await workspace.serve("smallShapes", "shapes")
        : workspace.save("smallShapes", "--compare", "shapes"),
    );
    const functions = rowsOf(workspace, "function", ...sides);
    const [{ name, curve, cause }] = functions as [ComparedFunction];
    expect(name).toContain("geo::Polygon<");
    await expect(namesIn(page, "Functions")).toHaveText(functions.map((it) => it.name));
    await expect(page.locator(".size-chart path")).toHaveCount(2);
    const points = curve ?? [];
    const cells = (column: number) => page.locator(`.size-table tbody td:nth-child(${column})`);
    await expect(cells(1)).toHaveText(points.map((it) => it.pass));
    await expect(cells(4)).toHaveText(points.map((it) => `${it.size_a}`));
    await expect(cells(7)).toHaveText(points.map((it) => `${it.size_b}`));
    await expect(page.getByRole("region", { name: "Cause" })).toContainText(
      cause?.reasoning.join("") ?? "a cause",
    );

    await page.getByLabel("Rank by").selectOption("Time");
    await expect(namesIn(page, "Functions")).toHaveText(
      rowsOf(workspace, "function", ...sides, "--sort", "time").map((it) => it.name),
    );
    await page.getByRole("searchbox").fill("polygon<long> area");
    await expect(namesIn(page, "Functions")).toHaveText([/<long>::twiceTheArea/]);
  });

test("following B's step keeps the comparison", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("scalar", "plain")}#/compare?tab=ir`);
  await page.getByRole("searchbox").fill("loop-vectorize");
  await expect(namesIn(page, "Divergences")).toHaveText(["scale"]);
  await page.getByRole("link", { name: /^B's step/ }).click();
  await expect(page.locator(".recordings [aria-current]")).toContainText("plain");
  await expect(await shownIr(page)).toContainText("<4 x float>");
  await page.getByRole("link", { name: "Compare" }).click();
  await expect(page.getByRole("searchbox")).toHaveValue("loop-vectorize");
  await expect(page.locator(".added", { hasText: "<4 x float>" }).first()).toBeVisible();
});

test("a difference in metadata alone is shown", async ({ page, workspace }) => {
  await page.setViewportSize({ width: 1440, height: 4000 });
  await page.goto(`${await workspace.serve("plain", "aliasing")}#/compare?tab=ir`);
  const divergences = rowsOf(workspace, "divergence", "plain", "aliasing");
  await expect(namesIn(page, "Divergences")).toHaveText(divergences.map((it) => it.name));
  const first = divergences.find((it) => it.name === "norm");
  await namesIn(page, "Divergences").getByText("norm").click();
  expect(first?.diff).toMatch(/^-.*!tbaa/m);
  await expect(page.locator(".divergence-text")).toContainText(first?.text ?? "");
  await expectDiff(page.getByRole("main"), first?.diff);
});

test("a compile that stopped is said to have", async ({ page, workspace }) => {
  await page.goto(await workspace.serve("whole", "crash"));
  const [stop] = rowsOf(workspace, "stop", "whole", "crash");
  expect(stop?.text).toMatch(/^B /);
  await expect(page.getByRole("alert")).toContainText(stop?.text ?? "");
  await page.getByRole("button", { name: "Divergences" }).click();
  await expect(page.getByRole("main")).toContainText("a compile stopped before it was done");
  await page.getByRole("link", { name: "Open that step" }).click();
  await expect(page.locator(".pass-name")).toHaveText(/TriggerCrash/);
});

test("costs have their units, and none for a pass that never ran", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("whole", "markup")}#/compare?tab=costs`);
  const costs = rowsOf(workspace, "cost", "whole", "markup");
  await expect(namesIn(page, "Costs")).toHaveText(costs.map((it) => it.label ?? "Total"));
  const absent = page.getByRole("row", { name: /SimplifyCFGPass Time/ }).getByRole("gridcell");
  await expect(absent.nth(4)).toHaveText("absent");

  await page.goto(`${await workspace.serve("scalar", "plain")}#/compare?tab=costs&find=code`);
  const code = rowsOf(workspace, "cost", "scalar", "plain").find(
    (it) => it.by === "total" && it.title === "code",
  );
  await expect(page.getByRole("row", { name: /Total Code/ })).toContainText(
    `${code?.a} B${code?.b} B+${code?.change} B`,
  );
});

test("the warnings are compare's", async ({ page, workspace }) => {
  for (const other of ["filtered", "log"] as const) {
    await page.goto(await workspace.serve("plain", other));
    const warnings = workspace
      .warnings("compare", "plain", other, "--allow-divergence")
      .map((line) => line.toLowerCase());
    expect(warnings.length).toBeGreaterThan(0);
    for (const warning of warnings)
      await expect(page.locator(".compare-notices")).toContainText(warning, { ignoreCase: true });
  }
});

test("an empty comparison gives the real reason", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("plain", "filtered")}#/compare?tab=ir`);
  await expect(page.locator(".empty")).toContainText("the recordings have different filters");

  await page.goto(await workspace.serve("plain", "longer"));
  await expect(page.getByRole("row", { name: /extra/ })).toContainText("only in B");
  await expect(page.getByRole("region", { name: "Cause" })).toContainText("Only B has this");
  await page.getByRole("link", { name: "Open it in B" }).click();
  await expect(await shownIr(page)).toContainText("@extra");
});
