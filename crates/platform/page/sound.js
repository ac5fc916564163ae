// Plays sound cues through Web Audio. A browser keeps a page silent until the player's first key, click or tap.

import { isPaused } from "./focus.js";

/** The sample rate at which every sound is stored, to be played faster or slower: a browser takes only some rates. */
const RATE = 44100;
/** The shortest fade, in seconds. A quicker change of volume clicks. */
const SHORTEST_FADE = 0.01;

/** @typedef {{ source: AudioBufferSourceNode, gain: AudioParam }} Voice */

export class Mixer {
  #context = new AudioContext();
  #output;
  #mostVoices;
  /** @type {Map<bigint, { buffer: AudioBuffer, speed: number }>} */
  #sounds = new Map();
  /** @type {Set<Voice>} The voices that are playing, oldest first. */
  #voices = new Set();
  /** @type {{ voice: Voice, digest: bigint, volume: number } | undefined} */
  #music;

  /**
   * @param {number} volume
   * @param {number} mostVoices
   */
  constructor(volume, mostVoices) {
    this.#mostVoices = mostVoices;
    this.#output = new GainNode(this.#context, { gain: volume });
    this.#output.connect(this.#context.destination);
    const follow = () => void (document.hidden || isPaused() ? this.#context.suspend() : this.#context.resume());
    for (const type of ["keydown", "pointerdown", "pointerup", "touchend", "visibilitychange", "runewheel-pause"]) {
      addEventListener(type, follow, { capture: true });
    }
    addEventListener("runewheel-stop", () => this.setMusic(undefined, 0, 0));
  }

  /**
   * @param {bigint} digest
   * @param {number} rate
   * @param {Float32Array} samples Left and right in turn.
   */
  add(digest, rate, samples) {
    const buffer = new AudioBuffer({ length: samples.length / 2, numberOfChannels: 2, sampleRate: RATE });
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let frame = 0; frame < channel.length; frame++) channel[frame] = samples[2 * frame + side];
    }
    this.#sounds.set(digest, { buffer, speed: rate / RATE });
  }

  /**
   * @param {bigint} digest
   * @param {number} volume
   * @param {number} pitch
   * @param {number} pan
   */
  play(digest, volume, pitch, pan) {
    // Sounds that were started in silence would all burst out at the first key.
    if (this.#context.state !== "running" && !navigator.userActivation?.isActive) return;
    const voice = this.#start(digest, volume, pitch, pan);
    voice.source.onended = () => this.#voices.delete(voice);
    if (this.#voices.add(voice).size > this.#mostVoices) {
      const [oldest] = this.#voices;
      this.#voices.delete(oldest);
      oldest.source.stop(this.#fade(oldest, 0, 0));
    }
  }

  /**
   * @param {bigint | undefined} digest
   * @param {number} volume
   * @param {number} seconds
   */
  setMusic(digest, volume, seconds) {
    if (this.#music && this.#music.digest !== digest) {
      this.#music.voice.source.stop(this.#fade(this.#music.voice, 0, seconds));
      this.#music = undefined;
    }
    if (digest === undefined) return;
    this.#music ??= { voice: this.#start(digest, 0, 1, 0), digest, volume: 0 };
    this.#music.voice.source.loop = true;
    if (this.#music.volume !== volume) this.#fade(this.#music.voice, volume, seconds);
    this.#music.volume = volume;
  }

  /**
   * @param {bigint} digest
   * @param {number} volume
   * @param {number} pitch
   * @param {number} pan
   * @returns {Voice}
   */
  #start(digest, volume, pitch, pan) {
    const { buffer, speed = 1 } = this.#sounds.get(digest) ?? {};
    const source = new AudioBufferSourceNode(this.#context, { buffer, playbackRate: speed * pitch });
    const amplifier = new GainNode(this.#context, { gain: volume });
    // A `StereoPannerNode` would add one side to the other. The desktop's mixer only scales each, at constant power.
    const splitter = source.connect(amplifier).connect(new ChannelSplitterNode(this.#context, { numberOfOutputs: 2 }));
    const merger = new ChannelMergerNode(this.#context, { numberOfInputs: 2 });
    [-pan, pan].forEach((towards, side) => {
      const gain = Math.sqrt(1 + Math.min(Math.max(towards, -1), 1));
      splitter.connect(new GainNode(this.#context, { gain }), side).connect(merger, 0, side);
    });
    merger.connect(this.#output);
    source.start();
    return { source, gain: amplifier.gain };
  }

  /**
   * Moves a voice's volume, and gives the time at which that is done.
   * @param {Voice} voice
   * @param {number} volume
   * @param {number} seconds
   */
  #fade({ gain }, volume, seconds) {
    const [now, from] = [this.#context.currentTime, gain.value];
    const end = now + Math.max(seconds, SHORTEST_FADE);
    gain.cancelScheduledValues(now).setValueAtTime(from, now).linearRampToValueAtTime(volume, end);
    return end;
  }
}
