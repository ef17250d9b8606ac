import { expect } from "@playwright/test";
import { test } from "./workspace";

test("a GPU run shows its conflict on the source, by lane and bank, and its waves", async ({
  page,
  workspace,
}) => {
  await page.goto(`${await workspace.serve("gpu")}#/gpu`);
  // A column of float[32][32] costs 62 cycles in each of 64 waves.
  await expect(page.locator(".source .selected")).toContainText("3,968 conflict cycles");
  await expect(page.locator(".banks")).toContainText("62 conflict cycles");
  await expect(page.locator(".banks .clash")).toHaveCount(64);
  await expect(page.locator(".banks")).toContainText("by 4 bytes leaves 0 conflict cycles");
  await page.getByRole("button", { name: "Waves" }).click();
  await expect(page.getByRole("application")).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("status")).toContainText("instructions");
});
