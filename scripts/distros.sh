#!/usr/bin/env bash
# Runs `./run demo` and `./run test` on a copy of the sources in a fresh chroot of a Debian release,
# as on a new machine. Needs root. Usage: distros.sh RELEASE, such as trixie
set -euo pipefail
cd "$(dirname "$0")/.."

release=${1:?give a Debian release}
data=$(realpath -m "${FACEIDENT_DATA:-../shared/data}")
((EUID == 0)) || exec sudo env FACEIDENT_DATA="$data" "$PWD/scripts/distros.sh" "$release"

# Runs in a mount namespace of its own, so that nothing is mounted in the tree when it is deleted,
# and as the first process of its own tree, so that nothing outlives it.
check() {
  debootstrap --variant=minbase "$release" "$root" >/dev/null

  # The chroot reaches the network as this machine does.
  cp /etc/hosts "$root/etc/"
  [[ ! -d /usr/local/share/ca-certificates ]] ||
    cp -rL /usr/local/share/ca-certificates "$root/usr/local/share/"
  # Packages must start no services.
  printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
  chmod +x "$root/usr/sbin/policy-rc.d"

  mkdir -p "$root/src/faceident" "$root/src/shared/data"
  tar -c --exclude=./.git --exclude=./build --exclude='./build-*' . |
    tar -x --no-same-owner -C "$root/src/faceident"
  mount -t proc proc "$root/proc"
  mount -t sysfs -o ro sysfs "$root/sys"
  mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
  mount -t tmpfs tmpfs "$root/dev/shm"
  [[ ! -d $data ]] || mount --bind -o ro "$data" "$root/src/shared/data"

  env -u FACEIDENT_DATA -u FACEIDENT_MODEL_DIR -u TMPDIR HOME=/root LC_ALL=C.UTF-8 \
    PATH=/usr/sbin:/usr/bin:/sbin:/bin chroot "$root" bash -euo pipefail -c '
    cd /src/faceident
    ./run demo
    grep -q "The presenter" build/demo/visits.jsonl || { echo "The demo named nobody."; exit 1; }
    if pkg-config --atleast-version=1.24 gstreamer-1.0; then
      grep -q "define HAVE_GST_ANALYTICS" build/config.h || { echo "No GstAnalytics."; exit 1; }
    fi
    ./run test'
}

root=$(mktemp -d /var/tmp/faceident-"$release"-XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
export release data root
unshare --mount --propagation private --pid --kill-child bash -euo pipefail -c "$(declare -f check); check"
