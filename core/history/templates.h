/* The templates of a history's visits. They are kept for each recipe, so that machines with
 * different models can share it, and can always be computed again from the portraits. */
#pragma once

#include "history/store.h"
#include "match/quality.h"

G_BEGIN_DECLS

/* All these need the models loaded. */

typedef struct {
  gint64 id;          /* 0 if the history has never been written with these models. */
  gint64 whole_until; /* The visits up to this one have their templates. */
} FiRecipe;

FiRecipe fi_recipe_read (FiHistory *history);

/* For a writer: notes that the recipe is in use, and returns its id. */
gint64 fi_recipe_use (FiHistory *history);

/* For a writer: raises whole_until, and returns whether every visit has its template. */
gboolean fi_recipe_advance (FiHistory *history);

/* The first @limit visits that have no template stored. */
GArray *fi_templates_find_missing (FiHistory *history, guint limit);

/* @template may be NULL for a visit that gives none. Does nothing if there is one, or no visit. */
void fi_template_store (FiHistory *history, gint64 recipe, gint64 visit, GBytes *template);

/* Sets @template to the one pooled from packed @portraits, or to NULL if they are all damaged.
 * Needs no transaction, and any number of threads may call. Fails with FI_ERROR_MODEL. */
gboolean fi_template_compute (
    const FiHistory *history, GBytes *portraits, GBytes **template, GError **error);

/* These two return a table from ids to GBytes, which lacks the visits that have none. Templates
 * that are not stored are computed. */
GHashTable *fi_templates_read (FiHistory *history, const GArray *visits);
GHashTable *fi_portraits_read (FiHistory *history, const GArray *visits);

/* The few best visits of a subgroup, which stand for it. A group has one subgroup, until a user
 * says that another group is the same person: a child and the adult are each still matched as
 * themselves.
 */
#define FI_MAX_EXEMPLARS 8

typedef struct {
  gint64 subgroup;
  guint n;
  struct {
    FiQuality quality;
    GBytes *template;
  } visits[FI_MAX_EXEMPLARS]; /* The best first. */
} FiExemplars;

/* Returns a table from the ids of @groups to arrays of FiExemplars. */
GHashTable *fi_exemplars_read (FiHistory *history, const GArray *groups);

/* The quality in the columns "quality, least_quality", selected from @column on. */
FiQuality fi_row_quality (FiRows *rows, gint column);

G_END_DECLS
