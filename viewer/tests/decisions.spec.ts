import { expect } from "@playwright/test";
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
