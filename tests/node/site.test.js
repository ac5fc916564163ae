// The manual as a site: it has every page, its links hold, it can be searched, and its games play.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { address, eventually, open, pixels, read, root, run, scratch, target } from "./common.js";

run(`node ${root}/site/build.js site`);
const pages = fs.readdirSync(`${scratch}/site`, { recursive: true }).filter((it) => it.endsWith(".html"));

test("every page of the manual is in the site", () => {
  const written = fs.readdirSync(`${root}/docs`).filter((it) => it.endsWith(".md") && it !== "SUMMARY.md");
  assert.deepEqual(
    written.filter((it) => !pages.includes(it.replace(/md$/, "html"))),
    [],
  );
});

test("every link leads to a file, and to a heading that it has", () => {
  const links = pages.flatMap((page) => {
    const text = read(`site/${page}`, "utf8").match(/<main>[^]*<\/main>/)?.[0] ?? "";
    return Array.from(text.matchAll(/ (?:href|src)="([^":#]*)(?:#([^"]*))?"/g), ([, file, id]) => ({ page, file, id }));
  });
  const broken = links.filter(({ page, file, id }) => {
    const found = path.join(scratch, "site", file ? path.join(path.dirname(page), file) : page);
    return !fs.existsSync(found) || (id && !read(found, "utf8").includes(` id="${decodeURI(id)}"`));
  });
  assert.deepEqual(
    // A folder's index is a packed game.
    pages.filter((page) => !page.endsWith("/index.html") && !links.some((it) => it.page === page)),
    ["toc.html"],
  );
  assert.deepEqual(broken, []);
});

test("a search finds the page about a word", async (t) => {
  const page = await open(t, address("site/index.html?search=rollback"));
  await page.locator("#mdbook-searchresults a[href^='online.html']").first().waitFor();
});

test("Arena is played in its page", async (t) => {
  const page = await open(t, address("site/games/arena.html"), { viewport: { width: 1280, height: 700 } });
  const count = async (color) => pixels(await page.screenshot({ path: `${target}/site.png` }), color).length;
  const [TITLE, HEALTH] = [0xffd23f, 0xc83c50];
  await eventually(async () => assert.ok((await count(TITLE)) > 1000));
  await eventually(async () => {
    await page.locator("iframe").click();
    assert.ok(await page.frames()[1].evaluate(() => document.hasFocus()));
  });
  await page.keyboard.press("Space");
  await eventually(async () => assert.ok((await count(HEALTH)) > 300));
});
