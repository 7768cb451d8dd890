/* What every matcher does: make a template of an enrolled face, and scan an array of templates
 * with the probe of a face in question. A template of one of the library's own also serves as a
 * probe. */
#pragma once

#include "face/portrait.h"
#include "faceident/analyzer.h"
#include "match/calibration.h"

G_BEGIN_DECLS

/* The enrolled photos of a gallery. */
typedef struct {
  guint n_templates;
  const guint8 *data;    /* The templates back to back, from an address that malloc could give. */
  const guint32 *people; /* Whose each one is, below @n_people; in any order. */
  guint n_people;
} FiTemplates;

/* How a match between two faces came about, on a square grid of parts. */
typedef struct {
  guint per_side;      /* Up to FI_MAX_PARTS_PER_SIDE. */
  FiAffine to_picture; /* From the grid, as a unit square, into the probe's portrait. */
  /* Row by row, from 0 to 1. A part below one half was set aside. */
  gfloat counted[FI_MAX_PARTS_PER_SIDE * FI_MAX_PARTS_PER_SIDE];
} FiExplanation;

typedef struct _FiMatcher FiMatcher;

typedef struct {
  const gchar *name;

  /* Returns the matcher's state, from g_atomic_rc_box_new0(), with every field of the FiMatcher
   * at its start set. @trained is what `faceident train` stored for it, or NULL. */
  FiMatcher *(*open) (FiModels *models, GBytes *trained, GError **error);
  /* Frees what open() added to the FiMatcher. */
  void (*close) (FiMatcher *self);

  gboolean (*make_template) (const FiMatcher *self, FiEngine *engine, const FiPortrait *portrait,
      gpointer template, GError **error);
  gboolean (*make_probe) (const FiMatcher *self, FiEngine *engine, const FiPortrait *portrait,
      gpointer probe, GError **error);

  /* Sets @pooled to one probe from @n @probes of one face, each with its weight. A matcher without
   * this is given a track's best probe. */
  void (*pool) (const FiMatcher *self, const gconstpointer *probes, const gfloat *weights, guint n,
      gpointer pooled);

  /* Sets @evidence for each template: a figure that rises with likeness, may take the rest of the
   * gallery into account, and is what calibration turns into a score. A matcher with @ranks_people
   * also sets @ranks for each person, higher for a better match; otherwise @ranks is NULL, and a
   * person's best evidence ranks them. */
  void (*scan) (const FiMatcher *self, gconstpointer probe, const FiTemplates *templates,
      gfloat *evidence, gfloat *ranks);
  gboolean ranks_people;

  void (*explain) (const FiMatcher *self, const FiPortrait *portrait, gconstpointer probe,
      gconstpointer template, FiExplanation *explanation);

  /* Set for a matcher that takes an aligned portrait whole, and so can compare it only with
   * another. Returns whether @template is of one. */
  gboolean (*is_whole_crop) (gconstpointer template);

  /* See fi_matcher_forget(). NULL for a matcher that is not trained. */
  GBytes *(*forget) (GBytes *trained, const gboolean *forgotten, guint n_references);
} FiMatcherClass;

/* It never changes once open, so any number of threads may use it. */
struct _FiMatcher {
  const FiMatcherClass *klass;
  gchar *recipe;        /* Differs whenever the templates would; a gallery caches them under it. */
  gsize template_bytes; /* A multiple of 16. Any bytes are safe to scan. */
  gsize probe_bytes;
  FiCalibration calibration;
  gfloat power; /* The share of the evidence that a face's quality promises which it finds; 0 if
                 * that has not been measured, which is taken as all of it. */
};

/* NULL for @name means the default. Fails with FI_ERROR_PARAMS, FI_ERROR_MODEL or
 * FI_ERROR_UNTRAINED. */
FiMatcher *fi_matcher_open (const gchar *name, FiEngine *engine, GBytes *trained, GError **error);
FiMatcher *fi_matcher_ref (FiMatcher *self);
void fi_matcher_unref (FiMatcher *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiMatcher, fi_matcher_unref)

/* Fills template_bytes at @template. */
gboolean fi_matcher_make_template (const FiMatcher *self, FiEngine *engine,
    const FiPortrait *portrait, gpointer template, GError **error);

/* Returns probe_bytes that the caller frees with g_free(). */
gpointer fi_matcher_make_probe (
    const FiMatcher *self, FiEngine *engine, const FiPortrait *portrait, GError **error);

/* A trained model holds a list of reference faces. Returns @trained without those that are
 * @forgotten, the rest in their order; or NULL if no usable model is left. */
GBytes *fi_matcher_forget (
    const gchar *name, GBytes *trained, const gboolean *forgotten, guint n_references);

G_END_DECLS
