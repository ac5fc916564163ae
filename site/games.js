// The games and examples that have a page of the site.

import fs from "node:fs";
import path from "node:path";

export const root = path.resolve(import.meta.dirname, "..");

/** @param {string} file */
export const exists = (file) => fs.existsSync(path.join(root, file));

/** Each one's folder, from the repository's root. */
export const folders = ["games", "examples"].flatMap((parent) =>
  fs
    .readdirSync(path.join(root, parent), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => `${parent}/${entry.name}`),
);

/** @param {string} manifest */
const hasId = (manifest) => exists(manifest) && /^id = /m.test(fs.readFileSync(path.join(root, manifest), "utf8"));

/** The folders that `pack` takes as they are: whole games with an `id` and no Rust. */
export const playable = folders.filter(
  (folder) => hasId(`${folder}/game.toml`) && !exists(`${folder}/main.rs`) && !exists(`${folder}/Cargo.toml`),
);
