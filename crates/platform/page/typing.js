// A hidden text field that has the keyboard while the game takes text. It brings input methods, pasting and a phone's
// keyboard, none of which a canvas has. Keys are passed on to the canvas, so the game's actions go on working.

import { canvas } from "./focus.js";

const field = /** @type {HTMLInputElement} */ (document.querySelector("#typing"));
let isTyping = false;
let isComposing = false;
let typed = "";

const focusField = () => field.focus({ preventScroll: true });

function commit() {
  if (isComposing) return;
  typed += field.value;
  field.value = "";
}

/** All that the engine calls. */
export const typing = {
  /**
   * @param {boolean} isWanted
   * @param {number} x
   * @param {number} y
   */
  setTyping(isWanted, x, y) {
    const box = canvas.getBoundingClientRect();
    field.style.left = `${Math.min(box.x + x / devicePixelRatio, innerWidth - 2)}px`;
    field.style.top = `${Math.min(box.y + y / devicePixelRatio, innerHeight - 20)}px`;
    if (isTyping === isWanted) return;
    isTyping = isWanted;
    if (document.activeElement === (isWanted ? canvas : field)) canvas.focus({ preventScroll: true });
  },
  takeTyped() {
    const text = typed;
    typed = "";
    return text;
  },
  composing: () => (isComposing ? field.value : ""),
};

// Whoever focuses the canvas means the game, and a phone's keyboard would close if the field lost the focus.
canvas.focus = (options) => (isTyping ? focusField() : HTMLElement.prototype.focus.call(canvas, options));

field.addEventListener("input", commit);
field.addEventListener("compositionstart", () => (isComposing = true));
field.addEventListener("compositionend", () => ((isComposing = false), commit()));

for (const type of /** @type {const} */ (["keydown", "keyup"])) {
  field.addEventListener(type, (event) => {
    // An input method's keys are its own. Safari tells of the one that ends composing only after the end.
    if (type === "keydown" && (event.isComposing || event.keyCode === 229)) return;
    const { repeat, shiftKey, ctrlKey, altKey, metaKey } = event;
    // A phone's keys have no code. The copy has no `key`, or it would type its letter a second time.
    const copy = { code: event.code || event.key, key: "Unidentified", repeat, shiftKey, ctrlKey, altKey, metaKey };
    canvas.dispatchEvent(new KeyboardEvent(type, { ...copy, cancelable: true }));
    if (event.key === "Tab") event.preventDefault();
  });
}

// To the game, the canvas and the field are one.
let isRefocusing = false;
for (const type of /** @type {const} */ (["focus", "blur"])) {
  addEventListener(
    type,
    (event) => {
      const { target, relatedTarget, isTrusted } = event;
      if (!isTrusted || (target !== canvas && target !== field)) return;
      if (isRefocusing || relatedTarget === canvas || relatedTarget === field) return event.stopPropagation();
      if (target !== field) return;
      // Closing a phone's keyboard leaves the game with the focus.
      if (type === "blur" && !relatedTarget && document.hasFocus()) HTMLElement.prototype.focus.call(canvas);
      else canvas.dispatchEvent(new FocusEvent(type));
    },
    { capture: true },
  );
}

/** Leaves the field and comes back, which commits what is being composed, and in a tap raises a phone's keyboard. */
function refocus() {
  isRefocusing = true;
  field.blur();
  focusField();
  isRefocusing = false;
}

canvas.addEventListener("touchend", () => isTyping && refocus());
addEventListener("pointerdown", ({ target }) => target === canvas && isComposing && refocus(), { capture: true });
