// Draws the engine's quads with WebGL2 into a framebuffer of the game's logical size, then scales that onto the canvas.
// The shaders are `src/gpu/quad.wgsl` in GLSL: change them together. The framebuffer's first row is its top one.

const VERTEX = `#version 300 es
uniform vec2 picture_size;
layout(location = 0) in vec4 bounds;
layout(location = 1) in vec4 quad_source;
layout(location = 2) in vec2 quad_origin;
layout(location = 3) in vec4 quad_steps;
layout(location = 4) in vec4 quad_tint;
flat out vec2 least, origin;
flat out vec4 source, steps, tint;

void main() {
  vec2 corner = vec2(gl_VertexID % 2 == 1 ? bounds.z : bounds.x, gl_VertexID >= 2 ? bounds.w : bounds.y);
  gl_Position = vec4(corner / picture_size * 2.0 - 1.0, 0.0, 1.0);
  least = bounds.xy; source = quad_source; origin = quad_origin; steps = quad_steps; tint = quad_tint;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D page;
flat in vec2 least, origin;
flat in vec4 source, steps, tint;
out vec4 color;

void main() {
  vec2 offset = floor(gl_FragCoord.xy) - least;
  vec2 place = origin + offset.y * steps.zw + offset.x * steps.xy;
  bool is_outside = any(lessThan(place, vec2(0.0))) || any(greaterThanEqual(place, source.zw));
  color = is_outside ? vec4(0.0) : texelFetch(page, ivec2(source.xy + floor(place)), 0) * tint;
}`;

/** The members of an `Instance` in `src/quads.rs`, each with its count, its type and its offset. */
const MEMBERS = /** @type {const} */ ([
  [4, "UNSIGNED_SHORT", 0],
  [4, "UNSIGNED_SHORT", 8],
  [2, "FLOAT", 16],
  [4, "FLOAT", 24],
  [4, "UNSIGNED_BYTE", 40],
]);
const STRIDE = 44;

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
    gl.enable(gl.BLEND);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    MEMBERS.forEach((_, at) => {
      gl.enableVertexAttribArray(at);
      gl.vertexAttribDivisor(at, 1);
    });
    gl.bindRenderbuffer(gl.RENDERBUFFER, gl.createRenderbuffer());
    /** @type {{ fingerprint: bigint, texture: WebGLTexture }[]} */
    const pages = [];
    return { program, pages, picture: gl.createFramebuffer(), width: 0, height: 0 };
  }

  /**
   * Uploads a page of the atlas, unless it is there already.
   * @param {number} page
   * @param {bigint} fingerprint
   * @param {Uint32Array} size
   * @param {Uint8Array} pixels
   */
  setPage(page, fingerprint, [width, height], pixels) {
    const [gl, { pages }] = [this.#gl, this.#kept];
    if (pages[page]?.fingerprint === fingerprint) return;
    pages[page] = { fingerprint, texture: pages[page]?.texture ?? gl.createTexture() };
    gl.bindTexture(gl.TEXTURE_2D, pages[page].texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  }

  /**
   * Starts a frame.
   * @param {Uint32Array} size
   * @param {Uint8Array} background
   * @param {Uint8Array} instances
   */
  begin([width, height], [red, green, blue], instances) {
    const [gl, kept] = [this.#gl, this.#kept];
    gl.bindFramebuffer(gl.FRAMEBUFFER, kept.picture);
    if (width !== kept.width || height !== kept.height) {
      [kept.width, kept.height] = [width, height];
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, width, height);
      gl.framebufferRenderbuffer(
        gl.FRAMEBUFFER,
        gl.COLOR_ATTACHMENT0,
        gl.RENDERBUFFER,
        gl.getParameter(gl.RENDERBUFFER_BINDING),
      );
      gl.uniform2f(gl.getUniformLocation(kept.program, "picture_size"), width, height);
      gl.viewport(0, 0, width, height);
    }
    gl.clearColor(red / 255, green / 255, blue / 255, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.bufferData(gl.ARRAY_BUFFER, instances, gl.STREAM_DRAW);
  }

  /**
   * Draws some of the frame's instances.
   * @param {number} page
   * @param {number} first
   * @param {number} count
   */
  draw(page, first, count) {
    const gl = this.#gl;
    gl.bindTexture(gl.TEXTURE_2D, this.#kept.pages[page].texture);
    MEMBERS.forEach(([size, type, offset], at) => {
      gl.vertexAttribPointer(at, size, gl[type], type === "UNSIGNED_BYTE", STRIDE, first * STRIDE + offset);
    });
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, count);
  }

  /**
   * Ends the frame, by enlarging the framebuffer onto a part of the canvas.
   * @param {Uint32Array} window
   * @param {Uint32Array} corner
   * @param {Uint32Array} size
   */
  show([across, down], [x, y], [width, height]) {
    const [gl, kept] = [this.#gl, this.#kept];
    if (gl.canvas.width !== across || gl.canvas.height !== down) [gl.canvas.width, gl.canvas.height] = [across, down];
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
    const top = down - y;
    gl.blitFramebuffer(0, 0, kept.width, kept.height, x, top, x + width, top - height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }
}
