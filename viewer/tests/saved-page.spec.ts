import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import { shownIr, test } from "./workspace";

test("a saved page has every view, and asks for nothing", async ({ page, workspace }) => {
  const address = workspace.save("llvm", "--compare", workspace.record("scalar"));
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(address);
  await expect(page.getByRole("grid", { name: "Functions" })).toBeVisible();
  await page.keyboard.press("1");
  await page.getByRole("grid", { name: "Costliest functions" }).getByText("norm").click();
  const ir = await shownIr(page);
  await page.keyboard.press("d");
  await ir
    .getByText(/mul nsw .*!dbg/)
    .last()
    .click();
  await expect(page.locator(".source .selected")).toContainText("values[i] * 8");
  await page.keyboard.press("4");
  await page
    .getByRole("row", { name: /vectorized loop/ })
    .getByRole("link")
    .click();
  await expect(ir).toContainText("<4 x float>");
  await page.keyboard.press("2");
  await expect(page.locator(".bar")).toHaveAttribute("aria-busy", "false");
  await expect(page.locator(".failure")).toHaveCount(0);
  expect(requests).toEqual([address]);
});

test("a page of chosen units holds no other IR, and no source if told", async ({
  page,
  workspace,
}) => {
  await page.goto(`${workspace.save("llvm", "--unit", "norm", "--no-source")}#/pipeline`);
  await expect(page.getByRole("status")).toContainText("1 unit,");
  await page.getByRole("link", { name: "norm" }).click();
  await page.getByRole("button", { name: "Source" }).click();
  await expect(page.getByRole("complementary", { name: "Blame" })).toContainText(
    "saved with --no-source",
  );
  const [other] = workspace.rows<{ step: number }>(
    "steps",
    "llvm",
    "--unit",
    "scale",
    "--pass",
    "loop-vectorize",
  );
  await page.goto(page.url().replace(/#.*/, `#/pipeline?step=${other?.step}`));
  await expect(page.getByRole("main")).toContainText("saved with --unit, and holds only norm");
  await page.goto(page.url().replace(/#.*/, "#/pipeline?symbol=scale"));
  await expect(page.getByRole("searchbox")).toHaveValue("scale");
  await expect(page.getByRole("main")).toContainText("saved with --unit, and holds only norm");
});

test("source with an odd name, a BOM and CRLF reads as clean source does", async ({
  page,
  workspace,
}) => {
  await page.goto(`${workspace.save("odd")}#/pipeline?symbol=clamp&source=show`);
  const firstLine = page.locator(".source .code").first();
  await expect(firstLine).toBeAttached();
  expect(await firstLine.textContent()).toBe("static int square(int x) { return x * x; }");
});

for (const how of ["served", "saved"]) {
  test(`markup in names and IR stays text when ${how}`, async ({ page, workspace }) => {
    const name = "</script><img src=x onerror=alert(2)><!--";
    await page.goto(how === "served" ? await workspace.serve("markup") : workspace.save("markup"));
    await page.getByRole("grid", { name: "Costliest functions" }).getByText(name).click();
    await expect(page.getByRole("heading", { name })).toBeVisible();
    await expect(await shownIr(page)).toContainText('%"<i>sum</i>" = add i32 %a, 0');
    await page.keyboard.press("g");
    await expect(page.locator(".block-name")).toContainText('"<b>entry</b>"');
    await expect(page.locator("img")).toHaveCount(0);
  });
}

test("a page that lacks its last bytes shows what it has, and says so", async ({
  page,
  workspace,
}) => {
  const address = workspace.save("llvm");
  const whole = readFileSync(fileURLToPath(address));
  for (const length of [whole.length - 15, whole.length - 300, whole.indexOf("data-index>") + 40]) {
    writeFileSync(fileURLToPath(address), whole.subarray(0, length));
    await page.goto("about:blank");
    await page.goto(`${address}#/pipeline?symbol=norm&source=show`);
    await expect(page.getByRole("main")).toContainText("This page is cut short");
  }
});
