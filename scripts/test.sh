#!/usr/bin/env bash
# Runs the tests of the build folder $1, says which were skipped, and counts the cases.
set -uo pipefail

meson compile -C "$1" test-downloads || exit
meson test -C "$1" --print-errorlogs "${@:2}"
status=$?
"$(dirname "$0")/tally.py" "$1/meson-logs/testlog.json"
exit "$status"
