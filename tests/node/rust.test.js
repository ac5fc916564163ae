// A game in Rust is its own language server and debug adapter, which know its components.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { root, run, target } from "./common.js";
import { debugging } from "./debugging.js";

run(`cd '${root}' && cargo build --quiet --workspace --example bricks`);
const BRICKS = `${target}/debug/examples/bricks`;

test("a script's completion has the fields of a Rust component", () => {
  const textDocument = { uri: pathToFileURL(`${root}/examples/bricks/scripts/unsaved.spell`).href };
  const text = "fn f(left: Actor) { left[Paddle]. }";
  const messages = [
    { id: 1, method: "initialize", params: { capabilities: {} } },
    { method: "textDocument/didOpen", params: { textDocument: { ...textDocument, text } } },
    { id: 2, method: "textDocument/completion", params: { textDocument, position: { line: 0, character: 33 } } },
    { id: 3, method: "shutdown" },
    { method: "exit" },
  ].map((it) => JSON.stringify({ jsonrpc: "2.0", ...it }));
  const input = messages.map((it) => `Content-Length: ${Buffer.byteLength(it)}\r\n\r\n${it}`).join("");
  const { status, stdout } = spawnSync(BRICKS, ["lsp"], { input, encoding: "utf8" });
  assert.match(stdout, /"label":"speed"/);
  assert.equal(status, 0);
});

test("the debugger shows the fields of a Rust component", async (t) => {
  const debug = await debugging(t, BRICKS);
  await debug.start({ headless: true, stopOnEntry: true });
  const [paddle] = Object.keys(await debug.variables("All actors"));
  assert.ok("speed" in (await debug.variables("All actors", paddle, "Paddle")));
});
