// Reads the gamepads for `src/gamepads/browser.rs`.

/** The numbers of axes and of buttons in the standard mapping. */
const STANDARD = [4, 16];
/** How many are read of a gamepad that the browser has no mapping for. A further axis may be a trigger, at rest at -1. */
const UNMAPPED = [2, 4];

function gamepads() {
  try {
    return navigator.getGamepads();
  } catch {
    // A frame's host can forbid gamepads.
    return [];
  }
}

/**
 * Shakes a gamepad, if the browser can.
 * @param {number} index
 * @param {number} strength
 * @param {number} duration In milliseconds.
 */
export function rumble(index, strength, duration) {
  const effect = { duration, strongMagnitude: strength, weakMagnitude: strength };
  const pad = gamepads()[index];
  pad?.vibrationActuator?.playEffect?.("dual-rumble", effect).catch(() => {});
}

/** The index, the axes and then the buttons of each gamepad, as in the standard mapping. */
export function readGamepads() {
  const readings = gamepads().flatMap((pad, index) => {
    if (!pad?.connected) return [];
    const known = pad.mapping === "standard" ? STANDARD : UNMAPPED;
    const controls = [pad.axes, pad.buttons.map((button) => button.value)].flatMap((values, kind) =>
      Array.from({ length: STANDARD[kind] }, (_, at) => (at < known[kind] && values[at]) || 0),
    );
    return [index, ...controls];
  });
  return new Float32Array(readings);
}
