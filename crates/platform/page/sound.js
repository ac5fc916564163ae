// Connects the engine's mixer to Web Audio. A browser keeps a page silent until the player's first key, click or tap.

import { isPaused } from "./focus.js";
import { Mixer } from "./mixer.js";

/** The frames that are mixed at a time where that has to be done between the game's frames. */
const PAGE_BUFFER = 2048;
/** The milliseconds before a sound that has not come is asked for again. */
const RETRY = 5000;

export class SoundOutput {
  #context = new AudioContext();
  /** @type {MessagePort | undefined} */
  #port;
  /** @type {[bigint, Uint8Array][]} What has been sent before the mixer is there. */
  #waiting = [];
  /** @type {string[]} */
  #warnings = [];
  #request;
  #hasStopped = false;

  /**
   * @param {WebAssembly.Module} module The engine.
   * @param {(path: string) => Promise<Uint8Array>} request Fetches a file beside the page.
   */
  constructor(module, request) {
    this.#request = request;
    const isSilent = () => document.hidden || isPaused() || this.#hasStopped;
    const follow = () => void (isSilent() ? this.#context.suspend() : this.#context.resume());
    for (const type of ["keydown", "pointerdown", "pointerup", "touchend", "visibilitychange", "runewheel-pause"]) {
      addEventListener(type, follow, { capture: true });
    }
    addEventListener("runewheel-stop", () => ((this.#hasStopped = true), follow()));
    // Only a page that is served securely has worklets.
    (this.#context.audioWorklet ? this.#mixInWorklet(module) : this.#mixInPage(module)).then(
      (port) => {
        port.onmessage = ({ data }) => this.#warnings.push(...new TextDecoder().decode(data).split("\n"));
        this.#port = port;
        for (const message of this.#waiting.splice(0)) port.postMessage(message);
      },
      (/** @type {Error} */ error) => this.#fail(error.message),
    );
  }

  /** @param {string} cause */
  #fail(cause) {
    this.#hasStopped = true;
    this.#warnings.push(`playing without sound: ${cause}`);
  }

  /** @param {WebAssembly.Module} module */
  async #mixInWorklet(module) {
    await this.#context.audioWorklet.addModule(`mixer.js?${document.body.dataset.build}`);
    const options = { numberOfInputs: 0, outputChannelCount: [2], processorOptions: { module } };
    const node = new AudioWorkletNode(this.#context, "runewheel", options);
    node.onprocessorerror = () => this.#fail("the mixer has stopped");
    node.connect(this.#context.destination);
    return node.port;
  }

  /** @param {WebAssembly.Module} module */
  async #mixInPage(module) {
    const { port1, port2 } = new MessageChannel();
    const engine = await WebAssembly.instantiate(module, Mixer.imports(module));
    const mixer = new Mixer(engine, this.#context.sampleRate, port2);
    const node = this.#context.createScriptProcessor(PAGE_BUFFER, 0, 2);
    node.onaudioprocess = ({ outputBuffer }) => mixer.render([0, 1].map((side) => outputBuffer.getChannelData(side)));
    node.connect(this.#context.destination);
    return port1;
  }

  /**
   * @param {bigint} key
   * @param {Uint8Array} bytes They may be in the engine's memory, so they are copied.
   */
  send(key, bytes) {
    if (this.#hasStopped) return;
    const copy = bytes.slice();
    if (this.#port) this.#port.postMessage([key, copy], [copy.buffer]);
    else this.#waiting.push([key, copy]);
  }

  /**
   * @param {bigint} key
   * @param {string} path
   */
  fetch(key, path, isFirst = true) {
    this.#request(path).then(
      (bytes) => this.send(key, bytes),
      (/** @type {Error} */ error) => {
        if (isFirst) this.#warnings.push(`a sound has not come, and is asked for again: ${error.message}`);
        if (!this.#hasStopped) setTimeout(() => this.fetch(key, path, false), RETRY);
      },
    );
  }

  isAudible() {
    return this.#context.state === "running" || Boolean(navigator.userActivation?.isActive);
  }

  takeWarnings() {
    return this.#warnings.splice(0);
  }
}
