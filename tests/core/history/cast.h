/* A fixture for the history's suites: a new history, and a few people to visit it. Every call fails
 * the test if it cannot do its job. */
#pragma once

#include "core/gallery/fixtures.h"
#include "core/history/fixtures.h"

G_BEGIN_DECLS

enum {
  ADA,
  BOB,
  CY,
  N_CAST
};

extern const gchar *location;
extern FiHistory *history;
extern FiSource *door; /* A camera that keeps its visits for ever. */

/* Returns a test case with the fixture, in a new @suite. */
TCase *cast_case_new (Suite *suite);

/* A new visit at the door, a second after the one before. */
FiVisitRecord *cast_visit (guint person);

/* One of somebody who does not exist, with a template that is @share of the way from @from to @to,
 * and a little of its own. */
GBytes *cast_invent (void);
FiVisitRecord *cast_visit_between (GBytes *from, GBytes *to, gfloat share);

/* Stores @record, which it takes, and returns its UUID, which lasts as long as the process. */
const gchar *cast_store_in (FiHistory *other, FiVisitRecord *record);
const gchar *cast_store (FiVisitRecord *record);

gint64 cast_group_of (const gchar *uuid);

/* "" for a visit without a name. It lasts as long as the process. */
const gchar *cast_name_of (const gchar *uuid);

/* The number of visits that @query, which may be NULL, chooses; and of groups. */
guint cast_count (const FiVisitQuery *query);
guint cast_count_named (const gchar *name);
guint cast_count_groups (FiGroupChoice choice);

/* Enrols a photo of @person in people.db, and has the history name visits from that. */
void cast_enroll (guint person, const gchar *name);

/* Has the history take up people.db as it is now. */
void cast_reload (void);

G_END_DECLS
