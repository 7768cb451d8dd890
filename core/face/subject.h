/* Picks the face that a photo is of. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

/* Returns the portrait of the plainly dominant face or, with @face_number above 0, of that face
 * counted from the left, as the analyzer lists them by default. Its quality is not judged. Fails
 * with FI_ERROR_NO_FACE or FI_ERROR_AMBIGUOUS. */
FiPortrait *fi_subject_find (
    FiEngine *engine, const FiImage *image, guint face_number, GError **error);

/* Takes all of @image as a face crop. Fails with FI_ERROR_NO_FACE if it is plainly none. */
FiPortrait *fi_subject_take_crop (FiEngine *engine, const FiImage *image, GError **error);

/* Either of those for the photo at @path, which is decoded no larger than its face needs: the
 * second with @aligned. Also fails as fi_photo_load() does. */
FiPortrait *fi_subject_load (
    FiEngine *engine, const gchar *path, guint face_number, gboolean aligned, GError **error);

G_END_DECLS
