// Loads a packed game, and gives the engine what it asks of a page. `src/browser.rs` is the other side of this.

/* global cover */

import { canvas, isPaused, setOnline, neverPause, watchFocus } from "./focus.js";
import { readGamepads, rumble } from "./gamepads.js";
import { Painter } from "./painter.js";
import { PageSocket, secretBytes, tokenBytes } from "./socket.js";
import { SoundOutput } from "./sound.js";
import { openStorage } from "./storage.js";
import { display, transfers } from "./toolbar.js";
import { TouchControls } from "./touch.js";
import { typing } from "./typing.js";

/** @type {Uint8Array} */
let pack = new Uint8Array();
/** @type {WebAssembly.Module} The engine. */
let compiled;
/** Whether `runewheel serve` has served the page, which then joins the room that it lies in. */
const isOfServer = "server" in document.body.dataset;

/** @param {string} text */
function fail(text) {
  console.error(text);
  cover.stop(text, "Try again");
}

const awaitStorage = () => cover.expect("This browser's storage does not answer. Close any other tab with this game.");

/**
 * Fetches a file on this page's own site.
 * @param {string} path
 */
async function request(path) {
  const response = await fetch(path, { mode: "same-origin" });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path.split("?")[0]}`);
  return response;
}

/** @param {string} path */
const fetchBeside = async (path) => new Uint8Array(await (await request(path)).arrayBuffer());

/**
 * Downloads one of the files that the progress bar counts.
 * @param {string} name
 * @param {string} type
 */
async function download(name, type) {
  const { body } = await request(`${name}?${document.body.dataset.build}`);
  const counter = new TransformStream({
    /** @param {Uint8Array} chunk */
    transform(chunk, output) {
      cover.progress.value += chunk.length;
      cover.expect();
      output.enqueue(chunk);
    },
  });
  // Not every server knows the type of WebAssembly, and a browser insists on it.
  return new Response(body?.pipeThrough(counter), { headers: { "Content-Type": type } });
}

/** All that the engine calls. */
const runewheel = {
  SoundOutput: class extends SoundOutput {
    constructor() {
      super(compiled, fetchBeside);
    }
  },
  PageSocket,
  Painter,
  TouchControls,
  ...display,
  ...transfers,
  ...typing,
  announce: cover.announce,
  awaitStorage,
  fail,
  isPaused,
  setOnline,
  neverPause,
  readGamepads,
  rumble,
  secretBytes,
  tokenBytes,
  /** @param {string} line */
  end: (line) => cover.stop(line, "Play again"),
  /** @param {string} name */
  option: (name) => new URLSearchParams(location.search).get(name),
  /** @param {string} name */
  forgetOption(name) {
    const address = new URL(location.href);
    address.searchParams.delete(name);
    history.replaceState(null, "", address);
  },
  languages: () => [...navigator.languages],
  time: () => Date.now() / 1000,
  timeZone: () => -60 * new Date().getTimezoneOffset(),
  pause: () => new Promise((resolve) => setTimeout(resolve, 5)),
  // A server's page lies in the folder of a room, which is another for each match.
  place: () => new URL(isOfServer ? ".." : ".", location.href).pathname,
  invitation: () => (isOfServer ? new URL(".", location.href).href : undefined),
  /** @param {string} link */
  showInvitation: (link) =>
    isOfServer && link.startsWith(`${location.origin}/`) && history.replaceState(null, "", link + location.search),
  fetchBeside,
  /** @param {string} folder */
  openStorage: (folder) => (awaitStorage(), openStorage(folder, cover.announce)),
  /**
   * @param {"log" | "warn" | "error"} kind
   * @param {string} text
   */
  write: (kind, text) => console[kind]("%s", text),
  takePack() {
    const bytes = pack;
    pack = new Uint8Array();
    return bytes;
  },
  canvas() {
    cover.lift();
    watchFocus();
    return canvas;
  },
};

/**
 * Whether a key keeps its meaning to the browser. The engine takes all others.
 * @param {KeyboardEvent} event
 */
function isBrowsers({ code, ctrlKey, metaKey }) {
  return (
    metaKey || ["F5", "F11", "F12"].includes(code) || (ctrlKey && ["KeyR", "KeyL", "Minus", "Equal"].includes(code))
  );
}

/**
 * When Chrome's tools imitate a phone, they enlarge a touch's place by its density but not the canvas's size. The engine
 * is then given a size that is worked out from the density.
 */
function allowForImitation() {
  new ResizeObserver(([{ devicePixelContentBoxSize, contentRect }], observer) => {
    observer.disconnect();
    if (Math.abs(devicePixelContentBoxSize?.[0].inlineSize - contentRect.width * devicePixelRatio) > 2) {
      Object.defineProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize", {
        /** @this {ResizeObserverEntry} */
        get() {
          const [inlineSize, blockSize] = [this.contentRect.width, this.contentRect.height].map((side) =>
            Math.round(side * devicePixelRatio),
          );
          return [{ inlineSize, blockSize }];
        },
      });
    }
  }).observe(canvas);
}

async function start() {
  if (!("WebAssembly" in globalThis)) throw new Error("this browser has no WebAssembly, or has it switched off");
  allowForImitation();
  cover.expect();
  cover.progress.max = Number(document.body.dataset.bytes);
  const [engine, module, bytes] = await Promise.all([
    import(`./engine.js?${document.body.dataset.build}`),
    WebAssembly.compileStreaming(download("engine.wasm", "application/wasm")),
    download("game.pack", "application/octet-stream").then((response) => response.arrayBuffer()),
  ]);
  [pack, compiled] = [new Uint8Array(bytes), module];
  Object.assign(globalThis, { runewheel });
  await engine.default({ module_or_path: module });
}

addEventListener("keydown", (event) => isBrowsers(event) && event.stopPropagation(), { capture: true });

// The engine cannot go on once anything has been thrown through it. What a host adds to the page may fail as it likes.
addEventListener("error", ({ error, filename, message }) => {
  const isOurs = filename.includes(`.js?${document.body.dataset.build}`) || filename.startsWith("wasm:");
  if (isOurs || error instanceof WebAssembly.RuntimeError) fail(`error: the game has stopped: ${message}`);
});
canvas.addEventListener("contextmenu", (event) => event.preventDefault());

start().catch((/** @type {Error} */ error) => fail(`error: cannot load the game: ${error.message}`));
