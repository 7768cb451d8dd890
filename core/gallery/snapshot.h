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
  FiIdentity *people; /* templates.n_people of them, each with another name. */
} FiSnapshot;

FiSnapshot *fi_snapshot_ref (FiSnapshot *self);
void fi_snapshot_unref (FiSnapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiSnapshot, fi_snapshot_unref)

/* Returns a reference to the newest snapshot, or NULL until one has loaded. It is the same pointer
 * until the gallery changes. Never waits for a load. */
FiSnapshot *fi_roster_get_snapshot (FiRoster *self);

G_END_DECLS
