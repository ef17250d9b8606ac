// The recording changes while the viewer is open.

import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { shownIr, shownWhy, test, type Workspace } from "./workspace";

interface StepRow {
  step: number;
}

const recordPoly = (workspace: Workspace, name: string, ...options: string[]) =>
  workspace.passtrace("record", "-o", name, ...options, "-g", "-c", "poly.c");

/** Expects the unit's first change as `diff` gives it for that recording. */
async function expectFirstDiff(
  page: Page,
  workspace: Workspace,
  address: string,
  recording: string,
  unit: string,
): Promise<void> {
  const words = ["--unit", unit, "--pass", "instcombine", "--changed"];
  const [first] = workspace.rows<StepRow>("steps", recording, ...words);
  const added = workspace
    .passtrace("diff", recording, "--step", `${first?.step}`)
    .split("\n")
    .filter((line) => /^\+ /.test(line));
  expect(added.length).toBeGreaterThan(0);
  await page.goto(`${address}#/pipeline?step=${first?.step}&debug=show`);
  await expect((await shownIr(page)).locator(".added .code")).toContainText(
    added.map((line) => line.slice(1)),
  );
}

test("a replay leaves the focus, the typed text and the folds as they are", async ({
  page,
  workspace,
}) => {
  recordPoly(workspace, "typed", "--", "clang-22", "-O2");
  const gate = new EventTarget();
  const opened = once(gate, "open");
  await page.route("**/api/why?*", (route) => opened.then(() => route.continue()));
  const [step] = workspace.rows<StepRow>(
    ...["steps", "typed", "--unit", "scale", "--pass", "loop-vectorize", "--changed"],
  );
  await page.setViewportSize({ width: 1440, height: 2400 });
  await page.goto(`${await workspace.start(["typed", "--no-open"])}#/pipeline?step=${step?.step}`);
  const ir = await shownIr(page);
  await ir.locator(".added", { hasText: "load" }).first().click();
  await expect(page.getByRole("region", { name: "History" })).toBeVisible();
  while ((await ir.locator(".fold").count()) > 0) await ir.locator(".fold").first().click();
  const box = await page.getByRole("searchbox").elementHandle();
  await box?.click();
  await page.keyboard.type("sto");

  gate.dispatchEvent(new Event("open"));
  await shownWhy(page);
  await page.keyboard.type("re");
  await expect(page.getByRole("searchbox")).toHaveValue("store");
  expect(await box?.evaluate((element) => element.isConnected)).toBe(true);
  await expect(ir.locator(".fold")).toHaveCount(0);
});

test("a recording that is made again is still shown as it was", async ({ page, workspace }) => {
  recordPoly(workspace, "twice", "--", "clang-22", "-O2");
  const address = await workspace.start(["twice", "--no-open"]);
  await page.goto(`${address}#/checks`);
  await expect(page.getByRole("main")).toContainText("Valid IR");
  await expect(page.locator(".notice")).toHaveCount(0);

  recordPoly(workspace, "twice", "--", "clang-22", "-O0");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(page.locator(".notice")).toContainText("twice has changed since the viewer started");
  await expectFirstDiff(page, workspace, address, "twice.old", "norm");
  await (await shownIr(page)).locator(".added", { hasText: "shl" }).click();
  await expect(page.getByRole("region", { name: "Why" })).toContainText("recorded again");
});

test("a command may replace the replay that the viewer reads", async ({ page, workspace }) => {
  recordPoly(workspace, "shared", "--ir", "replay", "--", "clang-22", "-O2");
  workspace.passtrace("steps", "shared", "--unit", "norm", "--changed");
  const address = await workspace.start(["shared", "--no-open"]);
  workspace.passtrace("why", "shared", "--unit", "norm", "--grep", "imull");
  await expectFirstDiff(page, workspace, address, "shared", "norm");
  await page.goto(`${address}#/overview`);
  await expect(page.locator(".totals")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("checksum");
});

test("a compile that ends after the viewer started was running, not killed", async ({
  page,
  workspace,
}) => {
  const record = workspace.spawn(`mkfifo gate.h && echo '#include "gate.h"' > waits.c &&
    exec passtrace record -o waits -- clang-22 -O2 -c waits.c`);
  await expect(() => expect(workspace.passtrace("report", "waits")).toContain("Running")).toPass();
  const address = await workspace.start(["waits", "--no-open"]);
  writeFileSync(join(workspace.folder, "gate.h"), "int f(void) { return 1; }\n");
  expect(await once(record, "exit")).toEqual([0, null]);
  await page.goto(address);
  await expect(page.locator(".statement")).toContainText("Running:");
  await expect(page.locator(".notice").first()).toContainText("waits has changed since");
});
