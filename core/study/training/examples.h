/* The faces that models are fitted to: photos, and copies of them that are covered, turned or taken
 * by a poorer camera. */
#pragma once

#include "faceident/batch.h"
#include "match/fused/template.h"
#include "study/listener.h"
#include "study/occluder.h"

G_BEGIN_DECLS

/* What is done to a photo. */
typedef struct {
  FiOcclusion occlusion;
  gboolean
      varied;    /* In pose, light and camera, as one person's photos are; and maybe with a hat. */
  gboolean poor; /* Small, blurred, shaken, dark, noisy or compressed. */
  guint camera;  /* If not 0, every photo gets the same light and faults from this number. */
} FiVariant;

/* One picture of one face. */
typedef struct {
  guint person, photo;
  guint lookalike; /* People who are all but surely one have the same. */
  guint kind;      /* A broad group of faces that look alike. */
  gboolean in_studio;
  FiVariant variant;
  guint32 occluder_seed;
  /* The share of each part that is hidden, and that has anything on it at all. */
  gfloat covered[FI_PARTS], worn[FI_PARTS];

  /* The first without a recogniser, and the others with one. */
  FiAppearance *appearance;
  FiFusedTemplate *template; /* Its embedding is not set. */
  gfloat *embedding;
} FiExample;

/* Returns an empty array of FiExample. */
GPtrArray *fi_examples_new (void);

/* Two people in three shape no group, and are strangers to the model when its scoring is fitted.
 * Those who helped to form a group are better centred by it than any others will be. */
static inline gboolean
fi_example_is_held_out (const FiExample *self)
{
  return self->person % 3 != 0;
}

static inline gboolean
fi_example_is_plain (const FiExample *self)
{
  return self->variant.occlusion == FI_OCCLUSION_NONE && !self->variant.varied &&
      !self->variant.poor && !self->variant.camera;
}

typedef struct {
  FiEngine *engine;
  const FiPartsModel *model;      /* Without a recogniser, only its warp is read. */
  const FiRecogniser *recogniser; /* Or NULL. */
  /* The photos were taken by one camera in one light, and each gets every variant. Otherwise each
   * gets a few, in turn. */
  gboolean in_studio;
  gboolean held_in_only;
  const FiListener *listener;
} FiCollection;

/* Appends examples of @photos, an array of FiEntry, to @examples, with each person's together. The
 * result does not depend on the threads. A photo that cannot be used is no failure. */
gboolean fi_examples_collect (
    const FiCollection *collection, const GPtrArray *photos, GPtrArray *examples, GError **error);

/* Returns an array that borrows those of @examples that are @wanted. */
GPtrArray *fi_examples_choose (const GPtrArray *examples, gboolean (*wanted) (const FiExample *));

guint fi_examples_count_people (const GPtrArray *examples);

G_END_DECLS
