/* Many photos at once: finding them in folders, and working through them on every core. */
#pragma once

#include "faceident/base.h"

G_BEGIN_DECLS

/* Returns @text as a gallery keeps a name: in Unicode's composed form, without white space at its
 * ends. Fails with FI_ERROR_NAME or FI_ERROR_LIMIT. */
FI_API gchar *fi_name_normalise (const gchar *text, GError **error);

/**
 * FiEntry:
 * @file: (type filename):
 *
 * One photo, on disk or in a gallery file.
 */
typedef struct {
  gchar *file; /* Its path, in any encoding; in a gallery file, where it came from. */
  gchar *name; /* Whose it is; may be NULL if @error is set. */
  gint64 person_id, photo_id; /* 0 outside a gallery file. */
  guint64 fingerprint;        /* Changes when the photo does. */
  GError *error;              /* Why @file cannot be used, if that is plain already; or NULL. */

  /*< private >*/
  gpointer reserved[4];
} FiEntry;

typedef enum {
  FI_FIND_UNNAMED, /* Every name is NULL. */
  FI_FIND_NAMED,   /* FOLDER/Ada/.../1.jpg, FOLDER/Ada.jpg and Ada.jpg itself are all of Ada. */
} FiFindMode;

/**
 * fi_find_photos:
 * @paths: (array zero-terminated=1) (element-type filename):
 *
 * In a folder, hidden files and files that are pictures neither by name nor by content are passed
 * over. Links are followed, but not round in circles.
 *
 * Returns: (transfer container) (element-type FiEntry): each of @paths that is no folder, and the
 *   photos at any depth in those that are, sorted
 */
FI_API GPtrArray *fi_find_photos (const gchar *const *paths, FiFindMode mode);

/**
 * FiJobs: (skip)
 *
 * Work for the library's threads. Other languages have their own.
 */
typedef struct {
  guint n_jobs;
  guint n_threads; /* At most; 0 is one a core. */
  /* Runs on several threads at once. @thread is below g_get_num_processors(), and tells them apart.
   * Returns a result, which may be NULL, or sets @error. */
  gpointer (*work) (guint job, guint thread, gpointer data, GError **error);
  /* Runs on the calling thread, for each job in order. Returns whether to go on. */
  gboolean (*deliver) (guint job, gpointer result, const GError *error, gpointer data);
  GDestroyNotify free_result; /* Called on each result, delivered or not; may be NULL. */
  gpointer data;

  /*< private >*/
  gpointer reserved[4];
} FiJobs;

/**
 * fi_jobs_run: (skip)
 *
 * Only a few results for each thread exist at one time. Returns FALSE if deliver() did.
 */
FI_API gboolean fi_jobs_run (const FiJobs *jobs);

G_END_DECLS
