import { cpSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { shownIr, test, type Workspace } from "./workspace";

interface Summary {
  check: string;
  text: string;
  warnings: string[];
}

interface Finding {
  check: string;
  step: number;
  pass: string;
  unit: string;
  heading: string;
  text: string;
}

const titles: Record<string, string> = {
  "valid-ir": "Valid IR",
  "debug-info": "Debug info",
  rules: "Rules",
};
const card = (page: Page, check: string) =>
  page.getByRole("group", { name: "Checks" }).getByRole("button", { name: titles[check] });
const details = (page: Page) => page.getByRole("region", { name: "Details" });
const rowsOf = (page: Page) => page.getByRole("rowgroup").getByRole("row");

/** `check --json`, whatever its exit status. */
function checked<Row>(workspace: Workspace, ...words: string[]): Row[] {
  let output: string;
  try {
    output = workspace.passtrace("check", ...words, "--json");
  } catch (failure) {
    output = (failure as { stdout: string }).stdout;
  }
  return output.split("\n").flatMap((line) => (line ? [JSON.parse(line) as Row] : []));
}

/** Gives the number of findings. */
async function expectSameAsCommand(
  page: Page,
  workspace: Workspace,
  ...words: string[]
): Promise<number> {
  const summaries = checked<Summary>(workspace, ...words, "--rows", "summaries");
  const all = checked<Finding>(workspace, ...words);
  expect(summaries).not.toEqual([]);
  for (const { check, text, warnings } of summaries) {
    await card(page, check).click();
    await expect(card(page, check).locator("span")).toHaveText(text);
    await expect(page.locator(".notice")).toHaveText(warnings);
    const findings = all.filter((finding) => finding.check === check);
    await expect(rowsOf(page)).toHaveCount(findings.length);
    for (const finding of findings) {
      await expect(details(page).getByRole("heading")).toHaveText(finding.heading);
      await expect(details(page).locator("pre")).toHaveText(finding.text);
      await page.keyboard.press("ArrowDown");
    }
  }
  return all.length;
}

test("nothing runs until the button is pressed", async ({ page, workspace }) => {
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(await workspace.serve("hop"));
  await expect(page.getByRole("link", { name: "Checks" })).toBeVisible();
  await page.keyboard.press("7");
  await expect(page.locator(".command")).toHaveText("passtrace check hop --valid-ir");
  expect(requests.filter((url) => url.includes("check?"))).toEqual([]);
  await page.getByRole("button", { name: "Run this check" }).click();
  expect(await expectSameAsCommand(page, workspace, "hop", "--valid-ir")).toBe(1);
  await expect(card(page, "debug-info")).toContainText("not run yet");
});

for (const name of ["losses", "lossesToReplay", "lossesInLog", "crash", "mlir", "gpu"] as const) {
  test(`the checks of ${name} equal the command's`, async ({ page, workspace }) => {
    test.skip(name === "mlir" && !workspace.has("mlir-opt-22"), "needs mlir-opt-22");
    await page.goto(`${await workspace.serve(name)}#/checks`);
    await page.getByRole("button", { name: "Run all" }).click();
    // The command would otherwise be the one to replay.
    await expect(page.getByRole("main")).not.toContainText("running…");
    const findings = await expectSameAsCommand(page, workspace, name);
    if (name === "losses" || name === "lossesToReplay") expect(findings).toBe(2);
  });
}

test("a finding leads to its step, and Back to the findings", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("losses")}#/checks?check=debug-info`);
  await page.getByRole("button", { name: "Run this check" }).click();
  for (const { step, pass, unit } of checked<Finding>(workspace, "losses", "--debug-info")) {
    const link = page.getByRole("link", { name: String(step), exact: true });
    await expect(link).toHaveAttribute("href", `#/pipeline?step=${step}&symbol=${unit}`);
    await link.click();
    await expect(await shownIr(page)).toContainText(`@${unit}`);
    await expect(page.locator(".pass-name")).toHaveText(pass);
    await page.goBack();
  }
  await page.getByRole("searchbox").fill("VARIABLE ignores");
  await expect(rowsOf(page)).toHaveText([/spare/]);
});

test("rules are checked if view is given them", async ({ page, workspace }) => {
  const rules = ["max-instructions 99 in caller", "inlined ignores in caller", "no-spills in nil"];
  writeFileSync(join(workspace.folder, "my rules"), rules.join("\n"));
  const words = [workspace.record("losses"), "--rules", "my rules"];
  await page.goto(`${await workspace.start([...words, "--no-open"])}#/checks?check=rules`);
  await expect(page.locator(".command")).toHaveText("passtrace check losses --rules 'my rules'");
  await page.getByRole("button", { name: "Run this check" }).click();
  const [summary] = checked<Summary>(workspace, ...words, "--rows", "summaries");
  await expect(card(page, "rules")).toContainText(summary?.text ?? "?");
  await expect(rowsOf(page).locator(".tag")).toHaveText(["holds", "broken", "unchecked"]);
  const results = checked<Finding>(workspace, ...words);
  await expect(rowsOf(page)).toContainText(results.map(({ text }) => text));
  await page.getByRole("link", { name: String(results[0]?.step), exact: true }).click();
  await expect(page.locator(".pass-name")).toHaveText(results[0]?.pass ?? "?");

  await page.goto(`${workspace.save("losses", "--rules", "my rules")}#/checks?check=rules`);
  await expect(rowsOf(page).locator(".tag")).toHaveText(["holds", "unchecked", "unchecked"]);
  await expect(rowsOf(page).nth(1)).toContainText("needs a replay, and none was run");
});

test("someone else's compiler runs only with --yes", async ({ page, workspace }) => {
  // A copy counts as someone else's once it is five seconds younger than its compile.
  const original = join(workspace.folder, workspace.record("hop"));
  await page.waitForTimeout(Math.max(statSync(original).mtimeMs + 5500 - Date.now(), 0));
  cpSync(original, join(workspace.folder, "their-hop"), { recursive: true });
  const outcomes = { "start passtrace view with --yes": [], "left invalid IR": ["--yes"] };
  for (const [text, options] of Object.entries(outcomes)) {
    const address = await workspace.start(["their-hop", "--no-open", ...options]);
    await page.goto(`${address}#/checks`);
    await page.getByRole("button", { name: "Run this check" }).click();
    await expect(page.getByRole("main")).toContainText(text);
  }
});

test("a saved page has what needs no compiler, and says what it lacks", async ({
  page,
  workspace,
}) => {
  await page.goto(`${workspace.save("losses")}#/checks`);
  expect(await expectSameAsCommand(page, workspace, "losses", "--debug-info")).toBe(2);
  await card(page, "valid-ir").click();
  await expect(card(page, "valid-ir")).toContainText("not checked");
  await expect(page.getByRole("main")).toContainText("needs a replay, and none was run");
  await expect(page.getByRole("button", { name: /^Run/ })).toHaveCount(0);

  workspace.save("losses", "--unit", "ignores");
  await page.reload();
  await card(page, "debug-info").click();
  await expect(rowsOf(page)).toHaveText([/spare/]);
  await expect(page.locator(".notice")).toContainText("lacks 1 finding in other units");
});
