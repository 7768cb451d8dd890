/* A gallery at one moment, as one matcher sees it. */
#pragma once

#include "faceident/gallery.h"
#include "match/matcher.h"

G_BEGIN_DECLS

typedef struct {
  gint64 id; /* 0 for a person from a folder. */
  gchar *name;
} FiIdentity;

/* It never changes, so any thread that holds a reference may read it. */
typedef struct {
  FiMatcher *matcher;
  FiTemplates templates;
  FiIdentity *people;  /* templates.n_people of them, each with another name. */
  GPtrArray *entries;  /* The FiEntry behind each template. A person's lie together. */
  GPtrArray *skipped;  /* The FiEntry that gave no template, each with its error. */
  GBytes *trained;     /* What the matcher was opened with, or NULL. */
  guint n_whole_crops; /* Of the templates: see FiMatcherClass.is_whole_crop. */
  GPtrArray *warnings; /* Of FI_ERROR_DOUBTFUL. */
  /* The same templates, with those people as one who look like one. It is empty if none do. */
  FiTemplates merged;
} FiSnapshot;

typedef struct {
  const gchar *matcher;      /* NULL for the default. */
  const FiSnapshot *earlier; /* Of the same matcher, or NULL. What it has is not computed again. */
  gboolean frugal; /* Use few threads, since the networks of each stay in memory afterwards. */
  GCancellable *cancellable; /* May be NULL. */
  FiProgress progress;       /* Of the templates that are computed; may be NULL. */
  gpointer data;
  GArray *changed;     /* The ids of the only people who have changed since @earlier, or NULL. */
  gboolean unreviewed; /* Do not look for names that are mixed up. */
  guint max_computed;  /* If not 0, the photos that lack a template past so many are skipped. */
} FiSnapshotParams;

/* Templates that a gallery file lacks are computed, and cached in it if it can be written. A photo
 * that cannot be used is no failure, even if all are so. */
FiSnapshot *fi_snapshot_load (FiGallery *gallery, const FiSnapshotParams *params, GError **error);

/* A snapshot with nobody in it, and the matcher of @model. */
FiSnapshot *fi_snapshot_new_empty (const FiSnapshot *model);

/* Whether the two have one matcher, and the same photos under the same names. */
gboolean fi_snapshot_equal (const FiSnapshot *a, const FiSnapshot *b);

FiSnapshot *fi_snapshot_ref (FiSnapshot *self);
void fi_snapshot_unref (FiSnapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiSnapshot, fi_snapshot_unref)

/* Returns a reference to the newest snapshot, or NULL until one has loaded. It is the same pointer
 * until the gallery changes. Never waits for a load. */
FiSnapshot *fi_roster_get_snapshot (FiRoster *self);

G_END_DECLS
