#!/usr/bin/env bash
# Builds build/faceident_VERSION_ARCH.deb. Usage: package.sh [FOLDER that has the weights]
set -euo pipefail
export WEIGHTS=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."

# dpkg-buildpackage writes into the sources and beside them, so it gets a copy.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p build "$work/faceident"
tar -c --exclude='./.?*' --exclude=./build --exclude='./build-*' . | tar -x -C "$work/faceident"

(cd "$work/faceident" && DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS:-}" \
  dpkg-buildpackage --build=binary --no-sign)
mv "$work"/faceident_*.deb build/
echo "To install it: sudo apt install $PWD/build/faceident_$(dpkg-parsechangelog -S Version)_*.deb"
