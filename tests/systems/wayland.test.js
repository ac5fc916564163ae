// A game for Linux in Weston. The client's log of the protocol tells what its window is like.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { eventually, run, scratch } from "../node/common.js";
import { maker, start } from "./archive.js";

run("runewheel pack probe -o game", maker);

for (const scale of [1, 2]) {
  for (const renderer of ["cpu", "gpu"]) {
    test(`at scale ${scale} on the ${renderer}, a window fits its monitor and has its app id and title`, async (t) => {
      const more = { XDG_RUNTIME_DIR: scratch, WAYLAND_DISPLAY: `wayland-${scale}-${renderer}`, DISPLAY: "" };
      const monitor = `--width=${1600 / scale} --height=${1200 / scale} --scale=${scale}`;
      start(
        t,
        `weston --backend=headless-backend.so --use-gl --no-config ${monitor} --socket=${more.WAYLAND_DISPLAY}`,
        more,
      );
      await eventually(() => fs.statSync(`${scratch}/${more.WAYLAND_DISPLAY}`));
      const game = start(t, `./game --ticks 90 --renderer ${renderer}`, { ...more, WAYLAND_DEBUG: "1" });
      assert.equal(await game.ended, 0, game.said.slice(-2000));

      assert.match(game.said, /set_app_id\("org.example.probe"\)/);
      assert.match(game.said, /set_title\("Probe"\)/);
      // The game's 320 by 240 pixels fit four times into 85% of the monitor. Other buffers are the window's frame.
      const buffers = [...game.said.matchAll(/create_buffer\([^,]*, \d+, (\d+), (\d+),/g)].map(([, x, y]) => [+x, +y]);
      assert.deepEqual(
        buffers.findLast(([x, y]) => x > 300 && y > 300),
        [1280, 960],
      );
    });
  }
}
