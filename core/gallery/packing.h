/* A portrait as the bytes that a gallery file keeps. docs/gallery.md gives the layout. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

GBytes *fi_portrait_pack (const FiPortrait *portrait, GError **error);

/* Any bytes are safe. Fails with FI_ERROR_PHOTO. */
FiPortrait *fi_portrait_unpack (GBytes *packed, GError **error);

/* Likewise in the smaller form that a history keeps, with a JPEG of this @quality. */
GBytes *fi_portrait_pack_small (const FiPortrait *portrait, gint quality, GError **error);
FiPortrait *fi_portrait_unpack_small (GBytes *packed, GError **error);

/* The JPEG file within that; NULL if it is too short to hold one. */
GBytes *fi_portrait_get_small_jpeg (GBytes *packed);

G_END_DECLS
