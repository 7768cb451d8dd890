/* The videos that `index` is given, and which of them a history has. */
#pragma once

#include "history/sources.h"

G_BEGIN_DECLS

typedef enum {
  ARCHIVE_NEW,   /* Or its indexing was cut short. */
  ARCHIVE_KNOWN, /* The history has it or a copy of it, or a copy comes earlier in the list. */
  ARCHIVE_MOVED, /* The history had it under a path that now leads elsewhere. */
} ArchiveState;

typedef struct {
  gchar *file;      /* As it was given or found. */
  FiSource *source; /* Dated by when it was modified. NULL if there is an error. */
  GError *error;
  guint64 n_bytes;
  ArchiveState state;
} ArchiveVideo;

/* Returns an array of ArchiveVideo: each of @paths that is no folder, and the videos at any depth
 * in those that are. Only their names and errors are set. */
GPtrArray *archive_find (const gchar *const *paths);

/* Sets the rest, and tells @history where the videos that have moved are now. */
gboolean archive_compare (const GPtrArray *videos, FiHistory *history, GError **error);

/* Opens @path, if it still holds the video that @history indexed there. Returns its descriptor, or
 * -1 with FI_ERROR_NOT_FOUND. */
gint archive_open (FiHistory *history, const gchar *path, GError **error);

G_END_DECLS
