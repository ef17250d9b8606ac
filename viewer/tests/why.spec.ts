import { execFileSync } from "node:child_process";
import { expect, type Page } from "@playwright/test";
import { shownIr, shownWhy, test, type Workspace } from "./workspace";

interface WhyRow {
  instruction: number;
  step: number | null;
  pass: string;
  event: string;
  text: string;
  location: string | null;
  matched_by: string;
  origin: string | null;
}

const chainOf = (page: Page) => page.getByRole("region", { name: "Why" }).locator(".event");

/** Each query numbers metadata in the order in which it meets it. */
const withAnyNumbers = (text: string) =>
  new RegExp(`^${text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/!\d+/g, "!\\d+")}$`);

/** Runs the command that the page offers, and expects the page to have its first chain. */
async function expectSameChain(
  page: Page,
  workspace: Workspace,
  ...options: string[]
): Promise<WhyRow[]> {
  const command = await page.locator(".blame-pane .command").innerText();
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" });
  const rows = workspace
    .rows<WhyRow>(...words.trimEnd().split("\n").slice(1), ...options)
    .filter((row) => row.instruction === 1);
  const chain = chainOf(page);
  await expect(chain.locator(".event-head .tag")).toHaveText(rows.map((row) => row.event));
  await expect(chain.locator("> .mono")).toHaveText(rows.map((row) => withAnyNumbers(row.text)));
  await expect(chain.locator("b")).toHaveText(
    rows.map((row) => (row.event === "source" ? (row.location ?? "") : row.pass)),
  );
  for (const [index, row] of rows.entries())
    if (row.event !== "source") await expect(chain.nth(index)).toContainText(row.matched_by);
  return rows;
}

/** Clicks the first line that matches, in the last step that changed the unit. */
async function clickLast(
  page: Page,
  workspace: Workspace,
  address: string,
  recording: string,
  unit: string,
  line: RegExp,
): Promise<void> {
  const last = workspace.rows<WhyRow>("steps", recording, "--unit", unit, "--changed").at(-1);
  await page.setViewportSize({ width: 1440, height: 2400 });
  await page.goto(`${address}#/pipeline?step=${last?.step}&symbol=${unit}&context=all`);
  await (await shownIr(page)).locator(".cell", { hasText: line }).first().click();
}

test("a click on assembly replays, and leads back to the source", async ({ page, workspace }) => {
  await clickLast(page, workspace, await workspace.serve("unasked"), "unasked", "norm", /imull/);
  const rows = await expectSameChain(page, workspace);
  expect(rows.map((row) => row.event)).toEqual(expect.arrayContaining(["selected", "inlined"]));
  expect(rows[0]).toMatchObject({ event: "emitted", matched_by: "observed" });
  await expect((await shownIr(page)).locator(".selected")).toContainText("imull");
  await expect(page.locator(".source .selected")).toContainText("return x * x");

  await chainOf(page).filter({ hasText: "selected" }).click();
  await expect(page.locator(".pass-name")).toContainText("Instruction Selection");
  await expect((await shownIr(page)).locator(".selected")).toContainText("IMUL32rr");
  await chainOf(page).filter({ hasText: "(input)" }).click();
  await expect(page.getByRole("heading", { name: "square" })).toBeVisible();
  await expect((await shownIr(page)).locator(".selected")).toContainText("mul nsw");
});

test("the command finds a line that has metadata", async ({ page, workspace }) => {
  const address = await workspace.serve("unasked");
  const steps = workspace.rows<WhyRow>("steps", "unasked", "--unit", "scale", "--changed");
  for (const pass of [/SROA/, /Instruction Selection/]) {
    const step = steps.find((row) => pass.test(row.pass))?.step;
    await page.goto(`${address}#/pipeline?step=${step}&symbol=scale&context=all`);
    await expect(page.locator(".pass-name")).toHaveText(pass);
    await (
      await shownIr(page)
    )
      .locator(".cell", { hasText: /load.*!tbaa/ })
      .last()
      .click();
    await shownWhy(page);
    expect((await expectSameChain(page, workspace))[0]?.text).toContain("!tbaa");
  }
});

test("origins are those of the command line", async ({ page, workspace }) => {
  const address = await workspace.serve("unasked");
  const [first] = workspace.rows<WhyRow>(
    "steps",
    "unasked",
    "--unit",
    "norm",
    "--pass",
    "instcombine",
    "--changed",
  );
  await page.goto(`${address}#/pipeline?step=${first?.step}`);
  await (await shownIr(page)).locator(".added", { hasText: "shl" }).click();
  await shownWhy(page);
  await page.getByRole("button", { name: "Origins" }).click();
  const [made] = await expectSameChain(page, workspace, "--origins");
  expect(made?.origin).toBeTruthy();
  await expect(chainOf(page).first().locator(".origin")).toContainText(made?.origin ?? "");
  const history = page.getByRole("region", { name: "History" });
  await expect(history.locator(".origin").first()).toContainText(made?.origin ?? "");
});

for (const [recording, unit, line, needs] of [
  ["log", "norm", /IMUL32rr/, "clang-22"],
  ["rustc", "total", /xorl/, "rustc"],
  ["mlir", "sum", /memref\.load/, "mlir-opt-22"],
] as const) {
  test(`why is that of the command line, for ${recording}`, async ({ page, workspace }) => {
    test.skip(!workspace.has(needs), `needs ${needs}`);
    const address = await workspace.serve(recording);
    await clickLast(page, workspace, address, recording, unit, line);
    expect((await expectSameChain(page, workspace)).length).toBeGreaterThan(1);
  });
}

test("a saved page has the chains of its units, and of no others", async ({ page, workspace }) => {
  const address = workspace.save("unasked", "--unit", "norm", "--no-source");
  await clickLast(page, workspace, address, "unasked", "norm", /imull/);
  await expect(chainOf(page).last()).toContainText("inlined");
  await expect(page.locator(".blame-pane")).toContainText("goes on in square, which this page");
  await (await shownIr(page)).locator(".cell", { hasText: "retq" }).first().click();
  await expect(chainOf(page).last()).toContainText("poly.c:");
  await expect(page.locator(".blame-pane")).not.toContainText("return clamp");
});

test("code from a library that is not at hand shows the line that called it", async ({
  page,
  workspace,
}) => {
  test.skip(!workspace.has("rustc"), "needs rustc");
  await clickLast(page, workspace, await workspace.serve("rustc"), "rustc", "total", /pmul|pslld/);
  await expect(page.locator(".places a").first()).toHaveAttribute("title", /^\/rustc\/|rustlib/);
  await expect(page.locator(".places a").last()).toContainText("total.rs:");
  await expect(page.locator(".source .selected")).toBeVisible();
});
