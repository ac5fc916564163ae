// The page as a player meets it on a portal such as itch.io: in a frame, in full screen, on a phone, and with saves to keep.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { address, eventually, open, read, run, says, scratch, write } from "./common.js";
import { PAGE, ready } from "./probe.js";

const ticks = (page) => page.lines.filter((line) => line.startsWith("seen")).length;

async function standsStill(page) {
  await setTimeout(300);
  const before = ticks(page);
  await setTimeout(700);
  assert.equal(ticks(page), before);
}

test("a frame far down a page takes nothing unasked, and pauses without the keyboard", async (t) => {
  write(
    "far.html",
    `<input autofocus><div style="height: 300vh"></div><iframe src="${PAGE}" width="480" height="360"></iframe><div style="height: 50px"></div>`,
  );
  const page = await open(t, address("far.html"));
  const frame = page.frameLocator("iframe");
  await frame.getByText("Click to play").waitFor();
  await standsStill(page);
  assert.deepEqual(await page.evaluate(() => [scrollY, document.activeElement.tagName]), [0, "INPUT"]);

  await page.locator("iframe").scrollIntoViewIfNeeded();

  await frame.getByText("Click to play").click();
  await page.keyboard.press("ArrowLeft");
  await says(page, "left is up");
  assert.ok(!page.lines.some((line) => line.startsWith("click")), "the game took the click that woke it");
  await page.mouse.click(600, 470);
  await frame.getByText("Click to play").waitFor();
  await standsStill(page);

  await frame.getByText("Click to play").click();
  await page.keyboard.press("q");
  await frame.getByText("Play again").waitFor();
  await page.keyboard.press("Enter");
  await says(page, "ready with 99");
  await page.keyboard.press("Space");
  await says(page, "shot 1");
});

test("full screen is the whole page's, so notices show, and the game keeps the keyboard", async (t) => {
  const page = await ready(t);
  const filling = () => page.evaluate(() => document.fullscreenElement?.tagName);
  await page.getByRole("button", { name: "Full screen" }).click();
  await eventually(async () => assert.equal(await filling(), "HTML"));
  await page.keyboard.press("Space");
  await says(page, "shot 1");
  await page.keyboard.press("Alt+Enter");
  await eventually(async () => assert.equal(await filling(), undefined));
});

test("the page has the game's icon, version and licence notices", async (t) => {
  const page = await ready(t);
  const linked = (kind) => page.locator(`link[rel=${kind}]`).evaluate(async ({ href }) => (await fetch(href)).text());
  assert.match(await linked("icon"), /^.PNG/);
  assert.match(await linked("license"), /Mozilla Public License/);
  assert.equal(await page.locator("small").textContent(), "1.4");
});

for (const [width, height] of [
  [360, 640],
  [640, 360],
]) {
  test(`on a phone of ${width} by ${height}, no control covers the game or another, or is too small`, async (t) => {
    const page = await ready(t, { hasTouch: true, isMobile: true, viewport: { width, height } });
    const boxes = await page
      .locator("canvas, #stick, #touch button, nav button")
      .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
    assert.equal(boxes.length, 8);
    for (const a of boxes) {
      assert.ok(
        Math.min(a.width, a.height) >= 40 && a.left >= 0 && a.top >= 0 && a.right <= width && a.bottom <= height,
      );
      const meets = (b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      assert.deepEqual(boxes.filter(meets), [a]);
    }
  });
}

for (const isGranted of [true, false]) {
  test(`the first save asks for persistent storage, and the player is ${isGranted ? "not told of a grant" : "told of a refusal"}`, async (t) => {
    const prepare = (page) =>
      page.addInitScript(
        (answer) => (navigator.storage.persist = async () => (console.log("asked"), answer)),
        isGranted,
      );
    const page = await ready(t, { prepare });
    assert.ok(!page.lines.includes("asked"));
    await page.keyboard.press("Space");
    await Promise.all([says(page, "asked"), says(page, "saved")]);
    assert.equal(await page.getByText("may clear your saves").isVisible(), !isGranted);
  });
}

test("exported saves go to another browser and to the desktop, and another file changes nothing", async (t) => {
  const first = await ready(t);
  await first.keyboard.press("Space");
  await says(first, "saved");
  const [download] = await Promise.all([
    first.waitForEvent("download"),
    first.getByText("Export", { exact: true }).click(),
  ]);
  await download.saveAs(`${scratch}/saves.zip`);

  const second = await ready(t);
  async function choose(file) {
    await second.locator("nav").hover();
    const [chooser] = await Promise.all([
      second.waitForEvent("filechooser"),
      second.getByText("Import", { exact: true }).click(),
    ]);
    await chooser.setFiles(`${scratch}/${file}`);
  }
  write("cut.zip", read("saves.zip").subarray(0, 200));
  await choose("cut.zip");
  await second.getByText("Cannot import this file: it is not a zip, or is damaged").waitFor();
  await choose("saves.zip");
  await says(second, "ready with 1");
  await says(second, `seen 1 ["first"]`);

  run("unzip saves.zip -d unzipped");
  assert.equal(run("runewheel run probe --headless --ticks 1 --data unzipped/probe-* | head -n 1"), "ready with 1");
});
