#!/bin/bash
# Repeats the experiments of the two papers behind the matchers union and dsf. It prints a table for
# each, and leaves an HTML report of each in OUT. docs/papers.md discusses the results.
#
#   meson devenv -C build -w . examples/papers.sh DATA OUT
#
# DATA holds these, each with a folder for each person; one that is missing is skipped:
#   orl/                 the ORL faces: ten crops of each person
#   london/              the Face Research Lab London Set: neutral.jpg and smiling.jpg
#   lfw/fit/, lfw/test/  Labeled Faces in the Wild, cut into two sets of different people
set -euo pipefail
shopt -s nullglob

if (($# != 2)); then
  echo "usage: $0 DATA OUT" >&2
  exit 2
fi
data=$(realpath "$1")
out=$2
mkdir -p "$out"
sets=$(mktemp -d)
trap 'rm -r "$sets"' EXIT

# Links those of the people given who have two photos or more into a new set.
make_set() {
  local name=$1 person photos
  shift
  mkdir "$sets/$name"
  for person in "$@"; do
    photos=("$person"/*)
    if ((${#photos[@]} > 1)); then ln -s "$person" "$sets/$name/"; fi
  done
}

# experiment NAME SET OPTION...: the set is its own gallery and probes.
experiment() {
  local name=$1-$2 folder=$sets/$2
  shift 2
  printf '\n== %s\n' "$name"
  faceident evaluate --gallery "$folder" --probes "$folder" --false-alarm-rate 0.01 \
    --report "$out/$name.html" "$@"
}

# Lin, Ming & Crookes: four draws of up to 100 people. union_paper SET 'PHOTOS...' OPTION...
union_paper() {
  local set=$1 counts=$2 photos
  shift 2
  for photos in $counts; do
    experiment "union-table-1-photos-$photos" "$set" --draws 4 --photos "$photos" "$@" \
      --matcher union,oracle,cosine,cosine-equal,pum \
      --occlusion none,sunglasses,scarf,combined,hand
  done
  experiment union-figure-2 "$set" --draws 4 --photos 1 "$@" --occlusion combined,scarf \
    --matcher=union:M={10,100,1000,5000,10000,50000,1e8,1e15}
}

# Liu, Yan, Lu & Ma: everyone enrolled from one photo, and other people trained on.
dsf_paper() {
  local set=$1
  set -- "$set" --photos 1 --draws 4 --train "$sets/$2" "${@:3}"
  experiment dsf-table-1 "$@" --matcher=dsf:keep={0.55,0.6,0.65,0.7,0.75,0.8,0.85,0.9,0.95,1}
  experiment dsf-figure-1 "$@" --matcher={dsf,kda-gauss,kda-poly,lda}:dimensions={10,50,150,300}
  experiment dsf-figure-3 "$@" --matcher dsf,kda-gauss,kda-poly,lda \
    --occlusion none,patch-5,patch-7,patch-11,patch-17
}

has() {
  [[ -d $data/$1 ]] || ! echo "skipping what needs $data/$1" >&2
}

if has orl; then
  people=("$data"/orl/*/)
  half=$((${#people[@]} / 2))
  make_set orl "${people[@]}"
  make_set orl-first-half "${people[@]:0:half}"
  make_set orl-second-half "${people[@]:half}"
  union_paper orl '1 2 5' --aligned
  dsf_paper orl-second-half orl-first-half --aligned
fi
if has lfw/fit; then
  make_set lfw-fit "$data"/lfw/fit/*/
fi
if has london; then
  make_set london "$data"/london/*/
  union_paper london 1 --enrolled 100 --first-photos
  if has lfw/fit; then dsf_paper london lfw-fit --first-photos; fi
fi
if has lfw/test; then
  make_set lfw "$data"/lfw/test/*/
  union_paper lfw '1 2' --enrolled 100
  if has lfw/fit; then dsf_paper lfw lfw-fit; fi
fi
