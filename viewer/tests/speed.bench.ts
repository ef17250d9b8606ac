// bench/viewer makes the recordings and runs this.

import { join } from "node:path";
import type { Page } from "@playwright/test";
import { test, type Workspace } from "./workspace";

function serve(workspace: Workspace, recording: string): Promise<string> {
  return workspace.start([join(process.env.RECORDINGS ?? ".", recording), "--no-open"]);
}

/** Milliseconds from now, or from a key that it presses, to the frame in which `selector` matches. */
function timeUntil(page: Page, selector: string, key?: string): Promise<number> {
  return page.evaluate(
    async ([selector, key]) => {
      const start = performance.now();
      if (key) dispatchEvent(new KeyboardEvent("keydown", { key }));
      do await new Promise(requestAnimationFrame);
      while (!document.querySelector(selector));
      await new Promise((painted) => setTimeout(painted));
      return performance.now() - start;
    },
    [selector, key] as const,
  );
}

async function timeLoad(
  page: Page,
  label: string,
  address: string,
  selector: string,
): Promise<void> {
  const start = performance.now();
  await page.goto(address, { waitUntil: "commit" });
  await timeUntil(page, selector);
  console.log(`${label}: ${Math.round(performance.now() - start)} ms`);
}

/** Presses j through the open pipeline, resting as briefly as a fast reader does. */
async function timeStepping(page: Page, label: string, presses: number): Promise<void> {
  const times: number[] = [];
  while (
    times.length < presses &&
    (await page.locator(".step[aria-current] ~ .step").count()) > 0
  ) {
    const link = await page.locator(".step[aria-current]").getAttribute("href");
    await page.waitForTimeout(150);
    times.push(
      await timeUntil(
        page,
        `main:not(:has(.step[aria-current][href="${link}"])) [data-version]`,
        "j",
      ),
    );
  }
  times.sort((a, b) => a - b);
  const [median, high, worst] = [0.5, 0.95, 1].map((share) =>
    Math.round(times[Math.round(share * (times.length - 1))] ?? NaN),
  );
  console.log(
    `${label}, ${times.length} steps: median ${median} ms, 95th ${high} ms, worst ${worst} ms`,
  );
}

const overview = ".ranking .rows [role=row]";
const ir = "[data-version] .code";
const timeline = ".bar[aria-busy=false]";

test("duktape.c", async ({ page, workspace }) => {
  const start = performance.now();
  const address = await serve(workspace, "duktape");
  console.log(`start the server: ${Math.round(performance.now() - start)} ms`);
  await timeLoad(page, "overview", address, overview);
  await timeLoad(page, "timeline", `${address}#/timeline`, timeline);
  await timeLoad(
    page,
    "largest function",
    `${address}#/pipeline?symbol=duk__js_execute_bytecode_inner`,
    ir,
  );
  await timeStepping(page, "next pass", 100);
});

test("a function of 100,000 lines", async ({ page, workspace }) => {
  await timeLoad(page, "open", `${await serve(workspace, "long")}#/pipeline?symbol=long`, ir);
  console.log(`all lines: ${Math.round(await timeUntil(page, ".diff:not(:has(.fold))", "c"))} ms`);
  console.log(`blame: ${Math.round(await timeUntil(page, ".event", "n"))} ms`);
  await timeStepping(page, "next pass", 2);
});

test("1,000 compiles", async ({ page, workspace }) => {
  const address = await serve(workspace, "build");
  await timeLoad(page, "overview", address, overview);
  await timeLoad(page, "timeline", `${address}#/timeline`, timeline);
  await timeLoad(page, "a function", `${address}#/pipeline?symbol=norm_777`, ir);
  await timeStepping(page, "next pass", 20);
});
