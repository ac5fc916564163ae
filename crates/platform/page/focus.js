// Pauses the game while keys do not reach it. A frame never takes the focus unasked, which would scroll its page.

export const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const resume = /** @type {HTMLElement} */ (document.querySelector("#resume"));

let needsFocus = true;

let isOnline = false;

export const isPaused = () => !resume.hidden && !isOnline;

/**
 * Notes whether the game is in a match, which goes on without the focus.
 * @param {boolean} online
 */
export function setOnline(online) {
  if (isOnline === online) return;
  isOnline = online;
  follow(resume.hidden !== false);
}

/** Lets the game run without the focus, as a replay can. */
export const neverPause = () => void (needsFocus = false);

/** @param {boolean} hasFocus */
function follow(hasFocus) {
  const isStill = needsFocus && !hasFocus;
  resume.hidden = !isStill;
  resume.children[0].textContent = document.body.classList.contains("touched") ? "Tap to play" : "Click to play";
  document.body.classList.toggle("paused", isPaused());
  dispatchEvent(new Event("runewheel-pause"));
}

/** Gives the game the keyboard, at the player's wish. */
export function takeFocus() {
  canvas.focus({ preventScroll: true });
  follow(true);
}

/** Starts to follow the focus. The game has it at once if the page does. */
export function watchFocus() {
  canvas.tabIndex = 0;
  if (document.hasFocus() || window === parent) canvas.focus({ preventScroll: true });
  follow(document.hasFocus());
  canvas.addEventListener("focus", () => follow(true));
  canvas.addEventListener("blur", () => follow(false));
  addEventListener("runewheel-stop", () => (neverPause(), follow(true)));
}

resume.addEventListener("mousedown", (event) => event.preventDefault());
resume.addEventListener("click", takeFocus);
// A press on what lies around the game, such as a button, must not take the keyboard from it.
addEventListener("mousedown", (event) => document.activeElement?.matches("canvas, #typing") && event.preventDefault());
// macOS tells of no key that comes up while Cmd is down. Losing the focus lets go of them all.
canvas.addEventListener("keyup", ({ key }) => key === "Meta" && setTimeout(() => (canvas.blur(), takeFocus())));
