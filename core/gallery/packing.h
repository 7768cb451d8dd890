/* A portrait as the bytes that a gallery file keeps. docs/gallery.md gives the layout. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

GBytes *fi_portrait_pack (const FiPortrait *portrait, GError **error);

/* Any bytes are safe. Fails with FI_ERROR_PHOTO. */
FiPortrait *fi_portrait_unpack (GBytes *packed, GError **error);

G_END_DECLS
