#!/bin/sh
# Prints who comes and goes at a network camera, and keeps a portrait of each visit in seen/.
# Usage: rtsp.sh GALLERY rtsp://camera/stream
export CAMERA="${2:?give a gallery and a URI}"
exec gst-launch-1.0 -q faceidentsrc ! videoconvert ! \
  faceident gallery="$1" ! faceidentlog snapshot-dir=seen ! fakesink
