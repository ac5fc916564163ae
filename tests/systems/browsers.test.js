// A zip for itch.io in Firefox, which geckodriver works, and in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";

import { address, eventually, open, pixels, run, verdict } from "../node/common.js";
import { lastLine, maker, start } from "./archive.js";

run("runewheel pack fleet -o fleet.zip --web && unzip fleet.zip -d fleet-site && cp fleet.replay fleet-site", maker);
run("runewheel pack probe -o site --web", maker);
const REPLAY = address("fleet-site/index.html?headless&replay=fleet.replay");

/** Firefox would otherwise call its makers. */
const OFFLINE = {
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.provider.mozilla.updateURL": "",
  "datareporting.policy.dataSubmissionEnabled": false,
  "extensions.getAddons.cache.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.forceResolve": "127.0.0.1",
};

/** Starts Firefox, and gives a function that sends it a WebDriver command. */
async function firefox(t) {
  let session = "";
  t.after(() => send("", undefined, "DELETE").catch(() => {}));
  const [, driver] = await start(t, "geckodriver --port 0").says(/Listening on (\S+)/);
  async function send(path, body, method = body ? "POST" : "GET") {
    const request = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(`http://${driver}/session${session}${path}`, request);
    const { value } = await response.json();
    assert.ok(response.ok, value?.message);
    return value;
  }
  const options = { args: ["-headless"], prefs: OFFLINE };
  session = `/${(await send("", { capabilities: { alwaysMatch: { "moz:firefoxOptions": options } } })).sessionId}`;
  return send;
}

test("a replay ends in the desktop's hash in Chromium", async (t) => {
  assert.equal(await verdict(await open(t, REPLAY)), lastLine);
});

test("in Firefox a replay ends in the desktop's hash, and a game is seen, takes keys and keeps its values", async (t) => {
  const send = await firefox(t);
  const text = (selector) =>
    send("/execute/sync", { script: "return document.querySelector(arguments[0]).innerText", args: [selector] });
  const shows = (color) =>
    eventually(async () =>
      assert.ok(pixels(Buffer.from(await send("/screenshot"), "base64"), color).length > 1000, await text("body")),
    );
  const press = (value) =>
    send("/actions", {
      actions: [{ type: "key", id: "keys", actions: ["keyDown", "keyUp"].map((type) => ({ type, value })) }],
    });

  await send("/url", { url: REPLAY });
  await eventually(async () => assert.equal(await text("pre"), lastLine));

  await send("/url", { url: address("site/index.html") });
  await shows(0x0000ff);
  await press(" ");
  await shows(0xff0000);
  await press("q");
  await eventually(async () => assert.match(await text("main"), /Probe\s+1\.2\.3\s+Play again/));
  await send("/refresh", {});
  await shows(0xff0000);
});
