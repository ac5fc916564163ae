// Builds the manual into the folder that is given, or into target/site, and packs each game beside its page. It needs
// `mdbook` and `runewheel` on the PATH.

import { execFileSync } from "node:child_process";
import path from "node:path";

import { playable, root } from "./games.js";

const site = path.resolve(process.argv[2] ?? path.join(root, "target/site"));

/** @param {string} program @param {string[]} words */
const run = (program, ...words) => execFileSync(program, words, { cwd: root, stdio: "inherit" });

run("mdbook", "build", "--dest-dir", site);
run("runewheel", "build-web");
for (const folder of playable) run("runewheel", "pack", folder, "--web", "--draft", "-o", path.join(site, folder));
