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

/** The folders that are whole games with no Rust, which `pack` takes as they are. */
export const playable = folders.filter(
  (folder) => exists(`${folder}/game.toml`) && !exists(`${folder}/main.rs`) && !exists(`${folder}/Cargo.toml`),
);
