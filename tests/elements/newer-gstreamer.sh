#!/usr/bin/env bash
# Builds the plugin against conda-forge's GStreamer 1.28, which has GstAnalytics, and runs the
# elements' suites on it. Needs a finished build in build/, for the weights.
# Usage: newer-gstreamer.sh [FOLDER for that GStreamer and the build, by default build/newer]
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! command -v micromamba >/dev/null; then
  echo "SKIP newer-gstreamer: there is no micromamba"
  exit 77
fi

folder=$(realpath -m "${1:-build/newer}")
prefix=$folder/gstreamer

# Whatever shares GLib with GStreamer has to come from the same place.
[[ -f $prefix/lib/pkgconfig/gstreamer-analytics-1.0.pc ]] ||
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge \
    'gstreamer=1.28' 'gst-plugins-base=1.28' 'gst-plugins-good=1.28' 'gst-plugins-bad=1.28' \
    json-glib gdk-pixbuf pango zlib expat

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
export LDFLAGS="-Wl,-rpath,$prefix/lib -Wl,--disable-new-dtags"
[[ -f $folder/build/build.ninja ]] ||
  meson setup "$folder/build" -Danalytics=enabled -Dintrospection=disabled \
    -Dmodels="$PWD/build/tests/models" -Doptimization=2

suites=(elements-{analytics,frames,hardware,logging,painting,settings,visits})
meson compile -C "$folder/build" tests/models/test-networks
meson test -C "$folder/build" --print-errorlogs "${suites[@]}"
