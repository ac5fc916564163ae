// A WebSocket that the engine asks for its packets. `src/net/browser.rs` is the other side of this.

const TOKEN = "runewheel-token";

export const secretBytes = () => crypto.getRandomValues(new Uint8Array(16));

/** A secret that outlasts a reload. It is only stored while the page is gone, so a duplicated tab gets its own. */
export function tokenBytes() {
  try {
    const token = sessionStorage.getItem(TOKEN)?.split(",").map(Number) ?? [...secretBytes()];
    sessionStorage.removeItem(TOKEN);
    addEventListener("pagehide", () => sessionStorage.setItem(TOKEN, token.join()));
    return new Uint8Array(token);
  } catch {
    // A browser can forbid storage.
    return secretBytes();
  }
}

export class PageSocket {
  /** @type {string | undefined} Why the connection has ended, if it has. */
  failure;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Uint8Array<ArrayBuffer>[]} The packets that wait for the connection to open. */
  #waiting = [];
  /** @type {Uint8Array[]} */
  #arrived = [];

  /** @param {string} link An invitation link. */
  constructor(link) {
    try {
      const { protocol, host, pathname } = new URL(link);
      this.#socket = new WebSocket(`${protocol.replace("http", "ws")}//${host}${pathname}`);
    } catch {
      this.failure = `this page cannot use the link ${JSON.stringify(link)}; a page with https needs a link with https`;
      return;
    }
    let cause = "the server cannot be reached, or has no such room";
    this.#socket.binaryType = "arraybuffer";
    this.#socket.addEventListener("open", () => {
      cause = "the connection was closed";
      this.#waiting.splice(0).forEach((packet) => this.send(packet));
    });
    this.#socket.addEventListener("message", ({ data }) => {
      if (data instanceof ArrayBuffer) this.#arrived.push(new Uint8Array(data));
    });
    this.#socket.addEventListener("close", () => (this.failure = cause));
  }

  /** @param {Uint8Array<ArrayBuffer>} packet A view of the engine's memory, which only holds during the call. */
  send(packet) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(packet);
    else if (!this.failure) this.#waiting.push(packet.slice());
  }

  receive() {
    return this.#arrived.shift();
  }

  close() {
    this.#socket?.close();
  }
}
