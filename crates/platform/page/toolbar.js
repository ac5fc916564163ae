// The page's own buttons: full screen, and exporting and importing saves.

/* global cover */

const NOTICED_MS = 3000;

/** @param {string} selector */
const only = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const [toolbar, fullscreen, exporter, importer] = ["nav", "#fullscreen", "#export", "#import"].map(only);
const picker = /** @type {HTMLInputElement} */ (only("nav input"));

/** The whole page fills the screen, and not only the canvas, so that notices and touch controls still show. */
function toggleFullscreen() {
  const changed = document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
  changed.catch(() => cover.announce("This browser does not allow full screen here"));
}

/** What the engine calls, for a game's own option. */
export const display = {
  isFullscreen: () => Boolean(document.fullscreenElement),
  /** @param {boolean} isWanted */
  setFullscreen(isWanted) {
    if (isWanted === display.isFullscreen()) return;
    if (document.fullscreenEnabled) toggleFullscreen();
    else cover.announce("This browser does not allow full screen here");
  },
};

fullscreen.hidden = !document.fullscreenEnabled;
fullscreen.addEventListener("click", toggleFullscreen);
addEventListener(
  "keydown",
  (event) => {
    if (!event.altKey || event.code !== "Enter") return;
    event.stopPropagation();
    if (!event.repeat && document.fullscreenEnabled) toggleFullscreen();
  },
  { capture: true },
);
document.documentElement.addEventListener("pointerenter", () => {
  toolbar.classList.add("noticed");
  setTimeout(() => toolbar.classList.remove("noticed"), NOTICED_MS);
});
importer.addEventListener("click", () => picker.click());

/** What the engine calls to export and import saves. */
export const transfers = {
  /** @returns {Promise<Uint8Array | undefined>} */
  nextTransfer: () =>
    new Promise((resolve) => {
      exporter.hidden = importer.hidden = false;
      exporter.onclick = () => resolve(undefined);
      picker.onchange = async () => {
        const bytes = await picker.files?.[0]?.arrayBuffer().catch(() => new ArrayBuffer());
        picker.value = "";
        if (bytes) resolve(new Uint8Array(bytes));
      };
    }),
  /** @param {Uint8Array<ArrayBuffer>} zip */
  finishExport(zip) {
    const href = URL.createObjectURL(new Blob([zip], { type: "application/zip" }));
    Object.assign(document.createElement("a"), { href, download: `${document.title} saves.zip` }).click();
  },
  finishImport: () => location.reload(),
};
