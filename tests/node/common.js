// What the tests share: the `runewheel` command, a scratch folder that a server shows under a sub-path, and Chromium.

import assert from "node:assert/strict";
import { execSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import serve from "serve-handler";

export const root = path.resolve(import.meta.dirname, "../..");
export const target = path.resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "runewheel-"));
/** The longest wait, which only a failing test reaches. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

/** The tests' environment, which keeps the engine for browsers beside the builds and out of the user's caches. */
export const env = {
  ...process.env,
  PATH: [
    ...["debug", "nvim/bin", "mdbook/bin"].map((it) => path.join(target, it)),
    process.env.WASM_RUST_BIN,
    process.env.PATH,
  ]
    .filter(Boolean)
    .join(path.delimiter),
  XDG_CACHE_HOME: path.join(target, "cache"),
  XDG_DATA_HOME: path.join(scratch, "data"),
};

/** Runs a line of shell in the scratch folder. */
export function attempt(line, more = {}) {
  return spawnSync(line, { shell: true, cwd: scratch, env: { ...env, ...more }, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** Runs a line of shell that must succeed, and gives its last line of output. */
export function run(line, more) {
  const { status, stdout, stderr } = attempt(line, more);
  assert.equal(status, 0, `${line}\n${stdout}${stderr}`);
  return stdout.trimEnd().split("\n").at(-1);
}

export function write(name, contents) {
  fs.mkdirSync(path.dirname(path.join(scratch, name)), { recursive: true });
  fs.writeFileSync(path.join(scratch, name), contents);
}

export const read = (name, encoding) => fs.readFileSync(path.resolve(scratch, name), encoding);

/** Repeats a check until it passes. If it never does, the test fails with its last complaint. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(50)) {
    try {
      return await check();
    } catch (complaint) {
      if (Date.now() > deadline) throw complaint;
    }
  }
}

const server = http.createServer((request, response) =>
  serve(request, response, { public: scratch, cleanUrls: false, directoryListing: false }),
);
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
export const address = (file) => `http://127.0.0.1:${server.address().port}/${file}`;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});

after(async () => {
  await browser.close();
  server.close();
  fs.rmSync(scratch, { recursive: true });
});

/** Gives a page `lines`, which is its console. */
export function listened(page) {
  page.lines = [];
  page.on("console", (message) => page.lines.push(message.text().replace(/^%s /, "")));
  page.on("pageerror", (error) => page.lines.push(`uncaught: ${error}`));
  return page;
}

/** A page in a browser that has seen nothing yet. It is closed with the test. */
export async function open(test, url, { prepare, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 640, height: 480 }, ...options });
  test.after(() => context.close());
  context.setDefaultTimeout(PATIENCE_MS);
  const page = listened(await context.newPage());
  await prepare?.(page);
  await page.goto(url, { waitUntil: "commit" });
  return page;
}

export function says(page, line) {
  return eventually(() => assert.ok(page.lines.includes(line), `no "${line}" in:\n${page.lines.join("\n")}`));
}

/** What the page shows in place of the game, once that has stopped. */
export async function verdict(page) {
  await page.locator("main button").waitFor();
  return page.locator("pre").textContent();
}

/** The places at which a screenshot has a colour, in pixels. */
export function pixels(png, color) {
  const { width, data } = PNG.sync.read(png);
  const places = [];
  for (let at = 0; at < data.length / 4; at++) {
    if (data.readUIntBE(4 * at, 3) === color) places.push({ x: at % width, y: Math.floor(at / width) });
  }
  return places;
}
