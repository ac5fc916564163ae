// What stands in for the game while it loads and after it has ended, and the notices over it. This is no module: it is
// a part of the HTML, so that it works when no other file comes.

/* exported cover */
const cover = (() => {
  /** How long loading may make no progress before the player is told. */
  const STALL_MS = 12_000;
  const NOTICE_MS = 8000;

  /** @param {string} selector */
  const only = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
  const [main, report, again, notice] = ["main", "pre", "main button", "aside"].map(only);
  const progress = /** @type {HTMLProgressElement} */ (only("progress"));
  let [stallTimer, noticeTimer, hasStopped] = [0, 0, false];

  /**
   * @param {string} text
   * @param {string} offer
   */
  function show(text, offer) {
    [report.textContent, again.textContent] = [text, offer];
    [main.hidden, progress.hidden, again.hidden] = [false, true, false];
    if (document.hasFocus()) again.focus({ preventScroll: true });
  }

  /**
   * Covers the game for good. Only the first reason is shown, as any others follow from it.
   * @param {string} text
   * @param {string} offer
   */
  function stop(text, offer) {
    if (hasStopped) return;
    hasStopped = true;
    clearTimeout(stallTimer);
    show(text, offer);
    dispatchEvent(new Event("runewheel-stop"));
  }

  /**
   * Notes progress, and gives what to say if none follows. If some does after all, the game goes on.
   * @param {string} complaint
   */
  function expect(complaint = "The game has stopped loading. Check your connection.") {
    if (hasStopped) return;
    [report.textContent, progress.hidden, again.hidden] = ["", false, true];
    clearTimeout(stallTimer);
    stallTimer = setTimeout(() => show(complaint, "Try again"), STALL_MS);
  }

  again.addEventListener("click", () => location.reload());
  // The key that ended the game may still be down.
  again.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
  expect();

  return {
    progress,
    expect,
    stop,
    /** Uncovers the game. */
    lift() {
      clearTimeout(stallTimer);
      main.hidden = !hasStopped;
    },
    /**
     * Shows a line over the game for a while.
     * @param {string} line
     */
    announce(line) {
      [notice.textContent, notice.hidden] = [line, false];
      clearTimeout(noticeTimer);
      noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MS);
    },
    failScripts() {
      const fromFile =
        "A browser plays this game only from a web server. Upload its folder to one, or run\n\n" +
        "python3 -m http.server --bind localhost\n\nin that folder and open http://localhost:8000";
      stop(location.protocol === "file:" ? fromFile : "A script of this game could not be loaded.", "Try again");
    },
  };
})();
