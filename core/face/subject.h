/* Picks the face that a photo is of. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

/* Returns the portrait of the plainly dominant face or, with @face_number above 0, of that face
 * counted from the left. Fails with FI_ERROR_NO_FACE or FI_ERROR_AMBIGUOUS. */
FiPortrait *fi_subject_find (
    FiEngine *engine, const FiImage *image, guint face_number, GError **error);

G_END_DECLS
