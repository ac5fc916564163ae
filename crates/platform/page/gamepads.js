// Reads the gamepads for `src/gamepads/browser.rs`.

/** The numbers of axes and of buttons in the standard mapping. */
const STANDARD = [4, 16];
/** How many are read of a gamepad that the browser has no mapping for. A further axis may be a trigger, at rest at -1. */
const UNMAPPED = [2, 4];

/** The axes and then the buttons of each gamepad, as in the standard mapping. */
export function readGamepads() {
  /** @type {(Gamepad | null)[]} */
  let gamepads = [];
  try {
    gamepads = navigator.getGamepads();
  } catch {
    // A frame's host can forbid gamepads.
  }
  const readings = gamepads.flatMap((pad) => {
    if (!pad?.connected) return [];
    const known = pad.mapping === "standard" ? STANDARD : UNMAPPED;
    return [pad.axes, pad.buttons.map((button) => button.value)].flatMap((values, kind) =>
      Array.from({ length: STANDARD[kind] }, (_, at) => (at < known[kind] && values[at]) || 0),
    );
  });
  return new Float32Array(readings);
}
