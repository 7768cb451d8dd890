#!/bin/sh
# Plays a video with the names drawn in, and prints each visit as JSON.
# Usage: file.sh GALLERY VIDEO
exec gst-launch-1.0 -q filesrc location="${2:?give a gallery and a video}" ! decodebin ! \
  videoconvert ! videoflip video-direction=auto ! faceident gallery="$1" ! faceidentlog ! \
  faceidentoverlay ! videoconvert ! autovideosink
