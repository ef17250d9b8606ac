import { expect } from "@playwright/test";
import type { Decision } from "../src/data/decision-types";
import { test } from "./workspace";

test("decisions can be filtered, and lead to their source and step", async ({
  page,
  workspace,
}) => {
  await page.goto(`${await workspace.serve("llvm")}#/decisions`);
  await page.getByLabel("Kind").selectOption("passed");
  await page.getByRole("searchbox").fill("VECTORIZED scale");
  await expect(page.getByRole("status")).toHaveText("1 row");
  await page.getByRole("gridcell", { name: /vectorized loop/ }).click();
  await expect(page.locator(".source .selected")).toContainText("for (int i = 0;");
  await page.getByRole("link", { name: /^step/ }).first().click();
  await expect(page.locator(".pass-name")).toHaveText("LoopVectorizePass");
  await expect(page.locator(".step-notes")).toContainText("vectorized loop");
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("VECTORIZED scale");
});

for (const recording of ["shapes", "linked", "mlir"] as const)
  test(`the rows are those of decisions, for ${recording}`, async ({ page, workspace }) => {
    await page.setViewportSize({ width: 1440, height: 4000 });
    await page.goto(`${await workspace.serve(recording)}#/decisions`);
    const rows = workspace.rows<Decision>("decisions", recording);
    const column = (number: number) => page.locator(`[role=gridcell]:nth-child(${number})`);
    await expect(column(1)).toHaveText(rows.map((row) => row.label));
    await expect(column(3)).toHaveText(rows.map((row) => row.message));
    await expect(column(4)).toHaveText(rows.map((row) => row.unit_name ?? "–"));
  });

test("names are demangled, and filters take them and pipeline names", async ({
  page,
  workspace,
}) => {
  await page.goto(`${await workspace.serve("shapes")}#/decisions`);
  await expect(page.getByRole("grid")).toContainText("geo::Polygon<long>::cross");
  await expect(page.getByRole("grid")).not.toContainText("_ZN");
  await page.getByRole("searchbox").fill("loop-vectorize Polygon<int>");
  const rows = workspace
    .rows<Decision>("decisions", "shapes", "--pass", "loop-vectorize")
    .filter((row) => row.unit?.includes("PolygonIiE"));
  expect(rows.length).toBeGreaterThan(0);
  await expect(page.getByRole("status")).toHaveText(new RegExp(`^${rows.length} rows?$`));
});

test("a miss that the linker made good says so in both views", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("linked")}#/decisions?find=NoDefinition&row=0`);
  await expect(page.getByRole("gridcell").first()).toHaveText("missed, made good");
  await page.getByRole("grid").getByRole("link").click();
  await expect(page.locator(".step-notes .tag")).toHaveText("missed, made good");
});

test("a pattern is known by its name", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("mlir")}#/decisions?find=ForLowering`);
  await expect(page.getByRole("grid")).toContainText("ForLowering rewrote scf.for");
  await page.getByRole("grid").getByRole("link").click();
  await expect(page.locator(".step-notes")).toContainText("ForLowering rewrote scf.for");
});

test("what is missing has its real reason", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("silent")}#/decisions`);
  await expect(page.getByRole("main")).toContainText("the compiler reported none");
  await page.goto(`${await workspace.serve("log")}#/decisions`);
  await expect(page.getByRole("main")).toContainText("it was imported without any");
  await page.goto(`${await workspace.serve("anonymous")}#/decisions?kind=passed&row=0`);
  await expect(page.getByRole("main")).toContainText("This recording is anonymized");
});
