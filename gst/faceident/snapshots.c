#include "snapshots.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* Names sort by age. */
#define TIME_FORMAT "%Y%m%dT%H%M%S.%fZ"
#define NAME_PATTERN "^\\d{8}T\\d{6}\\.\\d{6}Z-[0-9a-f-]{36}\\.jpg$"

struct _GstFiSnapshots {
  gchar *folder;
  guint max_files;
  GQueue names; /* The oldest first. */
};

static gint
compare_names (gconstpointer a, gconstpointer b, gpointer unused)
{
  return strcmp (a, b);
}

static gboolean
make_folder (const gchar *folder, GError **error)
{
  if (g_mkdir_with_parents (folder, 0700) == 0 && g_access (folder, W_OK) == 0)
    return TRUE;

  gint cause = errno;
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (cause),
      "Cannot write snapshots in %s: %s", folder, g_strerror (cause));
  return FALSE;
}

GstFiSnapshots *
gst_fi_snapshots_open (const gchar *folder, guint max_files, GError **error)
{
  if (!make_folder (folder, error))
    return NULL;

  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  if (!dir)
    return NULL;

  g_autoptr (GRegex) own = g_regex_new (NAME_PATTERN, G_REGEX_RAW, 0, NULL);
  GstFiSnapshots *self = g_new (GstFiSnapshots, 1);
  const gchar *name;

  *self = (GstFiSnapshots){ g_strdup (folder), max_files, G_QUEUE_INIT };
  while (max_files > 0 && (name = g_dir_read_name (dir))) {
    if (g_regex_match (own, name, 0, NULL))
      g_queue_push_tail (&self->names, g_strdup (name));
  }
  g_queue_sort (&self->names, compare_names, NULL);
  return self;
}

void
gst_fi_snapshots_free (GstFiSnapshots *self)
{
  g_queue_clear_full (&self->names, g_free);
  g_free (self->folder);
  g_free (self);
}

static void
remember (GstFiSnapshots *self, const gchar *name)
{
  g_queue_push_tail (&self->names, g_strdup (name));
  while (self->names.length > self->max_files) {
    g_autofree gchar *oldest = g_queue_pop_head (&self->names);
    g_autofree gchar *path = g_build_filename (self->folder, oldest, NULL);

    g_unlink (path);
  }
}

gboolean
gst_fi_snapshots_save (
    GstFiSnapshots *self, const gchar *visit, const FiImage *portrait, GError **error)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree gchar *time = g_date_time_format (now, TIME_FORMAT);
  g_autofree gchar *name = g_strdup_printf ("%s-%s.jpg", time, visit);
  g_autofree gchar *path = g_build_filename (self->folder, name, NULL);
  g_autoptr (GBytes) jpeg = fi_image_to_jpeg (portrait, error);

  if (!jpeg || !make_folder (self->folder, error) ||
      !g_file_set_contents (path, g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg), error))
    return FALSE;
  if (self->max_files > 0)
    remember (self, name);
  return TRUE;
}
