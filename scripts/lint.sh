#!/usr/bin/env bash
# Lints the files named, or every file that git knows. Needs a finished build in build/.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

files=("$@")
(($#)) || mapfile -t files < <(git ls-files --cached --others --exclude-standard)
status=0

# Runs a command on those of the files that match the pattern $1.
lint() {
  printf '%s\n' "${files[@]}" | { grep -P "$1" || true; } | xargs -r -d '\n' "${@:2}" || status=1
}

lint '\.[ch]$' clang-format --dry-run --Werror
lint '\.sh$|^run$|^\.ci/run$' shellcheck
lint '\.py$' flake8
lint '^(?!tests/).*\.py$' -n 1 mypy --strict --ignore-missing-imports --no-error-summary
lint '\.m?js$' scripts/lint-web/lint.sh
lint '\.c$' -P "$(nproc)" -n 1 clang-tidy -p build --quiet \
  2> >(grep -v ' warnings\? generated\.$' >&2)
exit "$status"
