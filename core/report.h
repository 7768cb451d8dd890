/* Gathers the faces and events of one picture into an FiResult, and owns what that points to. */
#pragma once

#include "sample.h"

G_BEGIN_DECLS

/* A face as the library knows it. */
typedef struct {
  FiBox box;   /* As it is to be reported; an empty one is left out. */
  FiRect rect; /* The whole face, in the view. */
  FiAffine to_stored;
  guint64 track;
  gint given;
  gfloat confidence;
  FiStatus status;         /* If known, the person is the verdict's first candidate. */
  FiVerdict *verdict;      /* Or NULL. */
  const FiVerdict *latest; /* That of the latest sample, whose parts are shown; or NULL. */
} FiSighting;

/* Of a face at @rect in @image, with no track, that has not been matched. */
FiSighting fi_sighting_at (const FiImage *image, FiRect rect);

/* One name goes to one face of a picture. Makes `uncertain` each of @n @sightings whose name
 * another has a greater one of the @claims to. */
void fi_sightings_settle_names (FiSighting *const *sightings, const gdouble *claims, guint n);

typedef struct _FiReport FiReport;

FiReport *fi_report_new (void);
void fi_report_free (FiReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiReport, fi_report_free)

/* Drops the last result, and starts one that lists up to @top candidates for a face. */
void fi_report_begin (FiReport *self, guint top);
void fi_report_add_face (FiReport *self, const FiSighting *sighting);

/* @samples are the @n_samples best of a visit that has ended, the best first. */
void fi_report_add_event (FiReport *self, FiEventType type, const gchar *visit, guint64 time_ns,
    const FiSighting *sighting, FiSample *const *samples, guint n_samples);

/* Says that the frame begins a new shot. */
void fi_report_add_cut (FiReport *self);

/* Valid until the next fi_report_begin(). */
const FiResult *fi_report_finish (FiReport *self, gboolean analysed);

G_END_DECLS
