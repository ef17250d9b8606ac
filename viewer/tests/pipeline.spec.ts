import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { shownIr, test } from "./workspace";

interface StepRow {
  step: number;
  pass: string;
  level: string;
  container: boolean;
  changed_inside: boolean;
  changes: { unit: string; kind: string; event: string }[];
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

  const changed = workspace.rows<StepRow>("steps", "llvm", "--unit", "norm", "--changed");
  expect(changed.at(-1)?.pass).toMatch(/Assembly Printer$/);
  await page.getByLabel(/List all/).check();
  for (const { step, pass } of changed) {
    await expect(page.getByText(new RegExp(`^step ${step}\\b`))).toBeVisible();
    await expect(passName(page)).toHaveText(pass);
    await page.keyboard.press("j");
  }
  await expect(await shownIr(page)).toContainText("0: ");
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
  const history = blame.getByRole("region", { name: "History" });
  await expect(history.locator(".event").first()).toContainText("(input)");

  await page.keyboard.press("j");
  await expect((await shownIr(page)).locator(".selected").last()).toContainText(", 8");
  await expect(ir.locator(".selected").last()).toBeInViewport();

  await history.locator(".event", { hasText: "removed" }).click();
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

/** The diff in view has the lines that `diff` marks. */
async function expectDiff(page: Page, lines: DiffRow["lines"]): Promise<void> {
  const ir = await shownIr(page);
  for (const [op, mark] of [
    ["-", "removed"],
    ["+", "added"],
  ]) {
    const wanted = lines.filter((line) => line.op === op).map((line) => line.text);
    await expect(ir.locator(`.${mark} .code`)).toHaveText(wanted);
  }
}

test("a pass manager shows what changed inside it", async ({ page, workspace }) => {
  await page.setViewportSize({ width: 1440, height: 3000 });
  const address = await workspace.serve("plain");
  const outer = workspace
    .rows<StepRow>("steps", "plain", "--unit", "norm")
    .filter((row) => row.container && row.changed_inside && row.level === "llvm");
  expect(outer.length).toBeGreaterThan(2);
  for (const { step, pass } of [outer[0], outer[1], outer.at(-1)] as StepRow[]) {
    await page.goto(`${address}#/pipeline?step=${step}&symbol=norm`);
    await expect(passName(page)).toHaveText(pass);
    await expect(page.locator(".step-notes")).toContainText("inside it changed");
    const [diff] = workspace.rows<DiffRow>("diff", "plain", "--step", `${step}`, "--unit", "norm");
    await expectDiff(page, diff?.lines ?? []);
  }
});

test("the step that deletes a function shows the body that it found", async ({
  page,
  workspace,
}) => {
  const address = await workspace.serve("plain");
  const step = `${workspace.rows<StepRow>("steps", "plain", "--unit", "square").find((row) => row.changes.some((it) => it.event === "deleted"))?.step}`;
  await page.goto(`${address}#/pipeline?step=${step}&symbol=square`);
  const [diff] = workspace.rows<DiffRow>("diff", "plain", "--step", step, "--unit", "square");
  expect(JSON.stringify(diff)).toContain("mul nsw");
  await expectDiff(page, diff?.lines ?? []);
  await expect(page.locator(".step-notes")).toContainText("This step deleted the unit");
});

test("a step that the unit lacks is said to be so", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("plain")}#/pipeline?symbol=norm`);
  await shownIr(page);
  const [other] = workspace.rows<StepRow>("steps", "plain", "--unit", "scale", "--pass", "sroa");
  await expect(page).toHaveURL(/unit=/);
  await page.goto(`${page.url()}&step=${other?.step}`);
  await expect(page.getByRole("main")).toContainText(`Step ${other?.step} did not run on norm`);
  await expect(page.locator(".step[aria-current]")).toHaveCount(0);
  await page.getByRole("link", { name: "that step" }).click();
  await expect(page.getByRole("heading", { name: "scale" })).toBeVisible();
  await expect(passName(page)).toHaveText("SROAPass");
});

for (const [host, symbol] of [
  ["iree", "scale_dispatch_0_elementwise_16_f32"],
  ["triton", "scale"],
] as const) {
  test(`one pipeline goes from ${host}'s MLIR to assembly`, async ({ page, workspace }) => {
    test.skip(!workspace.hasHost(host), `needs ${host}`);
    await page.setViewportSize({ width: 1440, height: 9000 });
    const address = await workspace.serve(host);
    const steps = workspace
      .rows<StepRow>("steps", host, "--unit", symbol, "--changed")
      .filter((row) =>
        row.changes.some(
          (it) => it.unit === symbol && /func/.test(it.kind) && it.event !== "deleted",
        ),
      );
    await page.goto(`${address}#/pipeline?step=${steps.at(-1)?.step}`);
    await expect(page.locator(".step .level")).toHaveText(["mlir", "llvm", "mir", "asm"]);
    const links = await page
      .locator(".step")
      .evaluateAll((all) => all.map((it) => it.getAttribute("href")));
    const listed = links.map((link) => Number(/step=(\d+)/.exec(link ?? "")?.[1]));
    expect(listed).toEqual(expect.arrayContaining(steps.map((row) => row.step)));
    await page.locator(".step").last().click();
    const assembly = workspace.passtrace("show", host, "--unit", symbol, "--level", "asm");
    await expect((await shownIr(page)).locator(".code").first()).toHaveText(
      assembly.split("\n")[0] ?? "",
    );
  });
}

test("a recording that needs a replay shows progress, and fills in", async ({
  page,
  workspace,
}) => {
  await page.route(
    "**/api/replay?*",
    (route) =>
      route.fulfill({
        json: { progress: { text: "replaying clang", share: 0.5 } },
        headers: { Generation: "0" },
      }),
    { times: 30 },
  );
  await page.goto(`${await workspace.serve("unreplayed")}#/pipeline?symbol=norm&mode=unified`);
  await expect(page.getByRole("progressbar")).toHaveJSProperty("value", 0.5);
  await expect(await shownIr(page)).toContainText("@norm");
  const [first] = workspace.rows<StepRow>("steps", "unreplayed", "--unit", "norm", "--changed");
  await expect(passName(page)).toHaveText(first?.pass ?? "");
});

test("someone else's recording runs nothing without --yes", async ({ page, workspace }) => {
  const isReplayed = () =>
    readdirSync(join(workspace.folder, "foreign")).some((name) => name.endsWith(".preplay"));
  await page.goto(`${await workspace.serve("foreign")}#/pipeline?symbol=norm`);
  await expect(page.getByRole("alert")).toContainText(/asks to run: .*clang.*--yes/);
  expect(isReplayed()).toBe(false);
  await page.goto(
    `${await workspace.start(["foreign", "--no-open", "--yes"])}#/pipeline?symbol=norm`,
  );
  await expect(await shownIr(page)).toContainText("br label");
  expect(isReplayed()).toBe(true);
});

test("a pass manager whose IR was filtered out says so", async ({ page, workspace }) => {
  const address = await workspace.serve("filtered");
  const words = ["--unit", "norm", "--changed"];
  const [inner] = workspace.rows<{ parent: number }>("steps", "filtered", ...words);
  expect(() => workspace.passtrace("diff", "filtered", "--step", `${inner?.parent}`)).toThrow(
    "was not kept: the recording was made with --filter-pass",
  );
  await page.goto(`${address}#/pipeline?step=${inner?.parent}&symbol=norm`);
  await expect(page.locator(".step-notes")).toContainText(
    "was not kept: the recording was made with --filter-pass",
  );
});
