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
    "pipeline?symbol=norm": "passtrace record --ir changed",
    "pipeline?find=absent": "No unit matches",
    "pipeline?step=99999999": "has no IR to show",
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
