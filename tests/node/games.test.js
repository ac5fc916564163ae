// The three games in a browser: they play, and they are the same games as on the desktop.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { PNG } from "pngjs";

import { address, eventually, open, pixels, read, root, run, scratch, target, verdict, write } from "./common.js";

run("runewheel build-web");
const GAMES = {
  squadron: { play: `runewheel run ${root}/games/squadron`, actions: ["left", "right", "fire"] },
  arena: { play: `runewheel run ${root}/games/arena`, actions: ["left", "right", "up", "down", "fire", "power_1"] },
  blocks: { play: "blocks --size 8x14", actions: ["left", "right", "drop", "turn", "turn_randomly", "any"] },
};
run(`runewheel pack ${root}/games/squadron -o squadron --web --draft`);
run(`runewheel pack ${root}/games/arena -o arena --web --draft`);
run("blocks pack -o blocks --web --draft", {
  CARGO_MANIFEST_DIR: `${root}/games/blocks`,
  CARGO_TARGET_DIR: `${target}/cache/runewheel/target`,
});

for (const [name, { play, actions }] of Object.entries(GAMES)) {
  const action = (step) => actions[((step * step) % 101) % actions.length];
  const steps = Array.from(
    { length: 400 },
    (_, step) => `${9 * step + 1} press ${action(step)}\n${9 * step + 25} release ${action(step)}\n`,
  );
  write(`${name}.keys`, steps.join(""));
  const headless = `${play} --headless --seed 5 --input ${name}.keys`;

  test(`a replay of ${name} from the desktop gives the same hash`, async (t) => {
    const line = run(`${headless} --ticks 3600 --record ${name}/a.replay`);
    assert.match(line, /^tick 3600 state/);
    assert.equal(await verdict(await open(t, address(`${name}/index.html?replay=a.replay&headless`))), line);
  });

  test(`a save of ${name} from the desktop goes on in the same way`, async (t) => {
    run(`${headless} --ticks 700 --save ${name}/a.save`);
    const line = run(`${play} --headless --load ${name}/a.save --ticks 300`);
    assert.equal(await verdict(await open(t, address(`${name}/index.html?load=a.save&ticks=300&headless`))), line);
  });
}

test("the recorded win of Arena replays to its end", async (t) => {
  write("arena/victory.replay", read(`${root}/crates/game/tests/arena/victory.replay`));
  const page = await open(t, address("arena/index.html?replay=victory.replay&headless"));
  assert.equal(await verdict(page), run(`${GAMES.arena.play} --headless --replay arena/victory.replay`));
});

test("Squadron is played with real keys, from a sub-path, in a frame of another origin", async (t) => {
  const source = address("squadron/index.html?seed=1").replace("127.0.0.1", "localhost");
  write(
    "portal.html",
    `<body style="margin: 0; height: 200vh"><iframe src="${source}" width="640" height="480" style="border: 0">`,
  );
  const page = await open(t, address("portal.html"));
  const look = () => page.screenshot({ path: `${target}/squadron-in-chromium.png` });
  const [TITLE, PANEL] = [0x7ff3ff, 0x0d1033];
  const hasTitle = async () => pixels(await look(), TITLE).filter(({ y }) => y > 30 && y < 100).length > 2000;
  await eventually(async () => assert.ok(await hasTitle()));

  // A frame of another origin is another process, which keys only reach once it has the focus.
  await eventually(async () => {
    await page.mouse.click(320, 240);
    assert.ok(await page.frames()[1].evaluate(() => document.hasFocus()));
  });
  await page.keyboard.down("Space");
  await eventually(async () => assert.ok(!(await hasTitle())));
  const score = async () => PNG.sync.read(await look()).data.subarray(0, 4 * 640 * 24);
  const atFirst = await score();
  await eventually(async () => assert.ok(!atFirst.equals(await score())));
  // The stars behind the score move too. A hit is known by the best score, which the game tries to keep.
  await eventually(() => assert.ok(page.lines.some((line) => line.startsWith("warning"))));
  await page.keyboard.up("Space");
  await page.keyboard.press("p");
  await eventually(async () => assert.ok(pixels(await look(), PANEL).length > 50_000));
  await page.keyboard.press("q");
  await page.frameLocator("iframe").getByText("Play again").waitFor();
  assert.equal(await page.evaluate(() => scrollY), 0);
  // A private window keeps nothing for a frame of another origin, and that is said once.
  assert.deepEqual(
    page.lines.filter((line) => /^(error|uncaught|note|warning)/.test(line)).map((line) => line.split(" (")[0]),
    ["warning: cannot keep the persistent values: this browser does not keep it"],
  );
});

test("Squadron is under 3 MB compressed, and packs to the same bytes again", (t) => {
  run(`cp -r ${root}/games/squadron copy && runewheel pack copy -o again --web`);
  const names = fs.readdirSync(`${scratch}/again`);
  for (const name of names) assert.ok(read(`again/${name}`).equals(read(`squadron/${name}`)), name);
  const size = names.reduce((sum, name) => sum + gzipSync(read(`again/${name}`)).length, 0);
  t.diagnostic(`${size} bytes with gzip`);
  assert.ok(size < 3_000_000, `${size}`);
});

test("a tap on its title starts Squadron", async (t) => {
  const phone = { hasTouch: true, isMobile: true, viewport: { width: 640, height: 660 } };
  const page = await open(t, address("squadron/index.html"), phone);
  const hasTitle = async () => pixels(await page.screenshot(), 0x7ff3ff).filter(({ y }) => y < 100).length > 2000;
  await eventually(async () => assert.ok(await hasTitle()));
  await page.touchscreen.tap(320, 240);
  await eventually(async () => assert.ok(!(await hasTitle())));
});
