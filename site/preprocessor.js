// An mdBook preprocessor. The manual's links lead all over the repository, so this adds the pages that lie outside
// docs/, makes one for each game, and turns each link into one that works in the site.

import fs from "node:fs";
import { posix } from "node:path";
import { json } from "node:stream/consumers";

import { exists, folders, playable, root } from "./games.js";

/**
 * @typedef {{ name: string, content: string, path: string, sub_items: [], parent_names: [] }} Chapter
 * @typedef {{ Chapter?: Chapter, PartTitle?: string }} Item
 */

/** The files that a game maker starts from, and that the manual therefore shows. */
const BUILT_IN = ["crates/content/src/theme.toml", "crates/content/src/translations/en.ftl"];
const PROJECT = ["ARCHITECTURE.md", "CONTRIBUTING.md", "CHANGELOG.md"];
/** The language that each kind of source is highlighted as. Spell is nearest to Rust. */
const LANGUAGES = new Map([
  [".toml", "toml"],
  [".spell", "rust"],
  [".rs", "rust"],
]);

/** @param {string} file */
const read = (file) => fs.readFileSync(`${root}/${file}`, "utf8");

/**
 * The page that shows a file or a folder of the repository, if one does.
 * @param {string} file
 */
function pageOf(file) {
  const folder = folders.find((it) => `${file}/`.startsWith(`${it}/`));
  if (folder) return `${folder}.md`;
  if (BUILT_IN.includes(file)) return `${posix.basename(file)}.md`;
  if (file === "README.md") return "index.md";
  // The contents are the site's sidebar.
  if (file === "docs/SUMMARY.md") return undefined;
  return PROJECT.includes(file) || /^docs\/[^/]+\.(md|png)$/.test(file) ? posix.basename(file) : undefined;
}

/**
 * The text of a file of the repository, for its page. A link to what has no page becomes that file's path.
 * @param {string} text @param {string} file
 */
function relinked(text, file) {
  const here = posix.dirname(pageOf(file) ?? ".");
  // Code is matched too, so that nothing in it is taken for a link.
  const codeOrLink = /^```[^]*?^```|`[^`\n]*`|(!?)\[((?:`[^`]*`|[^[\]`])*)\]\(([^):#]+)(#[^)]*)?\)/gm;
  return text.replace(codeOrLink, (all, bang, label, link, anchor = "") => {
    if (!link) return all.replace(/^```spell/, "```rust");
    const target = posix.join(posix.dirname(file), link);
    if (bang && !target.startsWith("docs/")) {
      return `![${label}](data:image/png;base64,${fs.readFileSync(`${root}/${target}`, "base64")})`;
    }
    const page = pageOf(target);
    return page ? `${bang}[${label}](${posix.relative(here, page)}${anchor})` : `${label} (\`${target}\`)`;
  });
}

/** @param {string} file @param {string} content @returns {Item} */
function chapter(file, content) {
  const name = content.match(/^# (.*)/)?.[1] ?? file;
  return { Chapter: { name, content, path: pageOf(file) ?? file, sub_items: [], parent_names: [] } };
}

/**
 * A game's page: its README, the game itself under the title, and its source.
 * @param {string} folder
 */
function gamePage(folder) {
  const [name, readme] = [posix.basename(folder), `${folder}/README.md`];
  const text = exists(readme) ? relinked(read(readme), readme) : `# ${name[0].toUpperCase()}${name.slice(1)}\n`;
  const frame = `<iframe src="${name}/index.html" title="The game" allow="fullscreen; gamepad" style="width: 100%; aspect-ratio: 4 / 3; border: 0"></iframe>`;
  const files = fs.readdirSync(`${root}/${folder}`, { recursive: true, encoding: "utf8" }).sort();
  const sources = files
    .filter((file) => LANGUAGES.has(posix.extname(file)) && !/(^|\/)sprites\//.test(file))
    .map((file) => {
      const code = `\`\`\`\`${LANGUAGES.get(posix.extname(file))}\n${read(`${folder}/${file}`)}\`\`\`\``;
      return `<details><summary>${file}</summary>\n\n${code}\n\n</details>\n`;
    });
  const page = playable.includes(folder) ? text.replace("\n", `\n\n${frame}\n`) : text;
  return chapter(folder, [page, "## Source\n", ...sources].join("\n"));
}

/** @param {string} file */
const copyOf = (file) => chapter(file, relinked(read(file), file));

if (process.argv[2] !== "supports") {
  const [, book] = /** @type {[unknown, { items: Item[] }]} */ (await json(process.stdin));
  for (const { Chapter: page } of book.items) {
    if (page) page.content = relinked(page.content, `docs/${page.path}`);
  }
  book.items.unshift(copyOf("README.md"));
  for (const file of BUILT_IN) {
    book.items.push(chapter(file, `# The built-in ${posix.basename(file)}\n\n\`\`\`toml\n${read(file)}\`\`\``));
  }
  book.items.push({ PartTitle: "Games and examples" }, ...folders.map(gamePage));
  book.items.push({ PartTitle: "The project" }, ...PROJECT.map(copyOf));
  process.stdout.write(JSON.stringify(book));
}
