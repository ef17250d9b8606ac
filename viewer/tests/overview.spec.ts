import { expect } from "@playwright/test";
import { shownIr, test } from "./workspace";

test("the overview ranks as top does, and leads to a function", async ({ page, workspace }) => {
  await page.goto(await workspace.serve("llvm"));
  const [costliest] = workspace.rows<{ name: string }>("top", "llvm", "--by", "pass");
  await expect(
    page.getByRole("grid", { name: "Costliest passes" }).getByRole("gridcell").first(),
  ).toHaveText(costliest?.name ?? "");
  await expect(page.getByRole("region", { name: "Phases" })).toContainText("codegen");
  await page.getByRole("grid", { name: "Costliest functions" }).getByText("norm").click();
  await expect(await shownIr(page)).toContainText("@norm");
  await page.goBack();
  await expect(page).toHaveURL(/#\/overview$/);
});

test("a crash is at the top, and leads to the IR that caused it", async ({ page, workspace }) => {
  await page.goto(await workspace.serve("crash"));
  await expect(page.locator(".overview > *").first()).toContainText(
    "The recorded command was killed",
  );
  await expect(page.getByRole("alert")).toContainText("TriggerCrashFunctionPass did not finish");
  await page.getByRole("link", { name: /Open step/ }).click();
  await expect(await shownIr(page)).toContainText("ret i32 %a");
  await expect(page.locator(".step-notes")).toContainText("did not finish");
});
