// Times the script benchmarks in Chromium, and prints a table in Markdown.
// It is not among the tests that always run: `cargo build && node tests/node/speed.js`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { address, open, read, root, run, verdict, write } from "./common.js";

const WORKLOADS = ["fib", "path", "orbits", "trees", "sparks", "words", "tally", "brawl", "caves", "route"];
const RUNS = 3;
/** A workload runs once in each tick. Its time is the difference between two pages that play so many. */
const [FEW, MANY] = [3, 13];

run("runewheel build-web");

function pack(name) {
  const limits = "fuel = 1000000000\ntick_fuel = 1000000000\nallocation = 1000000000\ntick_allocation = 1000000000";
  write(`${name}/game.toml`, `id = "${name}"\nstart = ["timer"]\n[limits]\n${limits}`);
  write(`${name}/breeds/timer.toml`, "timer.Timer = {}");
  write(`${name}/scripts/workload.spell`, read(`${root}/benchmarks/programs/${name}.spell`));
  write(`${name}/scripts/timer.spell`, "component Timer { on tick { print(main()) } }");
  run(`runewheel pack ${name} -o ${name}-site --web --draft`);
}

/** Has the page note when a line last reached its console. */
function stampLines() {
  const log = console.log;
  console.log = (...parts) => ((window.stamp = performance.now()), log(...parts));
}

/** The least milliseconds that a page takes to play some ticks, which must end as they do on the desktop. */
async function play(t, name, ticks) {
  const desktop = run(`runewheel run ${name} --headless --ticks ${ticks} | paste -s`).split("\t");
  let least = Infinity;
  for (let round = 0; round < RUNS; round++) {
    const url = address(`${name}-site/index.html?headless&ticks=${ticks}`);
    const page = await open(t, url, { prepare: (it) => it.addInitScript(stampLines) });
    assert.equal(await verdict(page), desktop[ticks]);
    assert.deepEqual(page.lines.slice(0, ticks), desktop.slice(0, ticks));
    least = Math.min(least, await page.evaluate(() => window.stamp));
    await page.close();
  }
  return least;
}

test("the workloads give the desktop's results", async (t) => {
  const rows = [];
  for (const name of WORKLOADS) {
    pack(name);
    rows.push([name, ((await play(t, name, MANY)) - (await play(t, name, FEW))) / (MANY - FEW)]);
  }
  const mean = Math.exp(rows.reduce((sum, [, time]) => sum + Math.log(time), 0) / rows.length);
  console.log("| In Chromium | Milliseconds |\n|---|--:|");
  for (const [name, time] of [...rows, ["geometric mean", mean]]) console.log(`| ${name} | ${time.toFixed(1)} |`);
});
