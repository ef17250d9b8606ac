import { expect, type Page } from "@playwright/test";
import { shownIr, test } from "./workspace";

interface StepRow {
  step: number;
  pass: string;
  level: string;
}

interface DiffRow {
  lines: { op: string; text: string }[];
}

const passName = (page: Page) => page.locator(".pass-name");

test("search opens a function, and j visits each step that changed it", async ({
  page,
  workspace,
}) => {
  await page.goto(await workspace.serve("llvm"));
  await expect(page.getByText("Costliest passes")).toBeVisible();
  await page.keyboard.press("o");
  await expect(page.getByRole("link", { name: "norm" })).toBeVisible();
  await page.keyboard.type("nor");
  await expect(page.getByRole("status")).toContainText("1 unit");
  await page.keyboard.press("Enter");
  await shownIr(page);

  const changed = workspace
    .rows<StepRow>("steps", "llvm", "--unit", "norm", "--changed")
    .filter(({ pass }) => !pass.endsWith("Assembly Printer"));
  expect(changed.at(-1)?.level).toBe("mir");
  for (const { step, pass } of changed) {
    await expect(page.getByText(new RegExp(`^step ${step}\\b`))).toBeVisible();
    await expect(passName(page)).toHaveText(pass);
    await page.keyboard.press("j");
  }
  await expect(await shownIr(page)).toContainText("$e");
  await page.goBack();
  await expect(passName(page)).toHaveText(changed.at(-2)?.pass ?? "");
});

test("the diff has the lines that the command line prints", async ({ page, workspace }) => {
  const address = await workspace.serve("plain");
  const step = String(
    workspace.rows<StepRow>(
      "steps",
      "plain",
      "--unit",
      "norm",
      "--pass",
      "instcombine",
      "--changed",
    )[0]?.step,
  );
  const lines = workspace.rows<DiffRow>("diff", "plain", "--step", step)[0]?.lines ?? [];
  const marked = (op: string) => lines.filter((line) => line.op === op).map((line) => line.text);
  expect(marked("+").join()).toContain("shl");
  for (const mode of ["split", "unified"]) {
    await page.goto(`${address}#/pipeline?step=${step}&mode=${mode}`);
    const ir = await shownIr(page);
    await expect(ir.locator(".removed .code")).toHaveText(marked("-"));
    await expect(ir.locator(".added .code")).toHaveText(marked("+"));
  }
});

test("debug information is hidden until asked for, and nothing else is", async ({
  page,
  workspace,
}) => {
  await page.goto(`${await workspace.serve("llvm")}#/pipeline?symbol=norm&context=all`);
  const ir = await shownIr(page);
  await expect(ir).toContainText("!tbaa");
  await expect(ir).not.toContainText(/dbg/);
  await page.keyboard.press("d");
  await expect(ir).toContainText("#dbg_");
  await expect(ir).toContainText("!dbg !");

  await page.goto(
    `${await workspace.serve("markup")}#/pipeline?step=${workspace.rows<StepRow>("steps", "markup", "--changed")[0]?.step}`,
  );
  await expect(await shownIr(page)).toContainText('"</script>, !dbg !7');
});

test("an instruction keeps its mark from pass to pass, with its history and source", async ({
  page,
  workspace,
}) => {
  await page.goto(`${await workspace.serve("llvm")}#/pipeline?symbol=norm&context=all`);
  const ir = await shownIr(page);
  await ir
    .getByText(/shl|mul nsw i32 %\d+, 8/)
    .last()
    .click();
  const blame = page.getByRole("complementary", { name: "Blame" });
  await expect(blame.locator(".source .selected")).toContainText("int scaled = values[i] * 8;");
  await expect(blame.locator(".event").first()).toContainText("(input)");

  await page.keyboard.press("j");
  await expect((await shownIr(page)).locator(".selected").last()).toContainText(", 8");
  await expect(ir.locator(".selected").last()).toBeInViewport();

  await blame.locator(".event", { hasText: "removed" }).click();
  await expect(passName(page)).toHaveText("InstCombinePass");
  await expect(ir.locator(".removed.selected")).toContainText("mul nsw");
  await page.keyboard.press("j");
  await expect(blame).toContainText("It is gone by this step");
  await expect(ir.locator(".related", { hasText: "shl" }).first()).toBeInViewport();
});

test("a source line shows its instructions and decisions", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("llvm")}#/pipeline?symbol=norm&source=show`);
  const blame = page.getByRole("complementary", { name: "Blame" });
  await blame.getByText("total += square(scaled);").click();
  await expect(blame).toContainText("'square' inlined into 'norm'");
  await blame.locator(".event", { hasText: "call i32 @square" }).first().click();
  await expect(blame.locator(".event", { hasText: "removed" })).toContainText("InlinerPass");
});

test("the graph marks the blocks that a pass changed", async ({ page, workspace }) => {
  const address = await workspace.serve("plain");
  const steps = workspace.rows<StepRow>("steps", "plain", "--unit", "scale", "--changed");
  const vectorize = steps.find((row) => row.pass === "LoopVectorizePass");
  await page.goto(`${address}#/pipeline?step=${vectorize?.step}&mode=graph`);
  const text = workspace.passtrace("show", "plain", "--step", String(vectorize?.step));
  await expect(page.locator(".block")).toHaveCount(1 + (text.match(/^\d+:/gm)?.length ?? 0));
  await expect(page.locator(".arrow")).toHaveCount(text.match(/label %/g)?.length ?? 0);
  await expect(page.locator(".block.added", { hasText: "fmul <4 x float>" })).toHaveCount(1);
  await expect(page.locator(".block.same", { hasText: "ret void" })).toHaveCount(1);

  await page.goto(`${address}#/pipeline?step=${steps.at(-1)?.step}&mode=graph`);
  await expect(page.locator(".block-name").first()).toContainText("bb.0");
  await expect(page.locator(".arrow.backward").first()).toBeAttached();
});

test("MLIR is followed into the dialect that replaces it", async ({ page, workspace }) => {
  test.skip(!workspace.has("mlir-opt-22"), "needs mlir-opt-22");
  await page.goto(`${await workspace.serve("mlir")}#/pipeline?symbol=sum`);
  const ir = await shownIr(page);
  await expect(passName(page)).toHaveText("Canonicalizer");
  await expect(ir.locator(".removed", { hasText: /arith.addi .*c0_i32/ })).toHaveCount(1);
  await ir.getByText("memref.load").last().click();
  await page.keyboard.press("j");
  await expect(passName(page)).toHaveText(/SCFToControlFlow/);
  await expect(page.locator(".step-notes")).toContainText("pattern");
  await expect((await shownIr(page)).locator(".selected").last()).toContainText("memref.load");
  await page.keyboard.press("g");
  await expect(page.locator(".block")).toHaveCount(4);
  await expect(page.locator(".arrow")).toHaveCount(4);
  await page.keyboard.press("g");
  await page.keyboard.press("j");
  await expect(ir.locator(".added").first()).toContainText("llvm.func @sum");
});
