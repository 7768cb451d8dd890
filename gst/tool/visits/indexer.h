/* Finds the visits in one video, and stores each as it ends. */
#pragma once

#include "history/sources.h"
#include "video/decoder.h"

G_BEGIN_DECLS

/* What the threads that index share. */
typedef struct {
  FiAnalyzerParams params;
  guint64 spacing_ns; /* Between the frames that are analysed; 0 for all of them. */
  /* Hears, from any thread, that a further @share of @video has been read. */
  void (*advance) (gpointer video, gdouble share, gpointer data);
  gpointer data;

  GMutex lock; /* Over the rest. */
  FiHistory *history;
  GError *failure; /* Of the history or the models. It stops every thread. */
} Indexer;

/* Sets @n_visits to those that were stored. An @error is the video's own; if the outcome is
 * VIDEO_FAILED without one, there is a failure. Any number of threads may call at once. */
VideoOutcome indexer_read (
    Indexer *self, FiSource *source, gpointer video, guint *n_visits, GError **error);

G_END_DECLS
