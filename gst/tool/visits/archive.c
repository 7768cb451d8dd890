#include "visits/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/progress.h"
#include "fingerprint.h"
#include "gallery/walk.h"

/* A video is known by its size and by this many pieces of it, from its start to its end. */
#define N_PIECES 32
#define PIECE_BYTES 65536

#define SNIFFED_BYTES 4096

/* Those that the system's table of types lacks, or takes for something else. */
static const gchar *const endings[] = { ".264", ".265", ".dav", ".h264", ".h265", ".hevc", ".m2ts",
  ".mts", ".y4m", NULL };

static gboolean
is_video_type (const gchar *type)
{
  return g_str_has_prefix (type, "video/") ||
      g_strv_contains ((const gchar *[]){ "image/gif", "application/mxf", "application/vnd.ms-asf",
                           "application/vnd.rn-realmedia", "application/x-matroska", NULL },
          type);
}

static gboolean
looks_like_video (const gchar *path, const struct stat *status)
{
  g_autofree gchar *lower = g_ascii_strdown (path, -1);
  const gchar *ending = strrchr (lower, '.');
  guint8 start[SNIFFED_BYTES];

  if (!S_ISREG (status->st_mode))
    return FALSE;
  if (ending && g_strv_contains (endings, ending))
    return TRUE;

  gint fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  gssize size = fd >= 0 ? read (fd, start, sizeof start) : 0;
  if (fd >= 0)
    close (fd);

  g_autofree gchar *type =
      g_content_type_guess (path, size > 0 ? start : NULL, MAX (size, 0), NULL);
  return is_video_type (type);
}

static void
video_free (gpointer data)
{
  ArchiveVideo *self = data;

  g_free (self->file);
  g_clear_pointer (&self->source, fi_source_unref);
  g_clear_error (&self->error);
  g_free (self);
}

GPtrArray *
archive_find (const gchar *const *paths)
{
  g_autoptr (GPtrArray) entries = fi_find_files (paths, looks_like_video);
  GPtrArray *videos = g_ptr_array_new_with_free_func (video_free);

  for (guint i = 0; i < entries->len; i++) {
    FiEntry *entry = entries->pdata[i];
    ArchiveVideo *video = g_new0 (ArchiveVideo, 1);

    video->file = g_steal_pointer (&entry->file);
    video->error = g_steal_pointer (&entry->error);
    g_ptr_array_add (videos, video);
  }
  return videos;
}

static gchar *
digest_pieces (gint fd, guint64 size)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree guint8 *piece = g_malloc (PIECE_BYTES);
  guint64 stored_size = GUINT64_TO_LE (size);
  guint64 step = MAX (size / (N_PIECES - 1), PIECE_BYTES);

  g_checksum_update (checksum, (const guint8 *) &stored_size, sizeof stored_size);
  for (guint64 i = 0; i < N_PIECES; i++) {
    guint64 last = size - MIN (size, PIECE_BYTES), offset = MIN (i * step, last);
    gssize n_read = pread (fd, piece, PIECE_BYTES, offset);

    if (n_read < 0)
      return NULL;
    g_checksum_update (checksum, piece, n_read);
    if (offset == last)
      break;
  }
  return g_strdup (g_checksum_get_string (checksum));
}

/* Returns what the file at @path is known by. It is not read if it is as a stored file at that path
 * was, of which @by_path holds the FiSource. */
static gchar *
label_file (const gchar *path, GHashTable *by_path, struct stat *status, GError **error)
{
  const FiSource *stored = g_hash_table_lookup (by_path, path);
  gint fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  gboolean is_open = fd >= 0 && fstat (fd, status) == 0;
  gchar *label = NULL;

  if (is_open && S_ISREG (status->st_mode))
    label = stored && stored->fingerprint == fi_fingerprint_of_file (status)
        ? g_strdup (stored->label)
        : digest_pieces (fd, status->st_size);
  if (!label)
    g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
        is_open && !S_ISREG (status->st_mode) ? "it is not a regular file" : g_strerror (errno));
  if (fd >= 0)
    close (fd);
  return label;
}

gint
archive_open (FiHistory *history, const gchar *path, GError **error)
{
  g_autoptr (GPtrArray) files = fi_history_list_files (history, error);

  if (!files)
    return -1;

  gint fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  const gchar *fault = fd < 0 ? g_strerror (errno) : "it has changed";
  struct stat status;
  g_autofree gchar *label = fd >= 0 && fstat (fd, &status) == 0 && S_ISREG (status.st_mode)
      ? digest_pieces (fd, status.st_size)
      : NULL;
  for (guint i = 0; label && i < files->len; i++) {
    const FiSource *file = files->pdata[i];

    if (g_strcmp0 (file->path, path) == 0 && g_str_equal (file->label, label))
      return fd;
  }
  if (fd >= 0)
    close (fd);
  g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND,
      "the video is not as it was indexed (%s); index it again", fault);
  return -1;
}

typedef struct {
  const GPtrArray *videos;
  GHashTable *by_path, *by_label; /* Of the FiSource that are stored. */
  GHashTable *listed;             /* The labels so far. */
  GPtrArray *changed;
} Comparison;

static gpointer
describe (guint job, guint thread, gpointer data, GError **error)
{
  const Comparison *self = data;
  ArchiveVideo *video = self->videos->pdata[job];
  g_autofree gchar *path = fi_path_make_absolute (video->file);
  struct stat status;
  g_autofree gchar *label =
      video->error ? NULL : label_file (path, self->by_path, &status, &video->error);

  if (label) {
    video->source = fi_source_new (FI_SOURCE_FILE, label, video->file);
    video->source->path = g_steal_pointer (&path);
    video->source->fingerprint = fi_fingerprint_of_file (&status);
    video->source->date_us = status.st_mtim.tv_sec * G_USEC_PER_SEC;
    video->n_bytes = status.st_size;
  }
  return NULL;
}

static gboolean
is_still_there (const Comparison *self, const FiSource *stored)
{
  struct stat status;
  g_autofree gchar *label = label_file (stored->path, self->by_path, &status, NULL);

  return g_strcmp0 (label, stored->label) == 0;
}

static gboolean
compare (guint job, gpointer unused, const GError *error, gpointer data)
{
  Comparison *self = data;
  ArchiveVideo *video = self->videos->pdata[job];
  FiSource *source = video->source;
  FiSource *stored = source ? g_hash_table_lookup (self->by_label, source->label) : NULL;

  cli_progress_show ("Looking for new videos", job, self->videos->len);
  if (!source)
    return TRUE;

  gboolean is_copy = !g_hash_table_add (self->listed, source->label);
  if (is_copy || (stored && stored->is_whole))
    video->state = ARCHIVE_KNOWN;
  if (is_copy || !stored || !stored->is_whole)
    return TRUE;

  if (!g_str_equal (stored->path, source->path)) {
    if (is_still_there (self, stored))
      return TRUE;
    video->state = ARCHIVE_MOVED;
  }
  if (video->state == ARCHIVE_MOVED || stored->fingerprint != source->fingerprint)
    g_ptr_array_add (self->changed, source);
  return TRUE;
}

gboolean
archive_compare (const GPtrArray *videos, FiHistory *history, GError **error)
{
  g_autoptr (GPtrArray) stored = fi_history_list_files (history, error);
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) by_label = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) changed = g_ptr_array_new ();

  if (!stored)
    return FALSE;
  for (guint i = 0; i < stored->len; i++) {
    FiSource *file = stored->pdata[i];

    g_hash_table_insert (by_path, file->path, file);
    g_hash_table_insert (by_label, file->label, file);
  }
  fi_jobs_run (&(FiJobs){ .n_jobs = videos->len,
      .work = describe,
      .deliver = compare,
      .data = &(Comparison){ videos, by_path, by_label, listed, changed } });
  return changed->len == 0 || fi_history_move_files (history, changed, error);
}
