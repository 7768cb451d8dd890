/* A matcher or a baseline, with its settings, as `faceident evaluate --matcher` names it. */
#pragma once

#include "study/training/dsf.h"

G_BEGIN_DECLS

typedef struct _FiMethodKind FiMethodKind;

typedef struct {
  gchar *label; /* As it was written. */
  const FiMethodKind *kind;
  gdouble base; /* The M of `union`. */
  FiDsfTraining training;

  gboolean needs_samples;
  gboolean calibrated; /* Otherwise its scores only order. */
  gboolean oracle;     /* It must be told what is covered. */
  /* If not NULL, returns the matcher that scans one gallery. */
  FiMatcher *(*fit) (const FiTemplates *templates);

  FiMatcher *matcher; /* Set by fi_method_open(). */
} FiMethod;

/* @label is a name, then any settings: "union:M=100", "dsf:keep=0.6:lambda=0.2",
 * "lda:dimensions=50". Fails with FI_ERROR_PARAMS. */
FiMethod *fi_method_new (const gchar *label, GError **error);
void fi_method_free (FiMethod *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiMethod, fi_method_free)

/* Trains on @labelled if the method needs samples. */
gboolean fi_method_open (
    FiMethod *self, FiEngine *engine, const FiSamples *labelled, GError **error);

G_END_DECLS
