// Runs the engine's mixer in an instance of its own. This is loaded as an audio worklet, and also by `sound.js`.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} mixer_buffer
 * @property {(key: bigint, rate: number) => void} mixer_receive
 * @property {(frames: number) => number} mixer_render
 */

export class Mixer {
  #engine;
  #rate;
  #port;

  /**
   * @param {WebAssembly.Instance} engine
   * @param {number} rate
   * @param {MessagePort} port Brings pairs of a key and bytes, and takes warnings as UTF-8.
   */
  constructor(engine, rate, port) {
    this.#engine = /** @type {Exports} */ (/** @type {unknown} */ (engine.exports));
    this.#rate = rate;
    this.#port = port;
    port.onmessage = (/** @type {MessageEvent<[bigint, Uint8Array]>} */ { data: [key, bytes] }) => {
      this.#buffer(bytes.length).set(bytes);
      this.#engine.mixer_receive(key, this.#rate);
    };
  }

  /**
   * Stand-ins for all that the engine imports. The mixer calls none of it.
   * @param {WebAssembly.Module} module
   */
  static imports(module) {
    /** @type {Record<string, Record<string, () => void>>} */
    const imports = {};
    for (const it of WebAssembly.Module.imports(module)) (imports[it.module] ??= {})[it.name] = () => {};
    return imports;
  }

  /** @param {number} length */
  #buffer(length) {
    const start = this.#engine.mixer_buffer(length) >>> 0;
    return new Uint8Array(this.#engine.memory.buffer, start, length);
  }

  /** @param {Float32Array[]} sides The left and the right. */
  render([left, right]) {
    const bytes = this.#buffer(this.#engine.mixer_render(left.length));
    const samples = new DataView(bytes.buffer, bytes.byteOffset);
    for (let frame = 0; frame < left.length; frame++) {
      left[frame] = samples.getFloat32(8 * frame, true);
      right[frame] = samples.getFloat32(8 * frame + 4, true);
    }
    if (bytes.length > 8 * left.length) this.#port.postMessage(bytes.slice(8 * left.length));
  }
}

/**
 * @typedef {object} WorkletScope
 * @property {new () => { port: MessagePort }} AudioWorkletProcessor
 * @property {(name: string, processor: unknown) => void} [registerProcessor]
 * @property {number} sampleRate
 */
const scope = /** @type {WorkletScope} */ (/** @type {unknown} */ (globalThis));

scope.registerProcessor?.(
  "runewheel",
  class extends scope.AudioWorkletProcessor {
    #mixer;

    /** @param {{ processorOptions: { module: WebAssembly.Module } }} options */
    constructor({ processorOptions: { module } }) {
      super();
      this.#mixer = new Mixer(new WebAssembly.Instance(module, Mixer.imports(module)), scope.sampleRate, this.port);
    }

    /**
     * @param {unknown} _
     * @param {Float32Array[][]} outputs
     */
    process(_, [output]) {
      this.#mixer.render(output);
      return true;
    }
  },
);
