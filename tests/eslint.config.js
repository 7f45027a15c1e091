// ESLint's rules for all JavaScript here: the page runs in a browser, and all else in Node.
// Paths are relative to the top of the tree, where `make lint-javascript` runs ESLint.
import js from "@eslint/js";
import globals from "globals";

const page = "profiler/viewer/**";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 100 }],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      quotes: ["error", "double", { avoidEscape: true }],
      semi: "error",
    },
  },
  { files: [page], languageOptions: { globals: globals.browser } },
  // Tests and benchmarks also hand functions to the browser that they drive.
  { ignores: [page], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
