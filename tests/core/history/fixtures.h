/* Visits for histories, made without video. */
#pragma once

#include "history/add.h"
#include "support/stores.h"
#include "support/support.h"

G_BEGIN_DECLS

/* The visits in @image when it is shown for a second, with frames as `faceident index` takes them.
 * Returns an array of FiVisitRecord, and sets @subject to the one nearest to the middle, if any. */
GPtrArray *fi_test_film (
    FiAnalyzer *analyzer, const FiImage *image, const gchar *name, FiVisitRecord **subject);

/* Opens or makes one, or fails the test. */
FiHistory *fi_test_history (const gchar *location);

/* Stores an array of FiVisitRecord, or fails the test. */
void fi_test_add_visits (FiHistory *history, const GPtrArray *records);

/* An empty array that owns its FiVisitRecord. */
GPtrArray *fi_test_records_new (void);

/* A visit of one second by the face of @model, at @time_us. */
FiVisitRecord *fi_test_repeat_visit (const FiVisitRecord *model, FiSource *source, gint64 time_us);

/* The template of somebody who does not exist, in conditions like those of @model. */
GBytes *fi_test_invent_template (GBytes *model, GRand *rand);

/* A template that is @share of the way from @a to @b. */
GBytes *fi_test_blend_templates (GBytes *a, GBytes *b, gfloat share);

G_END_DECLS
