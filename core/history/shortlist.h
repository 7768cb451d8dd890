/* The sketches of a history's exemplars and loose visits, which a writer keeps in memory to find
 * the groups that a visit may belong to. */
#pragma once

#include "history/store.h"

G_BEGIN_DECLS

typedef struct _FiShortlist FiShortlist;

void fi_shortlist_free (FiShortlist *self);

/* Brings history->shortlist up to date with every writer's visits. The models must be loaded. */
void fi_shortlist_update (FiHistory *history);

/* The number of good visits in it, each of which is a chance for a false match. */
guint fi_shortlist_count_good (const FiShortlist *self);

typedef struct {
  gint64 visit;
  gint64 group; /* 0 for a loose visit. */
} FiNeighbour;

/* Returns an array of FiNeighbour that may reach @pair_score against @template: the nearest few
 * dozen exemplars and loose visits, the nearest first. */
GArray *fi_shortlist_find (FiHistory *history, gconstpointer template, gdouble pair_score);

G_END_DECLS
