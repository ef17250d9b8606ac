import { expect } from "@playwright/test";
import { shownIr, test } from "./workspace";

test("the timeline zooms, and a step opens its diff by mouse or keys", async ({
  page,
  workspace,
}) => {
  const address = await workspace.serve("llvm");
  type Row = { step: number; start_ns: number; duration_ns: number };
  const [step] = workspace.rows<Row>("steps", "llvm", "--pass", "loop-vectorize", "--changed");
  if (!step) throw new Error("nothing was vectorised");
  await page.goto(
    `${address}#/timeline?from=${step.start_ns}&to=${step.start_ns + step.duration_ns}`,
  );
  await expect(page.locator(".bar")).toHaveAttribute("aria-busy", "false");
  const status = page.getByRole("status");
  const pointAtStep = async (move: (tries: number) => Promise<void>) => {
    for (
      let tries = 0;
      tries < 40 && !(await status.innerText()).includes(`step ${step.step}\n`);
      ++tries
    )
      await move(tries);
    await expect(status).toContainText("LoopVectorizePass");
  };
  await pointAtStep((tries) => page.mouse.move(800, 100 + 15 * tries));
  await page.mouse.down();
  await page.mouse.up();
  await expect(await shownIr(page)).toContainText("<4 x float>");

  await page.goBack();
  await expect(page.locator(".bar")).toHaveAttribute("aria-busy", "false");
  await pointAtStep(() => page.keyboard.press("ArrowDown"));
  await page.keyboard.press("s");
  await expect(page).not.toHaveURL(new RegExp(`from=${step.start_ns}&`));
  await page.keyboard.press("Enter");
  await expect(page.locator(".pass-name")).toHaveText("LoopVectorizePass");
});
