import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { files: ["crates/platform/page/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["crates/platform/page/cover.js"], languageOptions: { sourceType: "script" } },
  { files: ["editors/vscode/*.js", "site/*.js"], languageOptions: { globals: globals.node } },
  // Tests also hold functions that they send to a page.
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
