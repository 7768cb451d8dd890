#!/bin/sh
# Records the webcam until Ctrl-C, hiding everyone who is not in the gallery.
# Usage: redact.sh GALLERY OUTPUT.mkv
exec gst-launch-1.0 -q -e v4l2src ! videoconvert ! faceident gallery="$1" ! \
  faceidentredact who=strangers lookahead=1 ! videoconvert ! video/x-raw,format=I420 ! \
  x264enc tune=zerolatency speed-preset=veryfast ! matroskamux ! \
  filesink location="${2:?give a gallery and a file to write}"
