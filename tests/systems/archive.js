// What these tests share: the release archive, unpacked where no source and no Rust is in reach, and programs that go on
// running beside a test.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";

import { env, eventually, run, scratch, target, write } from "../node/common.js";

run(`mkdir unpacked && tar -xzf ${target}/archive/*.tar.gz -C unpacked --strip-components 1`);
run("mkdir bin && ln -s ../unpacked/runewheel bin");
export const maker = { PATH: `${scratch}/bin:/usr/bin:/bin`, HOME: scratch, XDG_CACHE_HOME: `${scratch}/cache` };
run("! command -v cargo && runewheel new fleet --from squadron", maker);

const keys = Array.from({ length: 200 }, (_, at) => {
  const action = ["left", "fire", "right"][at % 3];
  return `${9 * at + 1} press ${action}\n${9 * at + 25} release ${action}\n`;
});
write("fleet.keys", keys.join(""));
/** The line that `fleet.replay` ends in. */
export const lastLine = run(
  "runewheel run fleet --headless --ticks 1800 --input fleet.keys --record fleet.replay",
  maker,
);

// A game that tells what happens to it, and plays a loud loop.
write(
  "probe/game.toml",
  `id = "org.example.probe"
  title = "Probe"
  version = "1.2.3"
  icon = "icon.png"
  background = "#0000ff"
  start = ["probe"]
  input = { fire = "Space", quit = "Q" }`,
);
write("probe/breeds/probe.toml", "probe.Probe = {}");
write(
  "probe/scripts/probe.spell",
  `component Probe {
    on start { print("ready with", recall("shots", 0), saved_games()); play_music("tone.wav") }
    on tick {
      remember("tick", tick())
      if tick() % 30 == 0 { print("tick", tick()) }
      if pressed("fire") { remember("shots", recall("shots", 0) + 1); save_game("first") }
      if pressed("quit") { quit() }
    }
    on saved(slot: string, error: string?) { print("saved", error) }
    on draw { if recall("shots", 0) > 0 { draw_rect(vec2(0, 0), vec2(40, 40), "#ff0000") } }
  }`,
);
run(
  "runewheel new pond && mkdir probe/sounds && cp pond/icon.png probe && cp pond/sounds/gulp.wav probe/sounds/tone.wav",
  maker,
);

/** Starts a program, which is ended with the test. `said` is all that it has written so far. */
export function start(test, line, more = {}) {
  const child = spawn("sh", ["-c", `exec ${line}`], { cwd: scratch, env: { ...env, ...more } });
  child.said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (child.said += text));
  child.ended = new Promise((resolve) => child.on("exit", resolve));
  child.says = (pattern) =>
    eventually(() => child.said.match(pattern) ?? assert.fail(`no ${pattern} in:\n${child.said}`));
  test.after(() => (child.kill(), child.ended));
  return child;
}
