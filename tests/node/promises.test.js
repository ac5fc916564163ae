// What a release promises is listed in files, so that a change to it shows in a diff. A line may be added, but one that
// has been released must stay true. `docs/natives.md` and `editors/game.schema.json` do the same for natives and keys.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { attempt, open, read, root, run, target } from "./common.js";

function compare(name, lines) {
  const [path, text] = [`${root}/tests/promises/${name}`, `${lines.join("\n")}\n`];
  if (process.env.UPDATE) fs.writeFileSync(path, text);
  assert.equal(text, read(path, "utf8"), `${name} has changed. If that breaks nobody, run \`UPDATE=1 npm test\``);
}

/** The declarations on a page of rustdoc's, apart from those that follow from others. It runs in that page. */
function declarations() {
  const derived = "#blanket-implementations-list, #trait-implementations-list .impl-items, [id^=deref-methods]";
  document
    .querySelectorAll(`${derived}, #implementors-list .impl-items, .item-decl summary`)
    .forEach((it) => it.remove());
  const text = (it) =>
    it.textContent
      .replace(/\s+/g, " ")
      .replace(/\( /g, "(")
      .replace(/, \)/g, ")")
      .replace(/(\S)where/, "$1 where");
  const isPromised = (line) =>
    !/ (!|Freeze|\w*Unpin|\w*UnwindSafe|StructuralPartialEq)/.test(line.replace(/^impl(<.*?>)?/, ""));
  const all = document.querySelectorAll(".item-decl, .impl > .code-header, .impl-items .code-header");
  return [...all].map(text).filter(isPromised);
}

test("the Rust API is as listed", async (t) => {
  run(`cd ${root} && cargo doc --locked --no-deps --package runewheel`, {
    PATH: process.env.PATH,
    RUSTDOCFLAGS: "-D warnings",
  });
  const folder = `${target}/doc/runewheel`;
  const page = await open(t, `file://${folder}/all.html`, { javaScriptEnabled: false });
  const items = await page.locator(".all-items a").evaluateAll((links) => links.map((it) => [it.textContent, it.href]));
  const lines = [];
  for (const [name, href] of items) {
    await page.goto(href);
    // The vectors are glam's, which makes its own promises.
    const own = /^Vec[23]$/.test(name) ? [`glam's D${name}`] : await page.evaluate(declarations);
    lines.push(...own.map((line) => `${name}: ${line}`));
  }
  assert.ok(lines.length > 300);
  compare("api.txt", [...new Set(lines)].sort());
});

test("the commands and their flags are as listed", () => {
  const usages = (help) =>
    [...help.matchAll(/^ {2,6}((?:-\w, )?--[\w-]+(?: <\w+>)?|[<[]\w+[>\]])/gm)].map((it) => it[1]);
  const lines = ["runewheel", "blocks"].flatMap((program) => {
    const commands = attempt(`${program} -h`)
      .stdout.split("Commands:")[1]
      .split("\n\n")[0]
      .match(/(?<=^ {2})[\w-]+/gm);
    const all = [program, ...commands.filter((it) => it !== "help").map((it) => `${program} ${it}`)];
    return all.flatMap((command) => usages(attempt(`${command} -h`).stdout).map((usage) => `${command} ${usage}`));
  });
  compare("flags.txt", lines);
});
