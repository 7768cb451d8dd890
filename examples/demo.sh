#!/usr/bin/env bash
# Enrols two faces that Debian ships, names them in a real clip, writes an annotated copy, and
# leaves a history for the page.
# Usage: demo.sh FOLDER, with faceident and its plugin on the path (./run demo sees to that).
set -euo pipefail

clip=/usr/share/forensics-samples/original-files/movie2/movie-hello.mp4
portrait=/usr/share/matplotlib/mpl-data/sample_data/grace_hopper.jpg

mkdir -p "${1:?give a folder for the results}/people"
cd "$1"
rm -f visits.jsonl token

echo "A gallery is a folder with a photo of each person. Making one in $PWD/people:"
cp "$portrait" "people/Grace Hopper.jpg"
gst-launch-1.0 -q filesrc location="$clip" ! decodebin ! videoconvert ! pngenc snapshot=true ! \
  filesink location="people/The presenter.png"
ls -1 people

echo
echo "One pipeline names the faces and logs each visit:"
set -x
gst-launch-1.0 -q filesrc location="$clip" ! decodebin ! videoconvert ! \
  faceident gallery=people ! faceidentlog location=visits.jsonl ! fakesink
{ set +x; } 2>/dev/null
cat visits.jsonl

echo
echo "The command does the same, and draws the names into a copy:"
set -x
faceident scan people "$clip" --output annotated.mp4
{ set +x; } 2>/dev/null

echo
echo "A history keeps who was where, for the page to show:"
set -x
faceident enroll people.db people
faceident index history.db "$clip"
{ set +x; } 2>/dev/null
printf '%s\n' '[faceident]' gallery=people.db history=history.db >serve.conf

echo
echo "Play $PWD/annotated.mp4 to see the names."
echo "To see these results on the page, run this, and open the link that it prints:"
printf '  %q serve %q\n' "$(command -v faceident)" "$PWD/serve.conf"
