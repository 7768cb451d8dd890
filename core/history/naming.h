/* Works out who visits and groups are, from the gallery at hand and the user's corrections. */
#pragma once

#include "gallery/snapshot.h"
#include "history/store.h"

G_BEGIN_DECLS

#define FI_NOBODY (-1)

typedef struct {
  FiStatus status;
  gint person;   /* In the snapshot; FI_NOBODY unless known. */
  gdouble score; /* As FiVisit's. */
  gdouble claim; /* The pair score behind the name; infinite if a user gave it. */
} FiJudgement;

/* Lasts for one transaction, and remembers the groups that it has judged. */
typedef struct {
  FiHistory *history;
  FiSnapshot *snapshot; /* NULL if there is nobody to name. */

  /*< private >*/
  GHashTable *people;   /* By name, from 1. */
  GArray *remarks;      /* The corrections that say who a visit is or is not, the oldest first. */
  GHashTable *by_visit; /* From ids to arrays of those. */
  GHashTable *by_group;
  GHashTable *groups; /* From ids to FiJudgement. */
} FiNaming;

/* Without @with_gallery, nobody is named. */
FiNaming *fi_naming_new (FiHistory *history, gboolean with_gallery);
void fi_naming_free (FiNaming *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiNaming, fi_naming_free)

/* Fails the transaction with FI_ERROR_NOT_FOUND, and returns FI_NOBODY, if there is none. */
gint fi_naming_find_person (FiNaming *self, const gchar *name);

/* A fingerprint of one of @person's photos, by which a correction knows them under a new name. */
guint64 fi_naming_get_photo (const FiNaming *self, gint person);

/* The ids of the corrections that speak of @person; and of the visits that they are said to be. */
GArray *fi_naming_list_corrections (const FiNaming *self, gint person);
GArray *fi_naming_list_named_visits (const FiNaming *self, gint person);

/* The pair score below which nothing is named. */
gdouble fi_naming_get_needed_score (const FiNaming *self);

/* Judges many @groups at less cost than fi_naming_get_group() would, one by one. */
void fi_naming_judge_groups (FiNaming *self, const GArray *groups);
FiJudgement fi_naming_get_group (FiNaming *self, gint64 group);

/* Whether a user has said of a visit of @group that it is not @person. */
gboolean fi_naming_group_denies (const FiNaming *self, gint64 group, gint person);

/* Returns an array of FiVisit: those of @visits that exist, in their order. */
GPtrArray *fi_naming_describe (FiNaming *self, const GArray *visits);

G_END_DECLS
