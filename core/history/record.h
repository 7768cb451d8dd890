/* Visits on their way into a history. */
#pragma once

#include "history/sources.h"
#include "sample.h"

G_BEGIN_DECLS

typedef struct {
  gchar *uuid;
  FiSource *source;
  guint64 start_ns, end_ns;
  gint64 time_us;
  GPtrArray *companions; /* The UUID of each visit that was seen with it, and ended before it. */

  /* The rest is zeros for a face that was never sampled. */
  FiQuality quality; /* Of its best sample. */
  gboolean is_good;  /* That is surely a face, and a gallery would take it. */
  GBytes *portraits; /* From fi_portraits_pack(). */
  guint n_portraits;
  GBytes *template; /* Pooled over the track. */
  gchar *recipe;    /* Of the matcher that made that. */
} FiVisitRecord;

void fi_visit_record_free (FiVisitRecord *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiVisitRecord, fi_visit_record_free)

/* Fills in what comes from the @n @samples of one face, the best first. */
gboolean fi_visit_record_set_samples (
    FiVisitRecord *self, FiSample *const *samples, guint n, GError **error);

/* The visits under way in one stream. One thread at a time. */
typedef struct _FiVisitLog FiVisitLog;

FiVisitLog *fi_visit_log_new (void);
void fi_visit_log_free (FiVisitLog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiVisitLog, fi_visit_log_free)

/* Takes each event of @source in turn, and for `left` returns the visit. Otherwise returns NULL,
 * and sets @error only on failure. @captured_us is as for fi_recorder_add_event(). */
FiVisitRecord *fi_visit_log_add (
    FiVisitLog *self, FiSource *source, const FiEvent *event, gint64 captured_us, GError **error);

G_END_DECLS
