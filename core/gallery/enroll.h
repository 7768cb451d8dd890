/* The steps that enrolling from photos and from video share. */
#pragma once

#include "gallery/file.h"

G_BEGIN_DECLS

typedef struct {
  FiGallery *gallery;
  const FiEnrollParams *params;
  gchar *name; /* The one given, normalised; or NULL. */
  FiEngine *engine;
  FiMatcher *matcher; /* The default. The others' templates are cached when they are first used. */
  GHashTable *people; /* The names that have got a photo. */
} FiEnrollment;

/* @self starts as zeros. */
gboolean fi_enrollment_init (
    FiEnrollment *self, FiGallery *gallery, const FiEnrollParams *params, GError **error);
void fi_enrollment_clear (FiEnrollment *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FiEnrollment, fi_enrollment_clear)

/* The face in @image that the parameters ask for. */
FiPortrait *fi_enrollment_find_face (
    const FiEnrollment *self, const FiImage *image, GError **error);

/* Gives @record its portrait and template and, unless it has one, a digest of the former. */
gboolean fi_enrollment_fill (
    const FiEnrollment *self, const FiPortrait *portrait, FiRecord *record, GError **error);

/* Stores @records, reports them, and empties the array. */
gboolean fi_enrollment_commit (const FiEnrollment *self, GArray *records, GError **error);

/* Warns of the people who have got a photo, if they are now mixed up. */
void fi_enrollment_review (const FiEnrollment *self);

G_END_DECLS
