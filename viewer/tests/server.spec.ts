import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { request, type RequestOptions } from "node:http";
import { dirname, join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./workspace";

function send(address: string, options: RequestOptions = {}) {
  return new Promise<{ status?: number; body: string }>((resolve, reject) => {
    request(address, options, (response) => {
      let body = "";
      response.on("data", (chunk) => (body += chunk));
      response.on("end", () => resolve({ status: response.statusCode, body }));
    })
      .on("error", reject)
      .end();
  });
}

test("only the run's own token opens the viewer", async ({ workspace }) => {
  const address = await workspace.serve("llvm");
  const { origin, pathname } = new URL(address);
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  expect((await send(`${address}api/report`)).status).toBe(200);
  const otherToken = new URL(await workspace.serve("plain")).pathname;
  for (const path of ["/", "/api/report", otherToken, `${pathname.slice(0, -2)}/api/report`]) {
    expect(await send(origin + path)).toEqual({
      status: 403,
      body: expect.stringContaining("token"),
    });
  }
});

test("the Host must be loopback", async ({ workspace }) => {
  const address = await workspace.serve("llvm");
  const statusAs = async (host: string) => (await send(address, { headers: { host } })).status;
  for (const host of ["localhost:9000", "127.0.0.1", "[::1]:80"])
    expect(await statusAs(host)).toBe(200);
  for (const host of ["viewer.invalid", "localhost.invalid:80", "127.0.0.1:80.invalid"])
    expect(await statusAs(host)).toBe(403);
});

test("it serves the recording's source files and no others", async ({ workspace }) => {
  const address = await workspace.serve("llvm");
  const source = (path: string) => send(`${address}api/source?${new URLSearchParams({ path })}`);
  await send(`${address}api/decisions`);
  expect((await source(join(workspace.folder, "poly.c"))).body).toContain("static int square");
  for (const path of [
    join(workspace.folder, "loops.mlir"),
    `${workspace.folder}/poly.c/../loops.mlir`,
    "loops.mlir",
  ]) {
    expect(await source(path)).toEqual({
      status: 400,
      body: expect.stringContaining("not a source file"),
    });
  }
  const { pathname } = new URL(address);
  for (const path of ["poly.c", "../poly.c"])
    expect((await send(address, { path: pathname + path })).status).toBe(404);
  expect((await send(address, { method: "DELETE" })).status).toBe(405);
});

test("a request for what is not there says so", async ({ workspace }) => {
  const address = await workspace.serve("llvm");
  const key = /"key":"(.*?)"/.exec((await send(`${address}api/units?symbol=norm`)).body)?.[1];
  const causes = {
    "pipeline?unit=0.99999999999": "no unit",
    "pipeline?unit=0": "no unit",
    "pipeline?unit=7.1": "no process 7",
    [`diff?unit=${key}&version=7`]: "no version '7'",

    "timeline?process=-1": "must be a number",
    "changes?step=0": "step",
    "gpu?process=0": "not a GPU dispatch",
    compare: "no answer",
  };
  for (const [path, cause] of Object.entries(causes)) {
    expect(await send(`${address}api/${path}`)).toEqual({
      status: 400,
      body: expect.stringContaining(cause),
    });
  }
});

test("a port that is taken is an error", async ({ workspace }) => {
  const { port } = new URL(await workspace.serve("llvm"));
  expect(() => workspace.passtrace("view", "llvm", "--no-open", "--port", port)).toThrow(
    /already in use; choose another with --port/,
  );
});

test("$BROWSER reaches the viewer, and never sees the token", async ({ page, workspace }) => {
  const [browser, opened] = [join(workspace.folder, "browser"), join(workspace.folder, "opened")];
  writeFileSync(opened, "");
  writeFileSync(browser, '#!/bin/sh\necho "$@" > opened\n', { mode: 0o755 });
  const address = await workspace.start([workspace.record("llvm")], {
    BROWSER: `${browser} --new-tab`,
  });
  await expect.poll(() => readFileSync(opened, "utf8")).toMatch(/^--new-tab \/.*\.html\n$/);
  const file = readFileSync(opened, "utf8").trim().replace("--new-tab ", "");
  expect(file).not.toContain(new URL(address).pathname.slice(1, -1));
  expect(statSync(dirname(file)).mode & 0o077).toBe(0);
  await page.goto(`file://${file}`);
  await page.waitForURL(`${address}**`);
  await expect.poll(() => existsSync(file)).toBe(false);
});
