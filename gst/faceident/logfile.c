#include "logfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct _GstFiLogFile {
  gchar *path; /* Absolute, since the application may change its folder; or NULL. */
  gint fd;
  struct stat opened;
  gboolean mid_line; /* An earlier writer died, and left its last line open. */
};

static gboolean
fail (const GstFiLogFile *self, gint code, GError **error)
{
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code),
      "Cannot write the log to %s: %s", self->path ? self->path : "standard output",
      g_strerror (code));
  return FALSE;
}

static gboolean
ends_in_mid_line (const GstFiLogFile *self)
{
  if (!S_ISREG (self->opened.st_mode) || self->opened.st_size == 0)
    return FALSE;

  gint reader = open (self->path ? self->path : "/dev/stdout", O_RDONLY | O_CLOEXEC);
  gchar last;

  if (reader < 0)
    return FALSE;

  gboolean is_open = pread (reader, &last, 1, self->opened.st_size - 1) == 1 && last != '\n';
  close (reader);
  return is_open;
}

static void
close_file (GstFiLogFile *self)
{
  if (self->path && self->fd >= 0)
    close (self->fd);
  self->fd = -1;
}

static gboolean
open_file (GstFiLogFile *self, GError **error)
{
  self->fd = self->path ? open (self->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)
                        : STDOUT_FILENO;
  if (self->fd < 0 || fstat (self->fd, &self->opened) != 0)
    return fail (self, errno, error);
  self->mid_line = ends_in_mid_line (self);
  return TRUE;
}

GstFiLogFile *
gst_fi_log_file_open (const gchar *path, GError **error)
{
  g_autofree gchar *here = g_get_current_dir ();
  GstFiLogFile *self = g_new0 (GstFiLogFile, 1);

  self->path =
      path && !g_path_is_absolute (path) ? g_build_filename (here, path, NULL) : g_strdup (path);
  if (!open_file (self, error))
    g_clear_pointer (&self, gst_fi_log_file_free);
  return self;
}

void
gst_fi_log_file_free (GstFiLogFile *self)
{
  close_file (self);
  g_free (self->path);
  g_free (self);
}

static gboolean
follow_path (GstFiLogFile *self, GError **error)
{
  struct stat named;

  if (stat (self->path, &named) == 0
          ? named.st_dev == self->opened.st_dev && named.st_ino == self->opened.st_ino
          : errno != ENOENT)
    return TRUE;

  g_autofree gchar *folder = g_path_get_dirname (self->path);
  if (g_mkdir_with_parents (folder, 0700) != 0)
    return fail (self, errno, error);
  close_file (self);
  return open_file (self, error);
}

/* Removes the last @size bytes that were written, unless another writer's have followed them. */
static void
take_back (GstFiLogFile *self, gssize size)
{
  off_t end = lseek (self->fd, 0, SEEK_CUR);
  struct stat now;

  if (fstat (self->fd, &now) == 0 && now.st_size == end && ftruncate (self->fd, end - size) == 0)
    lseek (self->fd, -size, SEEK_CUR);
}

gboolean
gst_fi_log_file_write_line (GstFiLogFile *self, const gchar *text, GError **error)
{
  if (!self->path)
    fflush (stdout);
  else if (!follow_path (self, error))
    return FALSE;

  /* A line is one write, so that several logs can share a file. */
  g_autofree gchar *line = g_strconcat (self->mid_line ? "\n" : "", text, "\n", NULL);
  gssize size = strlen (line);

  for (gssize done = 0, written; done < size; done += written) {
    written = TEMP_FAILURE_RETRY (write (self->fd, line + done, size - done));
    if (written < 0)
      return fail (self, errno, error);

    /* A file takes less than it is given only when it is out of room. Writing the rest could raise
     * SIGXFSZ, and end the process in mid-line. */
    if (written < size && S_ISREG (self->opened.st_mode)) {
      take_back (self, written);
      return fail (self, ENOSPC, error);
    }
  }
  self->mid_line = FALSE;
  return TRUE;
}
