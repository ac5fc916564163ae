// Loads a packed game, and gives the engine what it asks of a page. `src/browser.rs` is the other side of this.

import { Painter } from "./painter.js";
import { Mixer } from "./sound.js";
import { openStorage } from "./storage.js";
import { TouchControls } from "./touch.js";

const NOTICE_MS = 6000;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 */
const only = (tag) => /** @type {HTMLElementTagNameMap[Tag]} */ (document.querySelector(tag));

const [canvas, cover, progress, report, again, notice] = /** @type {const} */ ([
  only("canvas"),
  only("main"),
  only("progress"),
  only("pre"),
  only("button"),
  only("aside"),
]);

/** @type {Uint8Array} */
let pack = new Uint8Array();
let noticeTimer = 0;

/**
 * Covers the game for good. Only the first reason is shown, as any others follow from it.
 * @param {string} text
 * @param {string} offer
 */
function stop(text, offer) {
  if (!again.hidden) return;
  [report.textContent, again.textContent] = [text, offer];
  [cover.hidden, progress.hidden, again.hidden] = [false, true, false];
  if (document.fullscreenElement) void document.exitFullscreen();
  dispatchEvent(new Event("runewheel-stop"));
}

/** @param {string} text */
function fail(text) {
  console.error(text);
  stop(text, "Try again");
}

/**
 * Shows a line over the game for a while.
 * @param {string} line
 */
function announce(line) {
  [notice.textContent, notice.hidden] = [line, false];
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MS);
}

/** @param {unknown} cause */
const warnOfLoss = (cause) => announce(`This browser is not keeping your progress (${cause})`);

/**
 * Fetches a file on this page's own site.
 * @param {string} path
 */
async function request(path) {
  const response = await fetch(path, { mode: "same-origin" });
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${path.split("?")[0]}`);
  return response;
}

/**
 * Downloads one of the files that the progress bar counts.
 * @param {string} name
 * @param {string} type
 */
async function download(name, type) {
  const { body } = await request(`${name}?${document.body.dataset.version}`);
  const counter = new TransformStream({
    /** @param {Uint8Array} chunk */
    transform(chunk, output) {
      progress.value += chunk.length;
      output.enqueue(chunk);
    },
  });
  // Not every server knows the type of WebAssembly, and a browser insists on it.
  return new Response(body?.pipeThrough(counter), { headers: { "Content-Type": type } });
}

/** All that the engine calls. */
const runewheel = {
  Mixer,
  Painter,
  TouchControls,
  announce,
  fail,
  /** @param {string} line */
  end: (line) => stop(line, "Play again"),
  /** @param {string} name */
  option: (name) => new URLSearchParams(location.search).get(name),
  /** @param {string} name */
  forgetOption(name) {
    const address = new URL(location.href);
    address.searchParams.delete(name);
    history.replaceState(null, "", address);
  },
  time: () => Date.now() / 1000,
  date: () =>
    new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " "),
  pause: () => new Promise((resolve) => setTimeout(resolve, 5)),
  place: () => new URL(".", location.href).pathname,
  /** @param {string} path */
  fetchBeside: async (path) => new Uint8Array(await (await request(path)).arrayBuffer()),
  /** @param {string} folder */
  openStorage: (folder) => openStorage(folder, warnOfLoss),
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
    cover.hidden = true;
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
 * then has to do without the exact size, and work one out from the density.
 */
function allowForImitation() {
  new ResizeObserver(([{ devicePixelContentBoxSize, contentRect }], observer) => {
    observer.disconnect();
    if (Math.abs(devicePixelContentBoxSize?.[0].inlineSize - contentRect.width * devicePixelRatio) > 2) {
      Reflect.deleteProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize");
    }
  }).observe(canvas);
}

async function start() {
  if (!("WebAssembly" in globalThis)) throw new Error("this browser has no WebAssembly, or has it switched off");
  allowForImitation();
  progress.max = Number(document.body.dataset.bytes);
  const [engine, module, bytes] = await Promise.all([
    import(`./engine.js?${document.body.dataset.version}`),
    WebAssembly.compileStreaming(download("engine.wasm", "application/wasm")),
    download("game.pack", "application/octet-stream").then((response) => response.arrayBuffer()),
  ]);
  pack = new Uint8Array(bytes);
  Object.assign(globalThis, { runewheel });
  await engine.default({ module_or_path: module });
}

addEventListener("keydown", (event) => isBrowsers(event) && event.stopPropagation(), { capture: true });
// macOS tells of no key that comes up while Cmd is down. Losing the focus lets go of them all.
canvas.addEventListener("keyup", ({ key }) => key === "Meta" && setTimeout(() => (canvas.blur(), canvas.focus())));
// The engine cannot go on once anything has been thrown through it. What a host adds to the page may fail as it likes.
addEventListener("error", ({ error, filename, message }) => {
  const isOurs = /\/(engine|page|painter|sound|storage|touch)\.js\?|^wasm:/.test(filename);
  if (isOurs || error instanceof WebAssembly.RuntimeError) fail(`error: the game has stopped: ${message}`);
});
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
again.addEventListener("click", () => location.reload());

start().catch((/** @type {Error} */ error) => fail(`error: cannot load the game: ${error.message}`));
