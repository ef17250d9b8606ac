import { expect } from "@playwright/test";
import { shownIr, test } from "./workspace";

test("a comparison opens at the first divergence", async ({ page, workspace }) => {
  await page.goto(await workspace.serve("scalar", "plain"));
  await expect(page.getByRole("heading", { name: "scale" })).toBeVisible();
  await expect(page.getByText("the same before LoopVectorizePass")).toBeVisible();
  await expect(page.locator(".added").first()).toBeVisible();
  await page.getByRole("link", { name: /^step/ }).last().click();
  await expect(page.getByRole("banner")).toContainText("plain");
  await expect(await shownIr(page)).toContainText("<4 x float>");
  await page.goBack();
  await page.getByRole("button", { name: "Costs" }).click();
  await expect(page.getByRole("row", { name: /Everything.*Allocated/ })).toContainText("+");
});
