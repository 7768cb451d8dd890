/* libfaceident: puts names to faces in photos and video.
 *
 * Applications include this header alone. A call that can fail takes a GError last and returns
 * FALSE or NULL. The library neither prints nor exits, and needs no main loop.
 *
 * Structs end in reserved room for later fields. Fill one in by naming its fields, or from its
 * _INIT macro, so that the rest is zero. */
#pragma once

#include "faceident/analyzer.h"
#include "faceident/base.h"
#include "faceident/boxed.h"
#include "faceident/covers.h"
#include "faceident/gallery.h"
#include "faceident/history.h"
#include "faceident/image.h"
#include "faceident/json.h"
