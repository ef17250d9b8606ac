import { expect } from "@playwright/test";
import { test } from "./workspace";

test("a search reaches the units that were too many to list", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("many")}#/pipeline`);
  await expect(page.getByRole("status")).toContainText(
    "10,000 units, costliest first, and 101 more",
  );
  await page.getByRole("searchbox").fill("F7 many");
  await expect(page.getByRole("status")).toHaveText("1,111 units, costliest first");
});

test("an empty view says how to fill it", async ({ page, workspace }) => {
  const address = await workspace.serve("timing");
  const advice = {
    decisions: "passtrace record --decisions",
    compare: "--compare after.out",
    gpu: "gpu run",
    "pipeline?symbol=norm": "made with --ir none",
    "pipeline?find=absent": "No unit matches",
    "pipeline?step=99999999": "There is no step 99999999",
    "pipeline?unit=0.99999": "no unit '0.99999'",
  };
  for (const [route, text] of Object.entries(advice)) {
    await page.goto(`${address}#/${route}`);
    await expect(page.getByRole("main")).toContainText(text);
  }
  await page.goto(await workspace.serve("nothing"));
  await expect(page.getByRole("main")).toContainText("passtrace doctor");
});

test("the theme follows the system until it is chosen", async ({ page, workspace }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(await workspace.serve("llvm"));
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await page.getByRole("button", { name: "Light" }).click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "light");
});

test("a damaged recording has the command line's warning", async ({ page, workspace }) => {
  const address = await workspace.serve("cut");
  const warnings = workspace.warnings("steps", "cut", "--unit", "norm");
  expect(warnings).toHaveLength(1);
  for (const view of ["timeline", "pipeline?symbol=norm"]) {
    await page.goto(`${address}#/${view}`);
    await expect(page.locator("canvas, [data-version]").first()).toBeVisible();
    await expect(page.locator(".notice")).toHaveText(warnings);
  }
});
