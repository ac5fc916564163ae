// The files for editors, through the libraries that VS Code and its extensions use.

import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

import Ajv from "ajv";
import { parse } from "smol-toml";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

import { attempt, read, root, write } from "./common.js";

const json = (name) => JSON.parse(read(`${root}/editors/${name}`, "utf8"));
const { contributes } = json("vscode/package.json");

await oniguruma.loadWASM(read(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => json(`vscode/${contributes.grammars[0].path}`),
}).loadGrammar(contributes.grammars[0].scopeName);

/** A line with the first word of its scope after each piece that has one. */
function marked(line) {
  const mark = ({ startIndex, endIndex, scopes }) => {
    const kind = scopes.at(-1).split(".")[0];
    return line.slice(startIndex, endIndex) + (["source", "meta"].includes(kind) ? "" : `‹${kind}›`);
  };
  return grammar.tokenizeLine(line, textmate.INITIAL).tokens.map(mark).join("");
}

const filesIn = (folder, end) =>
  fs
    .readdirSync(`${root}/${folder}`, { recursive: true })
    .filter((name) => name.endsWith(end))
    .map((name) => read(`${root}/${folder}/${name}`, "utf8"));
const shipped = (end) => ["games", "examples"].flatMap((folder) => filesIn(folder, end));

test("the grammar tells the parts of a line apart", () => {
  for (const expected of [
    "on‹storage› hit‹entity›(damage: int‹support›) { // ouch‹comment›",
    "for‹keyword› i in‹keyword› 0‹constant›..‹keyword›ROWS‹variable› { wait‹keyword›(1.5e3‹constant›) }",
    "let‹storage› test =‹keyword› on and‹keyword› event",
    '"‹string›a ‹string›{{‹constant›{‹punctuation›f‹entity›("‹string›}‹string›"‹string›):05}‹punctuation›"‹string› x',
  ]) {
    assert.equal(marked(expected.replace(/‹\w+›/g, "")), expected);
  }
});

test("the grammar knows every keyword of the manual", () => {
  const listed = read(`${root}/docs/spell.md`, "utf8")
    .match(/The keywords are ([^]*?)\.\n/)[1]
    .match(/(?<=`)\w+/g);
  assert.ok(listed.length > 20);
  for (const word of listed) assert.match(marked(word), /‹(keyword|storage|constant)›/);
});

test("no string or comment runs on past the end of any script here", () => {
  const scripts = shipped(".spell");
  assert.ok(scripts.length > 30);
  for (const script of scripts) {
    const end = script
      .split("\n")
      .reduce((state, line) => grammar.tokenizeLine(line, state).ruleStack, textmate.INITIAL);
    assert.equal(end.depth, 1, script);
  }
});

test("the problem matcher finds the place of an error", () => {
  write("slip/game.toml", "\ntitel = 'Slip'");
  const lines = attempt("runewheel check slip").stderr.split("\n");
  const found = contributes.problemMatchers[0].pattern.flatMap(({ regexp }, at) => lines[at].match(regexp).slice(1));
  assert.deepEqual(found, ["error", "game.toml has no key `titel`", "slip/game.toml", "2", "1"]);
});

test("the schema and the engine accept the same manifests", () => {
  const isValid = new Ajv().compile(json("game.schema.json"));
  for (const manifest of shipped("game.toml")) assert.ok(isValid(parse(manifest)), JSON.stringify(isValid.errors));
  const good = [
    "",
    "size = [4096, 1]",
    "background = '#f80'",
    "input.a = 'Ctrl + Any'",
    "limits.fuel = 1",
    "view = 'side'",
  ];
  const bad = [
    "titel = ''",
    "size = [4097, 1]",
    "size = [1]",
    "background = 'red'",
    "input.a = ['space']",
    "input.a = 'A+B'",
  ];
  for (const manifest of [...good, ...bad, "limits.fuel = 0", "limits.oil = 1", "edition = 2", "tick_rate = 1001"]) {
    write("one/game.toml", manifest);
    const verdicts = [isValid(parse(manifest)), attempt("runewheel check one").status === 0];
    assert.deepEqual(verdicts, [good.includes(manifest), good.includes(manifest)], manifest);
  }
});

test("the extension builds as a .vsix that has every file which it names", () => {
  const { status, stdout, stderr } = attempt(`node ${root}/editors/vscode/build.js a.vsix && unzip -o -q a.vsix`);
  assert.equal(status, 0, stdout + stderr);
  const { main, contributes } = JSON.parse(read("extension/package.json", "utf8"));
  assert.match(read(`extension/${main}`, "utf8"), /registerDebugAdapterDescriptorFactory/);
  for (const path of [contributes.grammars[0].path, contributes.languages[0].configuration]) {
    assert.ok(JSON.parse(read(`extension/${path}`, "utf8")));
  }
  assert.match(read("extension/LICENSE.txt", "utf8"), /vscode-languageclient:/);
});
