/* What is done to a photo before a face is sought in it: an occlusion, then a poorer camera. */
#pragma once

#include "study/occluder.h"

G_BEGIN_DECLS

typedef struct {
  gchar *occlusion, *degradation; /* As they were written. */
  gchar *label;                   /* Both in one. */
  FiOccluder occluder;
  guint shrunk_to;  /* The photo is scaled down until the face is this many pixels wide; or 0. */
  guint blurred_to; /* Likewise, and then back up. */
  gboolean grey, dark, noisy;
} FiCondition;

/* @degradation is "none", or any of shrunk-N, blurred-N, grey, dark and noisy, joined by "+". Fails
 * with FI_ERROR_PARAMS. */
FiCondition *fi_condition_new (const gchar *occlusion, const gchar *degradation, GError **error);
void fi_condition_free (FiCondition *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiCondition, fi_condition_free)

/* Whether it leaves a photo as it is. */
gboolean fi_condition_is_plain (const FiCondition *self);

/* Returns all of @image under the condition. @face was cut from @image; if it is NULL, nothing that
 * needs a face is done. @to_result is set to the map from the view of @image into the result. */
FiPicture *fi_condition_apply (const FiCondition *self, guint32 seed, const FiImage *image,
    const FiPortrait *face, FiAffine *to_result);

G_END_DECLS
