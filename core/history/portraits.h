/* The few portraits of one visit, as the bytes that a history keeps. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

#define FI_VISIT_PORTRAITS 3

/* Packs the first of @portraits, and as many more as there is room for. Sets @n to how many. */
GBytes *fi_portraits_pack (const FiPortrait *const *portraits, guint *n, GError **error);

/* Any bytes are safe to give these two, which leave out what is damaged. They return an array of
 * FiPortrait, and one of JPEG files as GBytes. */
GPtrArray *fi_portraits_unpack (GBytes *packed);
GPtrArray *fi_portraits_get_jpegs (GBytes *packed);

G_END_DECLS
