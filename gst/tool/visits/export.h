/* Prints visits in the formats that other programs open. Each takes an array of FiVisit, the oldest
 * first. */
#pragma once

#include "faceident.h"

G_BEGIN_DECLS

void export_csv (const GPtrArray *visits);

/* These are for the visits of one video, which all have stream times. */
void export_srt (const GPtrArray *visits);
void export_vtt (const GPtrArray *visits);

typedef struct {
  const gchar *title;
  gint rate_n, rate_d;   /* 0 if the rate is unknown. */
  const gchar *timecode; /* Of the first frame; NULL for 00:00:00:00. */
} ExportTimeline;

/* Fails with FI_ERROR_PARAMS, before it prints, if the timecode is none at that rate. */
gboolean export_edl (const GPtrArray *visits, const ExportTimeline *source, GError **error);

G_END_DECLS
