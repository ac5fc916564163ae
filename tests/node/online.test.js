// One match between desktops and Chromium, with the page that the server hands out.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import { address, env, eventually, open, root, run, says, scratch, verdict, write } from "./common.js";

run("runewheel build-web");
write("duel/game.toml", `id = "Duel"\nplayers = 3\nstart = ["main"]\ninput.fire = ["Space", "PadSouth"]`);
write("duel/breeds/all.toml", "main.Main = {}");
write(
  "duel/scripts/all.spell",
  `component Main {
    shots: int
    on joined(player: Player) { print("{player.name} is {player}") }
    on left(player: Player) { print("{player} has left") }
    on tick {
      for it in players().filter(|it| it.pressed("fire")) { shots += 1; it.rumble(0.5, 30); print("{it} fires") }
      if shots == 3 { quit() }
    }
  }`,
);

/** Starts `runewheel`, which is ended with the test. `lines` is its output so far. */
function start(t, line) {
  const child = spawn("runewheel", line.split(" "), { cwd: scratch, env, stdio: ["ignore", "pipe", "ignore"] });
  let output = "";
  child.stdout.on("data", (chunk) => (output += chunk));
  t.after(() => child.kill());
  return {
    ended: once(child, "close").then(([code]) => [code, output.trimEnd().split("\n").at(-1)]),
    get lines() {
      return output.split("\n").slice(0, -1);
    },
  };
}

async function serve(t, line) {
  const server = start(t, `serve ${line} --port 0`);
  await eventually(() => assert.ok(server.lines.length > 0));
  return server;
}

test("two desktops and a browser play one match, and its replay ends as they do", async (t) => {
  write("fire.txt", "1 press fire");
  const server = await serve(t, "duel --record duel.replay");
  const [link] = server.lines;
  const desktops = [];
  for (const number of [1, 2]) {
    desktops.push(start(t, `run duel --headless --join ${link} --input fire.txt`));
    await says(server, `${number} fires`);
  }
  const prepare = (page) =>
    page.addInitScript(() => {
      const vibrationActuator = { playEffect: async (_, effect) => console.log(`rumble ${effect.strongMagnitude}`) };
      globalThis.pad = { connected: true, mapping: "standard", axes: [], buttons: [], vibrationActuator };
      navigator.getGamepads = () => [null, globalThis.pad];
    });
  const page = await open(t, `${link}?name=<b>Ada`, { prepare });
  await says(page, "<b>Ada is 3");
  await page.evaluate(() => (globalThis.pad.buttons[0] = { value: 1 }));

  const line = (await server.ended)[1];
  for (const side of [server, ...desktops]) assert.deepEqual(await side.ended, [0, line]);
  await says(page, line);
  await says(page, "rumble 0.5");
  assert.equal(run("runewheel run duel --headless --replay duel.replay"), line);
});

test("a page that gets no frames stays in its match", async (t) => {
  const server = await serve(t, "duel --ticks 800");
  const page = await open(t, server.lines[0]);
  await says(page, "Player 1 is 1");
  await page.evaluate(() => void (globalThis.requestAnimationFrame = () => 0));
  const [code, line] = await server.ended;
  await says(page, line);
  assert.deepEqual([code, server.lines.includes("1 has left")], [0, false]);
});

test("a packed site joins by its address, and a public room puts its link in a server's", async (t) => {
  run(`runewheel pack ${root}/games/squadron -o squadron --web --draft`);
  const server = await serve(t, `${root}/games/squadron --ticks 90`);
  const page = await open(t, address(`squadron/index.html?headless&join=${server.lines[0]}`));
  assert.equal(await verdict(page), (await server.ended)[1]);

  const host = await serve(t, "duel --public-rooms 1");
  const opener = await open(t, host.lines[1]);
  await eventually(() => assert.match(opener.url(), /\/[0-9a-f]{32}\/$/));
  assert.notEqual(opener.url(), host.lines[0]);
  const guest = await open(t, opener.url());
  await says(guest, "Player 2 is 2");
});
