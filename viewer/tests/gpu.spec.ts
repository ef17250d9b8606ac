import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, type Page } from "@playwright/test";
import { decompress } from "fzstd";
import { test, type Workspace } from "./workspace";

interface SiteRow {
  dispatch: string;
  title: string;
  note: string;
  line: number;
  conflict_cycles: number | null;
  instruction: string | null;
  instructions: { name: string; offset: number; bytes: number; parts: number }[];
  assumption: string | null;
  explanation: string[] | null;
  worst_conflict: { lanes: { address: number; bank: number; phase: number }[] } | null;
}

const details = (page: Page) => page.getByRole("region", { name: "Details" });
const tab = (page: Page, name: string) =>
  page.getByRole("group", { name: "Show" }).getByRole("button", { name });
const rowsOf = (page: Page) => page.getByRole("rowgroup").first().getByRole("row");
const words = (text: string) => text.trim().split(/\s+/).join(" ");

/** All that a saved page holds. */
function answersIn(address: string): string {
  const html = readFileSync(fileURLToPath(address), "utf8");
  return [...html.matchAll(/"application\/zstd" data-\w+>([\w+/]+)</g)]
    .map(([, data = ""]) => Buffer.from(decompress(Buffer.from(data, "base64"))).toString())
    .join();
}

/** Each line of the text report is somewhere in the page, and each row of the page is in the report. */
async function expectWholeReport(page: Page, workspace: Workspace, name: string): Promise<void> {
  // The terminal cuts long source lines.
  const report = workspace
    .passtrace("gpu", "report", name, "--limit", "0")
    .split("\n")
    .map((line) => words(line.replace(/^Note: |\.\.\..*/g, "")));
  const shown: string[] = [];
  const dispatches = workspace.rows("gpu", "report", name, "--rows", "dispatches");
  for (let index = 0; index < dispatches.length; ++index) {
    if (dispatches.length > 1) await page.getByLabel("Dispatch").selectOption({ index });
    await expect(tab(page, "Waves")).toBeVisible();
    const tabs = await page
      .getByRole("group", { name: "Show" })
      .getByRole("button")
      .allInnerTexts();
    for (const title of tabs.filter((it) => it !== "Waves")) {
      await tab(page, title).click();
      for (const row of await rowsOf(page).all()) {
        await row.click();
        await expect(row).toHaveAttribute("aria-selected", "true");
        const text = words((await row.getByRole("gridcell").allTextContents()).join(" "));
        expect(
          report.some((line) => line !== "" && text.startsWith(line)),
          text,
        ).toBe(true);
        shown.push(words(`${text} ${await page.getByRole("main").innerText()}`).toLowerCase());
      }
    }
  }
  for (const line of report) {
    expect(
      shown.some((text) => text.includes(line.toLowerCase())),
      line,
    ).toBe(true);
  }
}

for (const name of ["kernels", "hardware"] as const) {
  test(`the page says all that gpu report says of ${name}`, async ({ page, workspace }) => {
    await page.goto(`${await workspace.serve(name)}#/gpu`);
    await expectWholeReport(page, workspace, name);
  });
}

test("a conflict is on the source, and by lane and bank", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("gpu")}#/gpu`);
  // A column of float[32][32] costs 62 cycles in each of 64 waves.
  await expect(page.locator(".source .selected")).toContainText("3,968 conflict cycles");
  await expect(details(page)).toContainText("costs 62 cycles");
  await expect(page.locator(".banks .clash")).toHaveCount(64);
  await page.keyboard.press("ArrowDown");
  await expect(details(page).getByRole("heading")).toHaveText("LDS store");
  await tab(page, "Waves").click();
  await expect(page.getByRole("application")).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("status")).toContainText("instructions");
});

test("a site has the title, note, instructions and lanes of --json", async ({
  page,
  workspace,
}) => {
  await page.goto(`${await workspace.serve("kernels")}#/gpu?process=1`);
  const sites = workspace
    .rows<SiteRow>("gpu", "report", "kernels")
    .filter((site) => site.dispatch === "marked" && site.conflict_cycles !== null);
  expect(sites.map((site) => site.assumption !== null)).toEqual([true, false]);
  for (const [index, site] of sites.entries()) {
    await rowsOf(page).nth(index).click();
    await expect(details(page).getByRole("heading")).toHaveText(site.title);
    await expect(page.locator(".source .selected .note")).toHaveText(site.note);
    await expect(page.locator(".source .selected .gutter")).toHaveText(String(site.line));
    await expect(details(page)).toContainText(site.assumption ?? site.explanation?.[1] ?? "?");
    await expect(page.locator(".emitted td")).toHaveText(
      site.instructions.flatMap((it) => [it.name, it.offset, it.bytes, it.parts].map(String)),
    );
    // Lanes that read the very same word do not clash.
    const lanes = site.worst_conflict?.lanes ?? [];
    const clashing = lanes.filter((a) =>
      lanes.some((b) => a.phase === b.phase && a.bank === b.bank && a.address !== b.address),
    );
    await expect(page.locator(".banks .clash")).toHaveCount(clashing.length);
    await expect(page.locator(".banks .alone")).toHaveCount(lanes.length - clashing.length);
  }
});

test("races come first, and lead to both their lines", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("kernels")}#/gpu`);
  type Race = { text: string; accesses: { source: string }[] };
  const races = workspace.rows<Race>("gpu", "report", "kernels", "--rows", "races");
  expect(races.map((race) => race.accesses.length).sort()).toEqual([1, 2]);
  for (const { text, accesses } of races) {
    for (const { source } of accesses) {
      await expect(page.locator(".source .selected")).toContainText(source);
      await expect(details(page)).toContainText(text);
      await page.keyboard.press("ArrowDown");
    }
  }
});

test("hot instructions have an address, a share and a program order", async ({
  page,
  workspace,
}) => {
  await page.goto(`${await workspace.serve("hardware")}#/gpu?tab=hot`);
  type Hot = { instruction: string; address: number; share: number };
  const hot = workspace.rows<Hot>("gpu", "report", "hardware", "--rows", "instructions");
  expect(hot[0]?.share).toBe(660 / 800);
  await expect(rowsOf(page)).toContainText(hot.map((it) => `${(100 * it.share).toFixed(1)}%`));
  await expect(page.locator(".source .selected .note")).toHaveText("740 cycles, 92.5%");
  await page.getByRole("button", { name: "Program order" }).click();
  await expect(rowsOf(page)).toContainText(
    hot.toSorted((a, b) => a.address - b.address).map((it) => `0x${it.address.toString(16)}`),
  );
  await expect(details(page).getByRole("heading")).toHaveText("s_waitcnt vmcnt(0)");
});

test("names stay whole and labels readable at any width", async ({ page, workspace }) => {
  await page.goto(`${await workspace.serve("gpu")}#/gpu`);
  for (const width of [640, 900, 1440]) {
    await page.setViewportSize({ width, height: 800 });
    const label = page.locator(".banks text").last();
    await expect(label).toHaveCSS("font-size", "11px");
    expect((await label.boundingBox())?.height).toBeGreaterThanOrEqual(11);
    await expect(async () => {
      const picture = await page.getByRole("img", { name: "Lanes by bank" }).boundingBox();
      expect((picture?.x ?? width) + (picture?.width ?? 0)).toBeLessThan(width);
    }).toPass();
    for (const text of ["ds_read_b32", "transpose.hip:14:35"]) {
      const name = rowsOf(page).getByText(text);
      await expect(name).toBeInViewport({ ratio: 1 });
      expect(await name.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
    }
  }
});

test("another tab or dispatch starts afresh, or says why it is empty", async ({
  page,
  workspace,
}) => {
  const address = await workspace.serve("kernels");
  await page.goto(`${address}#/gpu?tab=races&row=1`);
  await tab(page, "Cache lines").click();
  await expect(rowsOf(page).first()).toHaveAttribute("aria-selected", "true");
  await page.goBack();
  await page.getByLabel("Dispatch").selectOption({ label: "2: marked" });
  await expect(page.locator(".empty")).toContainText("The run reported none");
  await page.goto(`${address}#/gpu?tab=hot`);
  await expect(page.locator(".empty")).toContainText("This ran on the CPU");
  await page.goto(`${address}#/gpu?process=7`);
  await expect(page.locator(".empty")).toContainText("Process 7 is not a GPU dispatch");
});

test("missing source has its real reason", async ({ page, workspace }) => {
  workspace.passtrace("anonymize", workspace.record("kernels"), "-o", "shared-kernels");
  const reasons = {
    "was anonymized": await workspace.start(["shared-kernels", "--no-open"]),
    "compiled with debug info": await workspace.serve("unlocated"),
    "kernels.hip was missing": await workspace.serve("moved"),
  };
  for (const [reason, address] of Object.entries(reasons)) {
    await page.goto(`${address}#/gpu`);
    await expect(page.locator(".gpu-source")).toContainText(reason);
  }
  await page.goto(`${await workspace.serve("hardware")}#/gpu?tab=hot`);
  await rowsOf(page).filter({ hasText: "s_endpgm" }).click();
  await expect(page.locator(".gpu-source")).toContainText("gave this no source location");
});

test("a saved page says the same", async ({ page, workspace }) => {
  await page.goto(`${workspace.save("kernels")}#/gpu`);
  await expectWholeReport(page, workspace, "kernels");
  await tab(page, "Waves").click();
  await expect(page.getByRole("application")).toBeVisible();
});

test("a page that is saved with --no-source holds none", async ({ page, workspace }) => {
  const address = workspace.save("kernels", "--no-source");
  expect(answersIn(address)).toContain("kernels.hip:7");
  expect(answersIn(address)).not.toContain("threadIdx");
  await page.goto(`${address}#/gpu`);
  await expect(page.locator(".gpu-source")).toContainText("saved with --no-source");
});

test("a page that is saved with --unit holds that kernel alone", async ({ page, workspace }) => {
  const address = workspace.save("kernels", "--unit", "marked");
  expect(answersIn(address)).toContain("sqtt_marker_data");
  expect(answersIn(address)).not.toMatch(/A comment|int sum/);
  await page.goto(`${address}#/gpu`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("marked on gfx950");
  await page.getByLabel("Dispatch").selectOption({ label: "1: careless" });
  await expect(page.locator(".empty")).toContainText("saved with --unit");
});
