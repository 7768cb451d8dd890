/* One look at a face: how well it shows, and whom it resembles. */
#pragma once

#include "gallery/snapshot.h"
#include "match/verdict.h"

G_BEGIN_DECLS

/* What looking needs. */
typedef struct {
  FiEngine *engine;
  FiSnapshot *snapshot; /* NULL without a gallery. */
  FiMatcher *spare;     /* The default, if the gallery has none or another; opened at need. */
  gdouble false_alarm_rate;
  guint top;
  /* The first failure of a network. The work goes on as if nothing had been seen, and whoever
   * started it takes this at the end. */
  GError *error;
} FiLookout;

/* For a call that can fail. */
static inline GError **
fi_lookout_error (FiLookout *self)
{
  return self->error ? NULL : &self->error;
}

/* Calls @task for each index below @n_tasks, on the engine's threads, each with a lookout of its
 * own. A task may make closeups and look at them, but not compare them. */
typedef void (*FiLookTask) (guint index, FiLookout *lookout, gpointer data);
void fi_lookout_share (FiLookout *self, guint n_tasks, FiLookTask task, gpointer data);

/* What the gallery makes of a face. It keeps no pointer into the gallery, and never changes. */
typedef struct {
  FiStatus status;        /* On this look alone. If known, the person is candidates[0]. */
  gdouble score, visible; /* NAN if there was nobody to compare with. */
  FiParts parts;          /* With corners in fractions of the face's rectangle in the view. */
  guint n_candidates;
  FiCandidate candidates[]; /* The best first: the lookout's top, and at least two. */
} FiLook;

FiLook *fi_look_ref (FiLook *self);
void fi_look_unref (FiLook *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiLook, fi_look_unref)

/* A face cut from its picture. The costly steps are taken when first needed, and only once. */
typedef struct {
  FiDetection face;
  FiPortrait *portrait;
  FiQuality quality;

  FiLook *look;
  FiMatcher *matcher; /* That made these two: */
  gpointer probe, template;
} FiCloseup;

/* With NULL for @face, all of @image is a face crop. Returns NULL on failure. */
FiCloseup *fi_closeup_new (FiLookout *lookout, const FiImage *image, const FiDetection *face);
FiCloseup *fi_closeup_ref (FiCloseup *self);
void fi_closeup_unref (FiCloseup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiCloseup, fi_closeup_unref)

/* Each matches the face against the gallery, the second with fi_match_carefully(). @self owns the
 * first result of either, and gives it again until fi_closeup_forget_look(). */
FiLook *fi_closeup_look (FiCloseup *self, FiLookout *lookout);
FiLook *fi_closeup_look_carefully (FiCloseup *self, FiLookout *lookout);
void fi_closeup_forget_look (FiCloseup *self);

/* Makes a closeup and looks at it, unless it is flawed: the costly steps, which threads share. */
FiCloseup *fi_closeup_take (
    FiLookout *lookout, const FiImage *image, const FiDetection *face, gboolean carefully);

/* -log10 of the share of strangers who are as like @earlier as @self is. */
gdouble fi_closeup_compare (FiCloseup *self, FiCloseup *earlier, FiLookout *lookout);

G_END_DECLS
