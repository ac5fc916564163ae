// The page around a game: its input, its sound, its storage, and what it says when something fails.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PNG } from "pngjs";

import {
  address,
  attempt,
  eventually,
  listened,
  open,
  pixels,
  read,
  run,
  says,
  scratch,
  verdict,
  write,
} from "./common.js";
import { BLUE, PAGE, ready, TITLE } from "./probe.js";

test("without the engine, the error names the command that builds it", () => {
  const { status, stderr } = attempt("runewheel pack probe -o other --web", { XDG_CACHE_HOME: `${scratch}/empty` });
  assert.ok(status === 1 && stderr.includes("`runewheel build-web`"), stderr);
});

test("a title stays text", async (t) => {
  const page = await ready(t);
  assert.deepEqual([await page.title(), await page.locator("h1").textContent()], [TITLE, TITLE]);
  assert.equal(await page.locator("img").count(), 0);
});

const noWebGl = (page) =>
  page.addInitScript(() => {
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
      return kind === "2d" ? getContext.call(this, kind, ...rest) : null;
    };
  });

const noLinking = (page) =>
  page.addInitScript(() => (WebGL2RenderingContext.prototype.getProgramParameter = () => false));

for (const [how, prepare] of [
  ["WebGL2"],
  ["the CPU, where there is no WebGL2", noWebGl],
  ["the CPU, where a shader does not link", noLinking],
]) {
  test(`the picture is the desktop's, drawn by ${how}`, async (t) => {
    run("runewheel run probe --headless --ticks 1 --screenshot probe.png");
    const page = await ready(t, { prepare, viewport: { width: 160, height: 120 } });
    const expected = PNG.sync.read(read("probe.png")).data;
    await eventually(async () => {
      const wrong = PNG.sync.read(await page.screenshot()).data.filter((byte, at) => Math.abs(byte - expected[at]) > 2);
      assert.ok(wrong.length < expected.length / 1000, `${wrong.length} bytes differ`);
    });
    assert.equal(
      page.lines.some((line) => line.includes("drawing with the CPU")),
      prepare !== undefined,
    );
  });
}

test("the picture follows the window, and comes back after its context is lost", async (t) => {
  const page = await ready(t);
  const corner = async () => pixels(await page.screenshot(), BLUE)[0];
  await page.setViewportSize({ width: 500, height: 250 });
  await eventually(async () => assert.deepEqual(await corner(), { x: 83, y: 0 }));
  await page.evaluate(() => {
    globalThis.loser = document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context");
    globalThis.loser.loseContext();
  });
  await eventually(async () => assert.equal(await corner(), undefined));
  await page.evaluate(() => globalThis.loser.restoreContext());
  await eventually(async () => assert.deepEqual(await corner(), { x: 83, y: 0 }));
});

test("keys, the mouse and the wheel reach the game, and the tools' keys do nothing", async (t) => {
  const page = await ready(t);
  await page.keyboard.press("F2");
  await page.keyboard.press("ArrowLeft");
  await says(page, "left is up");
  await page.mouse.click(402, 122);
  await says(page, "click vec2(100.0, 30.0)");
  await page.mouse.wheel(0, 100);
  await says(page, "notch");
});

for (const deviceScaleFactor of [1, 2]) {
  test(`a phone of density ${deviceScaleFactor} gets a stick and buttons, and a tap on the picture is a click`, async (t) => {
    const page = await ready(t, {
      hasTouch: true,
      isMobile: true,
      deviceScaleFactor,
      viewport: { width: 320, height: 420 },
    });
    assert.deepEqual(await page.locator("#touch button").allTextContents(), ["fire", "load", "quit"]);
    await page.getByText("fire").tap();
    await says(page, "shot 1");
    await page.locator("#stick").tap({ position: { x: 10, y: 70 } });
    await says(page, "left is up");
    await page.touchscreen.tap(201, 61);
    await says(page, "click vec2(100.0, 30.0)");
  });
}

test("a pad's buttons and sticks reach the game", async (t) => {
  const prepare = (page) =>
    page.addInitScript(() => {
      const buttons = Array.from({ length: 17 }, () => ({ pressed: false, value: 0 }));
      globalThis.pad = { id: "Made up", index: 0, connected: true, mapping: "standard", axes: [0, 0, 0, 0], buttons };
      navigator.getGamepads = () => [globalThis.pad, null];
    });
  const page = await ready(t, { prepare });
  await page.evaluate(() => (globalThis.pad.buttons[0] = { pressed: true, value: 1 }));
  await says(page, "shot 1");
  await page.evaluate(() => (globalThis.pad.axes[0] = -1));
  await says(page, "left 1.0");
});

test("a pad that the browser has no mapping for works only its first stick and buttons", async (t) => {
  const page = await ready(t);
  const read = await page.evaluate(() => {
    const buttons = Array.from({ length: 11 }, () => ({ value: 1 }));
    navigator.getGamepads = () => [{ connected: true, mapping: "", axes: [0.25, 0.5, -1, -1, -1], buttons }];
    return [...globalThis.runewheel.readGamepads()];
  });
  assert.deepEqual(read, [0, 0.25, 0.5, 0, 0, 1, 1, 1, 1, ...Array(12).fill(0)]);
});

test("sound starts with the first key, and is panned as on the desktop", async (t) => {
  const prepare = (page) =>
    page.addInitScript(() => {
      // Chromium takes any script that a test runs for a gesture, so the silence before one is made here.
      globalThis.AudioContext = class extends AudioContext {
        constructor() {
          super();
          this.suspend();
          globalThis.ear = new AnalyserNode(this);
          Object.defineProperty(this, "destination", { value: globalThis.ear });
        }
      };
    });
  const page = await ready(t, { prepare });
  const loudest = () =>
    page.evaluate(() => {
      const samples = new Float32Array(globalThis.ear.fftSize);
      globalThis.ear.getFloatTimeDomainData(samples);
      return Math.max(...samples);
    });
  await eventually(async () => assert.equal(await page.evaluate(() => globalThis.ear.context.state), "suspended"));
  await page.keyboard.press("ArrowLeft");
  await eventually(async () => assert.ok((await loudest()) > 0.1));
  // The analyser hears the mean of both sides, one of which is silent.
  await page.mouse.wheel(0, 50);
  await eventually(async () => assert.equal((await loudest()).toFixed(3), ((0.25 * Math.SQRT2) / 2).toFixed(3)));
});

test("slots and persistent values outlive the page", async (t) => {
  const page = await ready(t);
  await page.keyboard.press("Space");
  await says(page, "shot 1");
  await page.reload();
  await says(page, "ready with 1");
  await page.keyboard.press("l");
  await says(page, "loaded 1");
  await page.keyboard.press("Space");
  await says(page, "shot 2");
});

test("where storage is refused the player is told, and plays on", async (t) => {
  const prepare = (page) => page.addInitScript(() => (indexedDB.open = () => null.denied));
  const page = await ready(t, { prepare });
  assert.match(await page.locator("aside").textContent(), /not keeping your progress/);
  await page.keyboard.press("Space");
  await says(page, "not saved");
  await says(page, "seen 1 []");
});

test("where storage is full no save claims success", async (t) => {
  const page = await ready(t);
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await page.keyboard.press("Space");
  await says(page, "not saved");
  assert.ok(!page.lines.includes("saved"));
});

test("all that a game stores as it quits is kept", async (t) => {
  const page = await ready(t);
  await page.keyboard.press("q");
  await verdict(page);
  await page.reload();
  await says(page, `seen 99 ["last"]`);
});

for (const hears of [true, false]) {
  test(`two tabs lose nothing of each other's, ${hears ? "and see it" : "even if they hear nothing"}`, async (t) => {
    const deafen = (page) => page.context().addInitScript(() => (BroadcastChannel.prototype.postMessage = () => {}));
    const first = await ready(t, hears ? {} : { prepare: deafen });
    const second = listened(await first.context().newPage());
    await second.goto(PAGE);
    await says(second, "ready with 0");
    for (const shot of [1, 2]) {
      await second.keyboard.press("Space");
      await eventually(() => assert.equal(second.lines.filter((line) => line === "saved").length, shot));
    }
    if (hears) await says(first, `seen 2 ["first"]`);
    await first.keyboard.press("Space");
    await says(first, "saved");
    await first.goto(`${PAGE}?restore=first`);
    await eventually(() => assert.equal(first.lines.filter((line) => line.startsWith("ready")).length, 2));
    await first.keyboard.press("l");
    await says(first, "loaded 2");
    assert.equal(first.url(), PAGE);
  });
}

test("the bar shows how much has come", async (t) => {
  const page = await open(t, PAGE, { prepare: (page) => page.route("**/game.pack?*", () => {}) });
  const bar = () => page.locator("progress").evaluate((it) => [it.value, it.max, it.checkVisibility()]);
  const [engine, game] = ["engine.wasm", "game.pack"].map((name) => read(`site/${name}`).length);
  await eventually(async () => assert.deepEqual(await bar(), [engine, engine + game, true]));
});

test("each failure is explained in the page", async (t) => {
  const answer = (file, response) => (page) => page.route(`**/${file}?*`, (route) => route.fulfill(response));
  for (const [query, prepare, expected] of [
    ["", answer("engine.wasm", { status: 404 }), /cannot load the game: the server answered 404 for engine.wasm/],
    ["", answer("game.pack", { body: read("site/game.pack").subarray(0, 99) }), /packed game is damaged or cut short/],
    ["", (page) => page.addInitScript(() => delete globalThis.WebAssembly), /no WebAssembly/],
    ["?renderer=gpu", noWebGl, /cannot use the GPU/],
    ["?seed=acorn", undefined, /`seed` in the address is wrong/],
    ["", answer("touch.js", { status: 404 }), /A script of this game could not be loaded/],
    ["", answer("engine.js", { status: 404 }), /cannot load the game/],
    ["?load=page.js", undefined, /cannot open `page.js`: this is not a Runewheel save/],
  ]) {
    assert.match(await verdict(await open(t, PAGE + query, { prepare })), expected);
  }
  const page = await open(t, `file://${scratch}/site/index.html`);
  await page.getByText("only from a web server").waitFor();
});

test("a stalled file or storage ends in a message, and the game starts if it comes after all", async (t) => {
  const stall = (file) => (page) => page.route(`**/${file}?*`, (route) => (page.resume = () => route.continue()));
  const deafen = (page) => page.addInitScript(() => (indexedDB.open = () => ({})));
  const stalls = ["page.js", "sound.js", "engine.js", "engine.wasm", "game.pack"].map(stall);
  const pages = await Promise.all([deafen, ...stalls].map((prepare) => open(t, PAGE, { prepare })));
  for (const page of pages) {
    assert.match(await verdict(page), page === pages[0] ? /storage does not answer/ : /stopped loading/);
    assert.equal(await page.locator("main button").textContent(), "Try again");
  }
  await pages[4].resume();
  await says(pages[4], "ready with 0");
  assert.ok(await pages[4].locator("main").isHidden());
});

test("what is thrown through the engine stops the game with a message", async (t) => {
  const page = await ready(t);
  await page.evaluate(() => (WebGL2RenderingContext.prototype.drawArraysInstanced = undefined));
  assert.match(await verdict(page), /the game has stopped: .*drawArraysInstanced/);
});

test("persistent values that cannot be read do not lock the player out", async (t) => {
  const page = await ready(t);
  await page.evaluate(async () => {
    const [{ name }] = await indexedDB.databases();
    const storage = await globalThis.runewheel.openStorage(name.replace("runewheel/", ""));
    storage.put("values.data", new Uint8Array(3));
    while (storage.commit() === "pending") await globalThis.runewheel.pause();
  });
  await page.reload();
  await eventually(() => assert.equal(page.lines.filter((line) => line === "ready with 0").length, 2));
  assert.ok(page.lines.some((line) => line.includes("it is kept, and they start afresh")));
  await page.keyboard.press("Space");
  await says(page, "shot 1");
});

test("the deepest source, calls and events that the limits allow end as on the desktop", async (t) => {
  const brackets = `print(${"(1 + ".repeat(55)}1${")".repeat(55)})`;
  const blocks = `${"if true { ".repeat(110)}print(2)${" }".repeat(110)}`;
  const chain = `print(${"1 + ".repeat(220)}1)`;
  write("deep/game.toml", "id = 'deep'\nstart = ['deep']");
  write("deep/breeds/deep.toml", "deep = { Calls = {}, Sends = {}, Dialogue = { text = 'a', lines = 4294967296 } }");
  write(
    "deep/scripts/deep.spell",
    `event echo
    fn down(n: int) -> int { down(n + 1) + 1 }
    component Calls { on start { ${brackets}; ${blocks}; ${chain}; print(down(0)) } }
    component Sends { on start { actor.send(echo) }; on echo { actor.send(echo) } }`,
  );
  run("runewheel pack deep -o deep/site --web");
  const { stdout } = attempt("runewheel run deep --headless --ticks 3");
  const page = await open(t, address("deep/site/index.html?headless&ticks=3"));
  assert.equal(`56\n2\n221\n${await verdict(page)}\n`, stdout);
});
