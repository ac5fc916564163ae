// Streamed music in a page: when it comes, and that it is what the desktop plays.

import assert from "node:assert/strict";
import { test } from "node:test";

import { address, eventually, open, read, root, run, says, write } from "./common.js";

const PAGE = address("band-site/index.html");

write("band/game.toml", 'id = "band"\nstart = ["band"]');
write("band/breeds/band.toml", "band.Band = {}");
write("band/sounds/long.wav", read(`${root}/tests/cli/sounds/sweep.wav`));
write("band/sounds/layer.mp3", read(`${root}/tests/cli/sounds/sweep.mp3`));
write("band/sounds/beep.ogg", read(`${root}/tests/cli/sounds/beep.ogg`));
write(
  "band/scripts/band.spell",
  `component Band {
    on start {
      print("begun")
      play_music("long.wav"); set_music_loop(1000, 3001); set_music_layer("layer.mp3", 0.5, 10)
      set_reverb("effects", 0.5, 0); set_low_pass("music", 900, 20)
      wait(20); set_sound_pitch(loop_sound("beep.ogg"), 1.3); wait(50); print("played")
    }
  }`,
);
run("runewheel build-web && runewheel pack band -o band-site --web");

/** Puts an analyser in the place of the speakers. */
function listen(hasWorklets) {
  globalThis.AudioContext = class extends AudioContext {
    constructor() {
      super();
      globalThis.ear = new AnalyserNode(this);
      globalThis.ear.connect(this.destination);
      Object.defineProperty(this, "destination", { value: globalThis.ear });
      if (!hasWorklets) Object.defineProperty(this, "audioWorklet", { value: undefined });
    }
  };
}

for (const hasWorklets of [true, false]) {
  test(`the game starts before its music has come, ${hasWorklets ? "with" : "without"} worklets`, async (t) => {
    const prepare = async (page) => {
      await page.addInitScript(listen, hasWorklets);
      await page.route("**/sound-*.wav", (route) => (page.resume = () => route.continue()));
    };
    const page = await open(t, PAGE, { prepare });
    await says(page, "begun");
    await page.keyboard.press("Space");
    await says(page, "played");
    const bass = () =>
      page.evaluate(() => {
        const levels = new Float32Array(globalThis.ear.frequencyBinCount);
        globalThis.ear.getFloatFrequencyData(levels);
        return Math.max(...levels.slice(3, 8));
      });
    assert.ok((await bass()) < -45);
    await page.resume();
    await eventually(async () => assert.ok((await bass()) > -30));
  });
}

test("a page's mixer gives the samples of --audio", async (t) => {
  const prepare = (page) =>
    page.addInitScript(() => {
      const post = MessagePort.prototype.postMessage;
      globalThis.sent = [];
      MessagePort.prototype.postMessage = function (message, ...rest) {
        if (typeof message?.[0] === "bigint") globalThis.sent.push([message[0], message[1].slice()]);
        post.call(this, message, ...rest);
      };
    });
  const page = await open(t, PAGE, { prepare });
  await says(page, "played");
  await eventually(async () =>
    assert.equal(await page.evaluate(() => globalThis.sent.filter(([key]) => key).length), 3),
  );
  const heard = await page.evaluate(async () => {
    const { Mixer } = await import("./mixer.js");
    const module = await WebAssembly.compile(await (await fetch("engine.wasm")).arrayBuffer());
    const port = {};
    const mixer = new Mixer(await WebAssembly.instantiate(module, Mixer.imports(module)), 44100, port);
    // Each tick's message starts with a 2. All else is given first, as if no file had taken any time to come.
    const isTick = ([key, bytes]) => key === 0n && bytes[0] === 2;
    for (const data of globalThis.sent.filter((it) => !isTick(it))) port.onmessage({ data });
    return globalThis.sent
      .filter(isTick)
      .slice(0, 60)
      .flatMap((data) => {
        const sides = [new Float32Array(735), new Float32Array(735)];
        port.onmessage({ data });
        mixer.render(sides);
        return [...sides[0]];
      });
  });
  run("runewheel run band --headless --ticks 60 --audio band.wav");
  const written = read("band.wav").subarray(-4 * 44100);
  assert.ok(heard.length === 44100 && Math.max(...heard) > 0.5);
  assert.ok(heard.every((it, at) => Math.abs(it * 32768 - written.readInt16LE(4 * at)) <= 2));
});
