#!/bin/sh
# Shows the webcam with names, and shades the parts of each face that were judged covered.
# Usage: webcam.sh GALLERY
exec gst-launch-1.0 -q v4l2src ! videoconvert ! faceident gallery="${1:?give a gallery}" ! \
  faceidentoverlay show-parts=true ! videoconvert ! autovideosink sync=false
