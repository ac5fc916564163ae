// A stick and buttons on the screen. They appear at the first touch, and go at the next key.
// Controls are numbered: the stick's left, right, up and down, then the large buttons, then the small ones.

const WAYS = 4;
/** The share of the stick's radius that does nothing. */
const DEAD_ZONE = 0.25;
/** The sine of 22.5 degrees, so that each of eight directions has an equal share of the circle. */
const ASIDE = 0.38;

/**
 * @param {HTMLElement} parent
 * @param {string} tag
 * @param {{ id?: string, textContent?: string }} properties
 */
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

/**
 * Calls `follow` with each move of a finger that came down on an element, and with nothing when that is lifted.
 * @param {HTMLElement} element
 * @param {(event?: PointerEvent) => void} follow
 */
function track(element, follow) {
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    follow(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && follow(event);
  element.onlostpointercapture = () => follow();
  element.oncontextmenu = (event) => event.preventDefault();
}

export class TouchControls {
  /** @type {Set<number>} */
  #down = new Set();
  /** @type {number[]} Each change is twice a control's number, plus 1 if it went down. */
  #changes = [];
  areShown = false;

  /**
   * @param {boolean} hasStick
   * @param {string[]} large
   * @param {string[]} small
   */
  constructor(hasStick, large, small) {
    const layer = add(document.body, "div", { id: "touch" });
    if (hasStick) this.#addStick(layer);
    this.#addButtons(add(layer, "div", { id: "large" }), large, WAYS);
    this.#addButtons(add(layer, "div", { id: "small" }), small, WAYS + large.length);

    /** @param {boolean} isShown */
    const show = (isShown) => {
      [this.areShown, layer.hidden] = [isShown, !isShown];
      document.body.classList.toggle("touched", isShown);
    };
    show(matchMedia("(pointer: coarse)").matches);
    addEventListener("pointerdown", (event) => event.pointerType === "touch" && show(true), { capture: true });
    // A phone's own keyboard types into a hidden field, whose keys the canvas only gets copies of.
    const isReal = (/** @type {Event} */ event) => event.isTrusted && !(event.target instanceof HTMLInputElement);
    addEventListener("keydown", (event) => isReal(event) && show(false), { capture: true });
  }

  takeChanges() {
    return this.#changes.splice(0);
  }

  /**
   * @param {number} control
   * @param {boolean} isDown
   */
  #set(control, isDown) {
    if (this.#down.has(control) === isDown) return;
    this.#down[isDown ? "add" : "delete"](control);
    this.#changes.push(2 * control + Number(isDown));
  }

  /** @param {HTMLElement} layer */
  #addStick(layer) {
    const stick = add(layer, "div", { id: "stick" });
    track(stick, (event) => {
      const box = stick.getBoundingClientRect();
      const [x, y] = event
        ? [(event.x - box.x) / box.width, (event.y - box.y) / box.height].map((it) => 2 * it - 1)
        : [0, 0];
      const tilt = Math.hypot(x, y);
      [-x, x, -y, y].forEach((way, control) => this.#set(control, tilt > DEAD_ZONE && way > ASIDE * tilt));
      stick.style.setProperty("--x", String(x / Math.max(tilt, 1)));
      stick.style.setProperty("--y", String(y / Math.max(tilt, 1)));
    });
  }

  /**
   * @param {HTMLElement} row
   * @param {string[]} labels
   * @param {number} first
   */
  #addButtons(row, labels, first) {
    labels.forEach((textContent, at) => {
      const button = add(row, "button", { textContent });
      track(button, (event) => this.#set(first + at, button.classList.toggle("down", event !== undefined)));
    });
  }
}
