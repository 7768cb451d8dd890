/* Adds up a track's looks, so that the false-alarm rate holds however many there are. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  guint64 n_looks;
  guint suspect;  /* Stands for the person whom the latest looks favour, */
  gdouble weight; /* and by how much. Above 0, further looks may soon settle it. */
} FiEvidence;

/* Counts a look whose best match is @person, with a @score calibrated for that look alone. Returns
 * whether the looks together are enough to name that person. */
gboolean fi_evidence_add (FiEvidence *self, guint person, gdouble score, gdouble false_alarm_rate);

G_END_DECLS
