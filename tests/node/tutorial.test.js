// Follows the tutorial: makes each edit, runs each command, and compares what it says with what the page shows.

import assert from "node:assert/strict";
import { test } from "node:test";

import { address, attempt, eventually, open, pixels, read, root, run, write } from "./common.js";
import { debugging } from "./debugging.js";

/** Does what the comment at the top of a block says. */
function edit(block) {
  const [, file, how, mark, text] = block.match(
    /^(?:#|\/\/) (\S+?)(?:: (at the end|after|in place of)(?: `(.*)`)?)?\n([^]*)$/,
  );
  const old = how ? read(file, "utf8") : "";
  if (!mark) return write(file, old + text);
  assert.equal(old.split(mark).length, 2, `${file} should have \`${mark}\` once`);
  write(file, old.split(mark).join((how === "after" ? `${mark}\n` : "") + text.trimEnd()));
}

/** Takes the tutorial's three steps in the debugger. */
async function findBugBackwards(t, launch) {
  const debug = await debugging(t);
  assert.match((await debug.start(launch)).code, /^assert\(score == 7\)/);
  await debug.watch("Globals", "score");
  const { code, name, description } = await debug.go("reverseContinue");
  assert.deepEqual([code, name, description], ["score = 0", "Combo.on bitten", "score goes from 7 to 0"]);
}

/** A command as it can run with nobody here to close a window. */
const unattended = (line) =>
  / run |^\.\//.test(line) && !line.includes("--headless") ? `${line} --headless --ticks 2000` : line;

test("the tutorial leads from `new` to a game that plays in a browser", async (t) => {
  const blocks = [...read(`${root}/docs/tutorial.md`, "utf8").matchAll(/^```(\w+)\n([^]*?)^```/gm)];
  for (const [at, [, language, text]] of blocks.entries()) {
    const [, next, shown] = blocks[at + 1] ?? [];
    if (language === "sh" && next === "text") {
      assert.equal(attempt(`exec 2>&1\n${text}`).stdout, shown);
    } else if (language === "sh") {
      text
        .trimEnd()
        .split("\n")
        .map(unattended)
        .forEach((line) => run(line));
    } else if (language === "json") {
      await findBugBackwards(t, JSON.parse(text));
    } else if (language !== "text") {
      edit(text);
    }
  }

  const [FROG, PIKE] = [0x62c95a, 0x8fb4cc];
  const page = await open(t, address("site/index.html"));
  await eventually(async () => {
    await page.keyboard.press("Enter");
    assert.notEqual(pixels(await page.screenshot(), PIKE).length, 0);
  });
  await page.keyboard.down("ArrowRight");
  await eventually(async () => assert.ok(pixels(await page.screenshot(), FROG)[0].x > 580));
  assert.equal(await page.title(), "Pond");
});
