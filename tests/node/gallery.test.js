// WebGL2 draws every feature as the CPU rasteriser does.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { PNG } from "pngjs";

import { address, eventually, open, read, root, run, scratch, write } from "./common.js";

run("runewheel build-web");

for (const art of ["pixel", "smooth"]) {
  test(`every scene of the gallery in ${art} art is the desktop's`, async (t) => {
    fs.cpSync(`${root}/tests/gallery`, `${scratch}/${art}`, { recursive: true });
    write(`${art}/game.toml`, `art = "${art}"\n${read(`${art}/game.toml`)}`);
    run(`runewheel pack ${art} -o ${art}-page --web --draft`);
    const page = await open(t, address(`${art}-page/index.html?renderer=gpu&seed=0`), {
      viewport: { width: 560, height: 330 },
    });
    for (let scene = 0, keys = ""; scene < 8; scene++) {
      write("keys", keys);
      run(`runewheel run ${art} --headless --input keys --ticks 40 --screenshot scene.png --screenshot-size 560x330`);
      const expected = PNG.sync.read(read("scene.png")).data;
      await eventually(async () => {
        const bytes = PNG.sync.read(await page.screenshot()).data;
        const wrong = new Set();
        bytes.forEach((byte, at) => Math.abs(byte - expected[at]) > 3 && wrong.add(at >> 2));
        assert.ok(
          wrong.size <= (560 * 330) / 200,
          `${wrong.size} pixels of scene ${scene} differ\n${page.lines.join("\n")}`,
        );
      });
      await page.keyboard.press("Space");
      keys += `${4 * scene + 4} press next\n${4 * scene + 5} release next\n`;
    }
  });
}
