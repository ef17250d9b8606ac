import { expect, type Locator } from "@playwright/test";
import { shownIr, test } from "./workspace";

const scrollOf = (list: Locator) => list.evaluate((element) => element.scrollTop);

test("arrow keys need no click", async ({ page, workspace }) => {
  const address = await workspace.serve("plain");
  await page.goto(address);
  await expect(page.getByRole("grid").first()).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("row", { selected: true })).toHaveCount(1);

  await page.goto(`${address}#/pipeline?symbol=norm`);
  await page.locator(".step").nth(2).click();
  const ir = await shownIr(page);
  await page.keyboard.press("ArrowDown");
  await expect(ir.locator(".selected")).toHaveCount(1);
});

test("Back returns to the same place and row", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("many")}#/pipeline`);
  const list = page.getByRole("rowgroup");
  await list.evaluate((element) => element.scrollTo(0, 5000));
  await expect(page.getByRole("row").nth(1)).not.toHaveAttribute("id", /-0$/);
  const row = page.getByRole("row").nth(20);
  const name = await row.getByRole("link").innerText();
  await row.getByRole("link").click();
  await shownIr(page);
  await page.goBack();
  await expect.poll(() => scrollOf(list)).toBe(5000);
  await expect(page.getByRole("row", { selected: true }).getByRole("link")).toHaveText(name);
});

test("find counts, and reaches removed lines", async ({ page, workspace }) => {
  const address = await workspace.serve("plain");
  const [first] = workspace.rows<{ step: number }>(
    "steps",
    "plain",
    "--unit",
    "norm",
    "--pass",
    "sroa",
  );
  const step = String(first?.step);
  type Diff = { lines: { op: string; text: string }[] };
  const [diff] = workspace.rows<Diff>("diff", "plain", "--step", step, "-U", "9999");
  const loads = diff?.lines.filter((line) => line.text.includes("load")) ?? [];
  expect(loads[0]?.op).toBe("-");
  await page.goto(`${address}#/pipeline?step=${step}`);
  await page.getByRole("searchbox").fill("LOAD");
  await expect(page.getByRole("status")).toHaveText(`1 of ${loads.length}`);
  await expect(page.locator(".removed.found .code")).toHaveText(loads[0]?.text ?? "");
  await page.keyboard.press("Shift+Enter");
  await expect(page.getByRole("status")).toHaveText(`${loads.length} of ${loads.length}`);
  await expect(page.locator(".found .code")).toHaveText(loads.at(-1)?.text ?? "");
  await expect(page.locator(".found")).toBeInViewport();
});

test("sliding ends with the longest line, and with the step", async ({ page, workspace }) => {
  await page.setViewportSize({ width: 640, height: 800 });
  await page.goto(`${await workspace.serve("plain")}#/pipeline?symbol=norm&context=all&mode=split`);
  const ir = await shownIr(page);
  const longest = ir.locator(".slides").first();
  for (let press = 0; press < 40; ++press) await page.keyboard.press("ArrowRight");
  await expect(longest).not.toHaveCSS("text-indent", "0px");
  const rightmost = await ir
    .locator(".slides")
    .evaluateAll((lines) =>
      Math.max(
        ...lines.map(
          (it) =>
            (it.firstElementChild?.getBoundingClientRect().right ?? 0) -
            it.getBoundingClientRect().right,
        ),
      ),
    );
  expect(Math.abs(rightmost)).toBeLessThan(2);
  await page.keyboard.press("j");
  await expect(ir.locator(".slides").first()).toHaveCSS("text-indent", "0px");
});

test("at 640 pixels, the diff has room beside the history", async ({ page, workspace }) => {
  await page.setViewportSize({ width: 640, height: 800 });
  await page.goto(`${await workspace.serve("llvm")}#/pipeline?symbol=norm&source=show`);
  const line = (await shownIr(page)).locator(".slides").first();
  await expect(page.locator(".source")).toBeInViewport();
  expect((await line.boundingBox())?.width).toBeGreaterThan(400);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(640);
});
