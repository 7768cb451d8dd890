/* Picks the face that a photo is of. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

/* Returns the portrait of the plainly dominant face or, with @face_number above 0, of that face
 * counted from the left, as the analyzer lists them by default. Its quality is not judged. Fails
 * with FI_ERROR_NO_FACE or FI_ERROR_AMBIGUOUS. */
FiPortrait *fi_subject_find (
    FiEngine *engine, const FiImage *image, guint face_number, GError **error);

/* Likewise for the photo at @path, which is decoded no larger than its face needs. With @aligned
 * the photo is one face crop, and is not searched. Also fails as fi_photo_load() does. */
FiPortrait *fi_subject_load (
    FiEngine *engine, const gchar *path, guint face_number, gboolean aligned, GError **error);

G_END_DECLS
