// Builds the extension as a `.vsix`, at the path that is given or else in the repository's `target`.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const [here, root] = [import.meta.dirname, path.resolve(import.meta.dirname, "../..")];
const packagePath = path.resolve(process.argv[2] ?? path.join(root, "target/runewheel.vsix"));
const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "runewheel-vsix-"));

const { metafile } = await build({
  entryPoints: [path.join(here, "extension.js")],
  outfile: path.join(cwd, "extension.cjs"),
  absWorkingDir: root,
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  external: ["vscode"],
});
for (const name of ["package.json", "language-configuration.json", "spell.tmLanguage.json", "README.md"]) {
  fs.copyFileSync(path.join(here, name), path.join(cwd, name));
}

// The bundle holds other people's code, whose licences go with it.
const packages = new Set(Object.keys(metafile.inputs).flatMap((it) => it.match(/^.*node_modules\/[^/]+/) ?? []));
const licences = [...packages].map((folder) => {
  const name = fs.readdirSync(path.join(root, folder)).find((it) => /^licen[cs]e/i.test(it)) ?? "LICENSE";
  return `${path.basename(folder)}:\n\n${fs.readFileSync(path.join(root, folder, name), "utf8")}`;
});
const own = ["LICENSE-MIT", "LICENSE-APACHE"].map((name) => fs.readFileSync(path.join(root, name), "utf8"));
fs.writeFileSync(path.join(cwd, "LICENSE.txt"), [...own, ...licences].join("\n\n"));

fs.mkdirSync(path.dirname(packagePath), { recursive: true });
await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true });
fs.rmSync(cwd, { recursive: true });
