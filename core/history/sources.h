/* The cameras and files that visits come from. */
#pragma once

#include "history/store.h"

G_BEGIN_DECLS

/* The numbers are stored. */
typedef enum {
  FI_SOURCE_CAMERA, /* A live stream, whose visits expire. */
  FI_SOURCE_STREAM, /* Any other that a recorder was told of. */
  FI_SOURCE_FILE,   /* One that is indexed, and known again by its content. */
} FiSourceKind;

typedef struct {
  FiSourceKind kind;
  gchar *label;   /* What it is known by: its name, or for a file a digest of its content. */
  gchar *name;    /* As FiVisit.source; in any encoding. */
  gint64 keep_us; /* How long a camera's visits stay; 0 for ever. */
  gint64 date_us; /* Unix time at which anything but a camera starts. It is not read back. */

  /* Of a file. */
  gchar *path;         /* Absolute. */
  guint64 fingerprint; /* From fi_fingerprint_of_file(). */
  gboolean is_whole;   /* All its visits have been stored. */
  gint rate_n, rate_d; /* Frames a second; 0 if that is unknown. */
  gchar *timecode;     /* Of its first frame: 01:00:00:00, with ; if it drops frames. Or NULL. */
} FiSource;

/* Counted, and not to be changed once another thread has it. A NULL @label is @name. */
FiSource *fi_source_new (FiSourceKind kind, const gchar *label, const gchar *name);
FiSource *fi_source_ref (FiSource *self);
void fi_source_unref (FiSource *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiSource, fi_source_unref)

/* Adds @source, or brings what is stored of it up to date, and returns its id. */
gint64 fi_source_store (FiHistory *history, const FiSource *source);

/* The ids of the sources that a user may mean by @text. */
GArray *fi_sources_find (FiHistory *history, const gchar *text);

/* Returns an array of FiSource: the files, whole or not. */
GPtrArray *fi_history_list_files (FiHistory *self, GError **error);

/* Gives the stored files that have the labels of @files their names, paths and fingerprints. */
gboolean fi_history_move_files (FiHistory *self, const GPtrArray *files, GError **error);

/* Sets how long the stored visits of a camera stay. */
gboolean fi_history_set_keep (FiHistory *self, const FiSource *camera, GError **error);

G_END_DECLS
