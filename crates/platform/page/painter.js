// Executes the engine's frames with WebGL2. Every pass draws on a texture whose first row is its top one, and the last
// is copied onto the canvas. `src/window/webgl.rs` is the other side.

import { FRAGMENT, VERTEX } from "./shaders.js";

/** The members of a `Quad`, each with its count, its type and its offset. The first two are whole numbers. */
const MEMBERS = /** @type {const} */ ([
  [4, "SHORT", 0],
  [4, "UNSIGNED_SHORT", 8],
  [2, "FLOAT", 16],
  [4, "FLOAT", 24],
  [4, "UNSIGNED_BYTE", 40],
]);
const QUAD_BYTES = 44;
const MATERIAL_BYTES = 112;
const SHADOW_BINS = 1024;

/** For each `Blend`, the factors on the new colour and the old, and then on the new alpha and the old. */
const BLENDS = /** @type {const} */ ([
  ["ONE", "ONE_MINUS_SRC_ALPHA", "ONE", "ONE_MINUS_SRC_ALPHA"],
  ["ONE", "ONE", "ZERO", "ONE"],
  ["DST_COLOR", "ZERO", "ONE", "ONE_MINUS_SRC_ALPHA"],
  ["ONE", "ONE_MINUS_SRC_COLOR", "ZERO", "ONE"],
]);

/**
 * Gives a texture a size and, if there are any, pixels.
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLTexture} texture
 * @param {Iterable<number>} size
 * @param {Uint8Array | null} pixels
 */
function fill(gl, texture, [width, height], pixels) {
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return texture;
}

/** @param {HTMLCanvasElement} canvas */
function context(canvas) {
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!gl) throw new Error("this browser has no WebGL2, or has it switched off");
  return gl;
}

/** @param {WebGL2RenderingContext} gl */
function link(gl) {
  const program = gl.createProgram();
  [VERTEX, FRAGMENT].forEach((source, at) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(at ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS))
    throw new Error(`its shaders do not link: ${gl.getProgramInfoLog(program)}`);
  return program;
}

export class Painter {
  #gl;
  /** The GL objects, all of which are lost with the context. */
  #kept;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    // A canvas keeps its first kind of context. So the GPU is tried on another, and this one is left for the CPU.
    const trial = context(document.createElement("canvas"));
    link(trial);
    trial.getExtension("WEBGL_lose_context")?.loseContext();
    this.#gl = context(canvas);
    this.#kept = this.#prepare();
    // A browser only gives back a lost context if it is asked to. Until then, every call does nothing.
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => (this.#kept = this.#prepare()));
  }

  #prepare() {
    const [gl, program] = [this.#gl, link(this.#gl)];
    gl.useProgram(program);
    gl.uniform1i(gl.getUniformLocation(program, "_group_2_binding_0_fs"), 1);
    gl.enable(gl.BLEND);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    MEMBERS.forEach((_, at) => {
      gl.enableVertexAttribArray(at);
      gl.vertexAttribDivisor(at, 1);
    });
    /** @type {{ fingerprint: bigint, texture: WebGLTexture }[]} */
    const pages = [];
    /** @type {{ size: string, texture: WebGLTexture, framebuffer: WebGLFramebuffer }[]} */
    const targets = [];
    return { pages, targets, materials: gl.createBuffer(), shadowMaps: fill(gl, gl.createTexture(), [1, 1], null) };
  }

  /**
   * Uploads a page of images, unless it is there already.
   * @param {number} page
   * @param {bigint} fingerprint
   * @param {Uint32Array} size
   * @param {Uint8Array} pixels
   */
  setPage(page, fingerprint, size, pixels) {
    const [gl, { pages }] = [this.#gl, this.#kept];
    if (pages[page]?.fingerprint === fingerprint) return;
    pages[page] = { fingerprint, texture: fill(gl, pages[page]?.texture ?? gl.createTexture(), size, pixels) };
  }

  /**
   * Uploads all that a frame's passes share.
   * @param {Uint8Array} quads
   * @param {Uint8Array} materials
   * @param {Uint8Array} shadowMaps
   */
  beginFrame(quads, materials, shadowMaps) {
    const [gl, kept] = [this.#gl, this.#kept];
    gl.bufferData(gl.ARRAY_BUFFER, quads, gl.STREAM_DRAW);
    gl.bindBuffer(gl.UNIFORM_BUFFER, kept.materials);
    gl.bufferData(gl.UNIFORM_BUFFER, materials, gl.STREAM_DRAW);
    if (shadowMaps.length) fill(gl, kept.shadowMaps, [SHADOW_BINS, shadowMaps.length / SHADOW_BINS / 4], shadowMaps);
  }

  /**
   * Starts to draw on a target. It is cleared if a colour is given.
   * @param {number} at
   * @param {Uint32Array} size
   * @param {Float32Array} clear
   */
  beginPass(at, size, clear) {
    const [gl, { targets }] = [this.#gl, this.#kept];
    const target = (targets[at] ??= { size: "", texture: gl.createTexture(), framebuffer: gl.createFramebuffer() });
    gl.bindFramebuffer(gl.FRAMEBUFFER, target.framebuffer);
    if (target.size !== size.join()) {
      target.size = size.join();
      gl.framebufferTexture2D(
        gl.FRAMEBUFFER,
        gl.COLOR_ATTACHMENT0,
        gl.TEXTURE_2D,
        fill(gl, target.texture, size, null),
        0,
      );
    }
    gl.viewport(0, 0, size[0], size[1]);
    if (clear.length) gl.clearBufferfv(gl.COLOR, 0, clear);
  }

  /**
   * Draws a batch. Each texture is a target. A negative one is a page with its bits inverted, or the shadow maps.
   * @param {Int32Array} textures
   * @param {number} blend
   * @param {number} material
   * @param {number} first
   * @param {number} count
   */
  draw([texture, second], blend, material, first, count) {
    const [gl, { pages, targets, materials, shadowMaps }] = [this.#gl, this.#kept];
    gl.activeTexture(gl.TEXTURE1);
    gl.bindTexture(gl.TEXTURE_2D, second < 0 ? shadowMaps : targets[second].texture);
    gl.activeTexture(gl.TEXTURE0);
    gl.bindTexture(gl.TEXTURE_2D, (texture < 0 ? pages[~texture] : targets[texture]).texture);
    const [newColor, oldColor, newAlpha, oldAlpha] = BLENDS[blend];
    gl.blendFuncSeparate(gl[newColor], gl[oldColor], gl[newAlpha], gl[oldAlpha]);
    gl.bindBufferRange(gl.UNIFORM_BUFFER, 0, materials, material, MATERIAL_BYTES);
    MEMBERS.forEach(([size, type, offset], at) => {
      if (at < 2) gl.vertexAttribIPointer(at, size, gl[type], QUAD_BYTES, first * QUAD_BYTES + offset);
      else gl.vertexAttribPointer(at, size, gl[type], type !== "FLOAT", QUAD_BYTES, first * QUAD_BYTES + offset);
    });
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, count);
  }

  /**
   * Ends the frame, by copying the last pass's target onto the canvas.
   * @param {Uint32Array} size
   */
  show([width, height]) {
    const gl = this.#gl;
    if (gl.canvas.width !== width || gl.canvas.height !== height) [gl.canvas.width, gl.canvas.height] = [width, height];
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
    gl.blitFramebuffer(0, 0, width, height, 0, height, width, 0, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }
}
