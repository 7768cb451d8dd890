#!/usr/bin/env bash
# Runs ESLint on the files named, and checks the page's types. Run it from the project's root.
set -uo pipefail

tools=$(dirname "$0")
if [[ $tools/package-lock.json -nt $tools/node_modules/.package-lock.json ]]; then
  npm ci --prefix "$tools" --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null || exit
fi

status=0
"$tools/node_modules/.bin/eslint" --config "$tools/eslint.config.mjs" --max-warnings 0 "$@" ||
  status=1
"$tools/node_modules/.bin/tsc" --project "$tools" || status=1
exit "$status"
