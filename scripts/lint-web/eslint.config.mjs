import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      "eqeqeq": "error",
      "max-len": ["error", 100],
      "no-var": "error",
      "prefer-const": "error",
      // Names are users' text, and must never be parsed as markup.
      "no-restricted-syntax": ["error",
        "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|srcdoc)$/]"],
    },
  },
];
