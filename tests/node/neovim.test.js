// The language server in Neovim, set up as the manual says.

import assert from "node:assert/strict";
import { test } from "node:test";

import { read, root, run, scratch, write } from "./common.js";

test("Neovim shows an error, fixes it, formats, completes, renames and follows a name into a breed", () => {
  run("runewheel new pond && runewheel pack pond -o packed");
  write("init.lua", read(`${root}/docs/editors.md`, "utf8").match(/^```lua\n([^]*?)^```/m)[1]);
  const seen = JSON.parse(
    run(`nvim --headless -n -i NONE -u init.lua -l ${root}/tests/node/neovim.lua`, { XDG_STATE_HOME: scratch }),
  );

  assert.deepEqual(seen.error, ["there is no breed `flyy`\ndid you mean `fly`?", '"flyy"']);
  assert.equal(seen.fixed, '                /* 😀 */ left -= 1; spawn("fly", anywhere())');
  assert.ok(
    seen.completions.includes("in_group") && seen.completions.includes("pos") && !seen.completions.includes("spawn"),
  );
  assert.equal(seen.hover, "```spell\ntick_rate() -> int\n```\n\nThe number of ticks in a second.");
  assert.deepEqual(seen.types.slice(0, 2), [": int", ": Actor"]);
  assert.equal(seen.definition, "[frog]");
  assert.match(seen.origin, /Swimmer.speed = 2.0\n.*default +1.0\n +breeds.things.toml:12 +frog +2.0/);

  // Only the field that scripts change is in saves.
  assert.match(read("pond/scripts/round.spell", "utf8"), / duration: int = 30\n +remaining was left: int/);
  assert.match(read("pond/breeds/things.toml", "utf8"), /Round = \{ duration = 30 \}/);
  run("runewheel check pond");
});
