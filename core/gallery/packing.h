/* A portrait as the bytes that a gallery file keeps. docs/gallery.md gives the layout. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

/* Fails with FI_ERROR_NO_FACE for a face that is not worth enrolling. */
gboolean fi_portrait_check_enrollable (const FiPortrait *portrait, GError **error);

/* Fails likewise. */
GBytes *fi_portrait_pack (const FiPortrait *portrait, GError **error);

/* Any bytes are safe. Fails with FI_ERROR_PHOTO. */
FiPortrait *fi_portrait_unpack (GBytes *packed, GError **error);

G_END_DECLS
