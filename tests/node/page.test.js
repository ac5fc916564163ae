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
  root,
  run,
  says,
  scratch,
  verdict,
  write,
} from "./common.js";

const TITLE = `</title><img src=x onerror="alert(1)"> & {{bytes}}`;
const [BLUE, PAGE] = [0x0000ff, address("site/index.html")];

write(
  "probe/game.toml",
  `id = "probe"
  title = '${TITLE}'
  size = [160, 120]
  background = "#0000ff"
  start = ["probe"]
  [input]
  left = ["Left", "LeftStickLeft"]
  fire = ["Space", "PadSouth"]
  click = "MouseLeft"
  notch = "WheelDown"
  load = "L"
  quit = "Q"`,
);
write("probe/breeds/probe.toml", Buffer.from("\ufeff[probe]\nProbe = {}", "utf16le"));
write("probe/sounds/tone.wav", read(`${root}/games/starter/sounds/gulp.wav`));
write("probe/sprites/frog.png", read(`${root}/games/starter/sprites/frog.png`));
write(
  "probe/scripts/probe.spell",
  `component Probe {
    shots: int
    on start { print("ready with", recall("shots", 0)); play_music("tone.wav") }
    on tick {
      if pressed("left") { print("left", strength("left")) }
      if released("left") { print("left is up") }
      if pressed("click") { print("click", mouse()) }
      if pressed("notch") { print("notch") }
      if pressed("load") { load_game("first") }
      if pressed("fire") { shots += 1; print("shot", shots); remember("shots", shots); save_game("first") }
      if pressed("quit") { save_game("last"); remember("shots", 99); quit() }
      if tick() % 10 == 0 { print("seen", recall("shots", 0), saved_games()) }
    }
    on saved(slot: string, error: string?) { print(if error == none { "saved" } else { "not saved" }) }
    on loaded(slot: string, error: string?) { print("loaded", shots) }
    on draw {
      draw_sprite("frog.png", vec2(40, 60), 0, 0.5, vec2(3, 3), "#ffc0ffc0")
      draw_circle(vec2(100, 60), 20, "#ff000080")
      draw_text("Probe 글", vec2(10, 10))
    }
  }`,
);
run("runewheel build-web && runewheel pack probe -o site --web");

async function ready(t, options, url = PAGE) {
  const page = await open(t, url, options);
  await says(page, "ready with 0");
  return page;
}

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

for (const [how, prepare] of [["WebGL2"], ["the CPU, where there is no WebGL2", noWebGl]]) {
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
  await eventually(async () => assert.deepEqual(await corner(), { x: 90, y: 5 }));
  await page.evaluate(() => {
    globalThis.loser = document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context");
    globalThis.loser.loseContext();
  });
  await eventually(async () => assert.equal(await corner(), undefined));
  await page.evaluate(() => globalThis.loser.restoreContext());
  await eventually(async () => assert.deepEqual(await corner(), { x: 90, y: 5 }));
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

test("sound starts with the first key", async (t) => {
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
});

test("slots and persistent values outlive the page", async (t) => {
  const page = await ready(t);
  await page.keyboard.press("Space");
  await says(page, "shot 1");
  await page.reload();
  await says(page, "ready with 1");
  await page.keyboard.press("l", { delay: 200 });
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
    ["?load=page.css", undefined, /cannot open `page.css`: this is not a Runewheel save/],
  ]) {
    assert.match(await verdict(await open(t, PAGE + query, { prepare })), expected);
  }
  const page = await open(t, `file://${scratch}/site/index.html`);
  await page.getByText("only from a web server").waitFor();
});

test("what is thrown through the engine stops the game with a message", async (t) => {
  const page = await ready(t);
  await page.evaluate(() => (WebGL2RenderingContext.prototype.clear = undefined));
  assert.match(await verdict(page), /the game has stopped: .*clear/);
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
  await eventually(() => assert.ok(page.lines.some((line) => line.includes("it is kept, and they start afresh"))));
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
