#!/usr/bin/env bash
# The long checks. Needs a finished build in build/, and makes the sanitised ones beside it.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

checks=(limits no-avx chaos threads soak fuzz-{weights,models,gallery,zones} newer-gstreamer rtsp
  calibrate serve-{requests,soak,site} home-assistant distros)

: "${FACEIDENT_SOAK_FRAMES:=1000000}" "${FACEIDENT_CHAOS_STEPS:=1000}"
: "${FACEIDENT_THREAD_ROUNDS:=20}" "${FACEIDENT_FUZZ_SECONDS:=600}" "${FACEIDENT_RTSP_SECONDS:=300}"
: "${FACEIDENT_SEED:=$RANDOM}" "${FACEIDENT_DISTROS:=bookworm trixie}"
: "${FACEIDENT_SERVE_SECONDS:=3600}"

models=$PWD/build/tests/models

usage() {
  cat <<EOF
Usage: ./run stress [NAME...]

  limits           each limit is refused within a second, in 1 GB
  no-avx           the same names come out on a CPU without AVX, under qemu
  calibrate        a second network goes from faceident calibrate to named people
  chaos            FACEIDENT_CHAOS_STEPS ($FACEIDENT_CHAOS_STEPS) random changes to a playing pipeline, under ASan,
                   UBSan and GStreamer's leaks tracer
  threads          FACEIDENT_THREAD_ROUNDS ($FACEIDENT_THREAD_ROUNDS) rounds of the core's threads, under TSan
  soak             memory and handles stay flat over FACEIDENT_SOAK_FRAMES ($FACEIDENT_SOAK_FRAMES) frames
  fuzz-weights     libFuzzer on each kind of parser, for FACEIDENT_FUZZ_SECONDS ($FACEIDENT_FUZZ_SECONDS);
  fuzz-models      what it finds is left in build-fuzz/findings/, and is tried again on the
  fuzz-gallery     next run
  fuzz-zones
  newer-gstreamer  the elements' suites on GStreamer 1.28, where there is micromamba
  rtsp             delay does not build up over FACEIDENT_RTSP_SECONDS ($FACEIDENT_RTSP_SECONDS) of RTSP
  serve-requests   malformed HTTP requests for FACEIDENT_FUZZ_SECONDS, under ASan and UBSan
  serve-soak       sixteen cameras for FACEIDENT_SERVE_SECONDS ($FACEIDENT_SERVE_SECONDS), dying at random, as does the broker
  serve-site       four services in network namespaces share a PostgreSQL server; it needs root
  home-assistant   a real Home Assistant follows a visit, where there is micromamba
  distros          ./run demo and ./run test in a fresh chroot of each of FACEIDENT_DISTROS
                   ($FACEIDENT_DISTROS); it needs root, and about 4 GB in /var/tmp

With no name, all are run. FACEIDENT_SEED repeats an earlier run's random choices.
EOF
}

# Makes the build folder $1, with the options that follow, unless it is there.
set_up() {
  [[ -f $1/build.ninja ]] || meson setup "$1" -Dmodels="$models" "${@:2}" >/dev/null
}

# Runs the test $2 of the build folder $1 for as long as it takes.
run_test() {
  meson compile -C "$1" tests/models/test-networks >/dev/null &&
    meson test -C "$1" --verbose --timeout-multiplier 0 "$2"
}

run_script() {
  PYTHONPATH=$PWD/tests/support meson devenv -C build /usr/bin/python3 -B "$PWD/tests/stress/$1" \
    "${@:2}"
}

set_up_sanitised() {
  set_up build-sanitize -Db_sanitize=address,undefined -Doptimization=1 -Dwerror=true
}

serve_requests() {
  set_up_sanitised && meson compile -C build-sanitize >/dev/null &&
    G_SLICE=always-malloc UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
      ASAN_OPTIONS=fast_unwind_on_malloc=0:malloc_context_size=12 \
      LSAN_OPTIONS=print_suppressions=0:suppressions=$PWD/tests/stress/serve_leaks.supp \
      PATH=$PWD/build-sanitize/gst/tool:$PATH PYTHONPATH=$PWD/tests/support \
      /usr/bin/python3 -B tests/stress/serve_requests.py
}

fuzz() {
  local corpus=build-fuzz/corpus/$1 findings=build-fuzz/findings/$1

  CC=clang set_up build-fuzz -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=2 \
    -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all' &&
    ninja -C build-fuzz tests/stress/fuzz >/dev/null &&
    mkdir -p "$corpus" "$findings" &&
    FACEIDENT_FUZZ=$1 FACEIDENT_CORPUS=$corpus FACEIDENT_SOURCE_DIR=$PWD \
      G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1 build-fuzz/tests/stress/fuzz \
      -max_total_time="$FACEIDENT_FUZZ_SECONDS" -seed="$FACEIDENT_SEED" -verbosity=0 \
      -timeout=120 -report_slow_units=120 -entropic_scale_per_exec_time=1 -print_funcs=0 \
      -print_final_stats=1 -artifact_prefix="$findings/" "$corpus" "$findings"
}

distros() {
  local release failed=()

  for release in $FACEIDENT_DISTROS; do
    echo "-- $release"
    scripts/distros.sh "$release" || failed+=("$release")
  done
  ((${#failed[@]} == 0)) || { echo "Failed on ${failed[*]}."; return 1; }
}

check() {
  case $1 in
    limits) run_script limits.py ;;
    no-avx) run_script no_avx.py ;;
    calibrate) run_script calibrate.py ;;
    soak) run_test build stress-soak ;;
    chaos) set_up_sanitised && run_test build-sanitize stress-chaos ;;
    threads)
      set_up build-threads -Db_sanitize=thread -Doptimization=2 &&
        TSAN_OPTIONS=halt_on_error=1 run_test build-threads stress-threads
      ;;
    fuzz-*) fuzz "${1#fuzz-}" ;;
    newer-gstreamer) tests/elements/newer-gstreamer.sh ;;
    rtsp) meson devenv -C build "$PWD/tests/elements/rtsp_delay.py" "$FACEIDENT_RTSP_SECONDS" ;;
    serve-requests) serve_requests ;;
    serve-soak) run_script serve_soak.py ;;
    serve-site) run_script serve_site.py ;;
    home-assistant) run_script serve_home_assistant.py "$PWD/build/home-assistant" ;;
    distros) distros ;;
  esac
}

for name; do
  if [[ " ${checks[*]} " != *" $name "* ]]; then
    usage >&2
    exit 2
  fi
done
(($# == 0)) || checks=("$@")

export FACEIDENT_SOAK_FRAMES FACEIDENT_CHAOS_STEPS FACEIDENT_THREAD_ROUNDS FACEIDENT_SEED
export FACEIDENT_FUZZ_SECONDS FACEIDENT_SERVE_SECONDS
export FACEIDENT_MODEL_DIR=$models
meson compile -C build test-downloads >/dev/null || exit
status=0
summary=()
for name in "${checks[@]}"; do
  echo "== $name"
  start=$SECONDS
  check "$name"
  case $? in
    0) outcome=ok ;;
    77) outcome=skipped ;;
    *) outcome=FAILED status=1 ;;
  esac
  summary+=("$(printf '%-16s %-7s %5d s' "$name" "$outcome" $((SECONDS - start)))")
done
printf '%s\n' "" "${summary[@]}" "FACEIDENT_SEED=$FACEIDENT_SEED"
exit "$status"
