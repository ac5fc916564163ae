// Widgets and typed text in a browser, by keyboard, input method and touch.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { address, eventually, open, pixels, root, run, says, scratch, write } from "./common.js";

write("chat/game.toml", `id = "chat"\nsize = [160, 120]\nstart = ["chat"]\ninput.fire = "Space"`);
write("chat/breeds/all.toml", "chat.Chat = {}");
write("chat/text/en.ftl", "ready = ready");
write("chat/text/ko.ftl", "ready = 준비");
write(
  "chat/scripts/all.spell",
  `component Chat {
    line: string
    on start { wait(20); print(tr("ready")) }
    on tick {
      if pressed("fire") { print("fire") }
      ui_panel("chat") { line = ui_text_field(line, submit: |it| { print("<{it}>"); "" }) }
      if tick() % 10 == 0 { print("holds <{line}>") }
    }
  }`,
);

fs.cpSync(`${root}/examples/lantern`, `${scratch}/lantern`, { recursive: true });
write("lantern/breeds/spy.toml", "spy.Spy = {}");
write(
  "lantern/scripts/spy.spell",
  `var spy = spawn("spy")
  component Spy {
    on start { wait_until(floor != none); hero.health = 3 }
    on tick {
      if tick() % 10 != 0 { return }
      let names = ["Your name", "Play", "Skip", "Bag", "B1", "Empty", "Use"]
      let places = names.map(|name| if let at = try ui_position(name) { "{name}={at.x},{at.y}" } else { "" })
      print("spy", places.join(";"), ";hero={hero.name};health={hero.health};bread={hero.pockets.find_index(|it| it == Bread) ?? -1}")
    }
  }`,
);
run("runewheel build-web && runewheel pack chat -o chat-site --web && runewheel pack lantern -o lantern-site --web");

async function chat(t, options, line = "ready", query = "") {
  const page = await open(t, address(`chat-site/index.html${query}`), options);
  await says(page, line);
  return page;
}

test("text is typed, edited and pasted, and its keys press no action", async (t) => {
  const page = await chat(t);
  await page.keyboard.type("a bx", { delay: 40 });
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText("é字");
  await page.keyboard.press("Enter");
  await says(page, "<a bé字>");
  assert.ok(!page.lines.includes("fire"));
});

test("Hangul is composed on the screen, and only reaches the game when it is committed", async (t) => {
  const page = await chat(t);
  const browser = await page.context().newCDPSession(page);
  const compose = (text) => browser.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
  const ink = async () => pixels(await page.screenshot(), 0xffffff).length;
  for (const text of ["ㅎ", "하", "한"]) await compose(text);
  // The caret alone has 160 pixels.
  await eventually(async () => assert.ok((await ink()) > 400));
  page.lines.length = 0;
  await says(page, "holds <>");
  await browser.send("Input.insertText", { text: "한" });
  for (const text of ["ㄱ", "그", "글"]) await compose(text);
  await browser.send("Input.insertText", { text: "글" });
  await page.keyboard.press("Enter");
  await says(page, "<한글>");
});

test("the language is the browser's, unless the address gives one", async (t) => {
  await chat(t, { locale: "ko-KR" }, "준비");
  await chat(t, { locale: "ko-KR" }, "ready", "?language=en");
});

test("Lantern is played by touch alone", async (t) => {
  const phone = { hasTouch: true, isMobile: true, viewport: { width: 640, height: 760 } };
  const page = await open(t, address("lantern-site/index.html"), phone);
  const browser = await page.context().newCDPSession(page);
  const seen = (name) => page.lines.findLast((it) => it.startsWith("spy "))?.match(`[ ;]${name}=([^; ]*)`)?.[1];
  const is = (name, value) => eventually(() => assert.equal(seen(name), value, page.lines.at(-1)));
  async function place(name) {
    page.lines.length = 0;
    const [x, y] = await eventually(() => seen(name).split(",").map(Number));
    const box = await page.locator("canvas").boundingBox();
    const scale = Math.min(box.width / 320, box.height / 240);
    return { x: box.x + box.width / 2 + (x - 160) * scale, y: box.y + box.height / 2 + (y - 120) * scale };
  }
  async function drag(from, to) {
    const [start, end] = [await place(from), await place(to)];
    await browser.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [start] });
    if (from !== to) await browser.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [end] });
    await page.waitForTimeout(100);
    await browser.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
  const tap = (name) => drag(name, name);

  await tap("Your name");
  // A phone raises its keyboard for the field that has the focus.
  await eventually(async () => assert.equal(await page.evaluate(() => document.activeElement.id), "typing"));
  await page.keyboard.insertText("Ann");
  await is("hero", "Ann");
  await tap("Play");
  await tap("Skip");
  await is("health", "3");
  await tap("Bag");
  await drag("B1", "Empty");
  await is("bread", "1");
  await drag("B1", "Use");
  await is("health", "9");
});
