/* The faces that `dsf` and its baselines are trained on. */
#pragma once

#include "faceident/gallery.h"
#include "match/papers/dsf.h"
#include "study/listener.h"

G_BEGIN_DECLS

#define FI_MAX_SAMPLES FI_DSF_MAX_REFERENCES
#define FI_MIN_TRAINING_PEOPLE 6 /* With two photos or more each. */

/* A person's faces lie together. */
typedef struct {
  guint n_faces;
  FiDsfFace *faces;
  FiDsfFace *covered;      /* The same under an occluder, of each kind in turn. */
  guint32 *people;         /* Counted up from 0, with those who have the most photos first. */
  const FiEntry **entries; /* Where each came from. */
  GPtrArray *listing;      /* Owns the entries. */
} FiSamples;

typedef struct {
  FiGallery *gallery; /* Its own photos; or, if it is NULL, */
  const gchar *path;  /* a folder of named photos, */
  gboolean aligned;   /* which may be face crops. */
} FiSampleSource;

/* Past FI_MAX_SAMPLES photos, it takes a few each of the people who have the most. A photo that
 * cannot be used is no failure. */
FiSamples *fi_samples_load (
    FiEngine *engine, const FiSampleSource *source, const FiListener *listener, GError **error);
void fi_samples_free (FiSamples *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiSamples, fi_samples_free)

guint fi_samples_count_people (const FiSamples *self);

/* Fails with FI_ERROR_UNTRAINED unless they are enough to train on. */
gboolean fi_samples_check (const FiSamples *self, GError **error);

G_END_DECLS
