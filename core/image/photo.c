#include "image/photo.h"

#include <errno.h>
#include <fcntl.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <sys/stat.h>

#include "config.h"

#ifdef HAVE_GLYCIN
#include <glycin.h>
#endif

#define CHUNK_BYTES 65536
#define SNIFF_BYTES 512

struct _FiPhoto {
  GdkPixbuf *pixbuf;
  FiImage image;
  gint full_side;
};

typedef struct {
  gint max_side;
  gint64 max_pixels;
  gint width, height; /* As the file gives them. */
} Sizing;

static void
fail_to_read (GError **error, const gchar *reason)
{
  g_set_error_literal (error, FI_ERROR, FI_ERROR_PHOTO, reason);
}

static const gchar *
find_fault (FILE *file)
{
  guint8 start[SNIFF_BYTES];
  struct stat status;

  if (fstat (fileno (file), &status) != 0 || !S_ISREG (status.st_mode))
    return "it is not a regular file";

  gsize size = fread (start, 1, sizeof start, file);
  if (ferror (file) || fseeko (file, 0, SEEK_SET) != 0)
    return g_strerror (errno);
  if (size == 0)
    return "the file is empty";

  g_autofree gchar *type = g_content_type_guess (NULL, start, size, NULL);
  return g_str_has_prefix (type, "image/") ? NULL : "it is not a picture";
}

FiPhotoFile *
fi_photo_open (const gchar *path, GError **error)
{
  gint fd = open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  g_autoptr (FiPhotoFile) file = fd >= 0 ? fdopen (fd, "rb") : NULL;
  const gchar *fault = file ? find_fault (file) : g_strerror (errno);

  if (!fault)
    return g_steal_pointer (&file);
  fail_to_read (error, fault);
  return NULL;
}

static gboolean
is_past_limit (const Sizing *sizing)
{
  return (gint64) sizing->width * sizing->height > sizing->max_pixels;
}

/* Shrinks by halves, which a JPEG decoder does for less than nothing. A size of zero tells the
 * loader to give up before it allocates. */
static void
choose_size (GdkPixbufLoader *loader, gint width, gint height, Sizing *sizing)
{
  sizing->width = width;
  sizing->height = height;
  if (is_past_limit (sizing))
    width = height = 0;
  while (sizing->max_side > 0 && MAX (width, height) > sizing->max_side) {
    width = (width + 1) / 2;
    height = (height + 1) / 2;
  }
  gdk_pixbuf_loader_set_size (loader, width, height);
}

/* Where gdk-pixbuf decodes through glycin, it goes on to decode a photo whatever size is chosen.
 * glycin itself gives the size from the header. Its errors come again from the decoding. */
static void
read_size (FiPhotoFile *file, Sizing *sizing)
{
#ifdef HAVE_GLYCIN
  if (fileno (file) < 0)
    return;

  g_autofree gchar *path = g_strdup_printf ("/proc/self/fd/%d", fileno (file));
  g_autoptr (GFile) same = g_file_new_for_path (path);
  g_autoptr (GlyLoader) loader = gly_loader_new (same);

  gly_loader_set_apply_transformations (loader, FALSE);

  g_autoptr (GlyImage) image = gly_loader_load (loader, NULL);
  if (image) {
    sizing->width = MIN (gly_image_get_width (image), G_MAXINT);
    sizing->height = MIN (gly_image_get_height (image), G_MAXINT);
  }
#endif
}

static GdkPixbuf *
read_pixbuf (FiPhotoFile *file, Sizing *sizing, GError **error)
{
  g_autoptr (GdkPixbufLoader) loader = gdk_pixbuf_loader_new ();
  g_autofree guint8 *chunk = g_malloc (CHUNK_BYTES);
  g_autoptr (GError) cause = NULL;
  gsize size = 0;

  read_size (file, sizing);
  g_signal_connect (loader, "size-prepared", G_CALLBACK (choose_size), sizing);
  while (!is_past_limit (sizing)) {
    size = fread (chunk, 1, CHUNK_BYTES, file);
    if (size == 0 || !gdk_pixbuf_loader_write (loader, chunk, size, &cause))
      break;
  }

  gboolean whole =
      gdk_pixbuf_loader_close (loader, cause ? NULL : &cause) && size == 0 && !ferror (file);
  GdkPixbuf *pixbuf = gdk_pixbuf_loader_get_pixbuf (loader);
  if (is_past_limit (sizing))
    g_set_error (error, FI_ERROR, FI_ERROR_LIMIT,
        "the photo is %d x %d, past the limit of %d megapixels", sizing->width, sizing->height,
        (gint) (sizing->max_pixels / 1000000));
  else if (g_error_matches (cause, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_UNKNOWN_TYPE))
    fail_to_read (error, "no loader for its format is installed: save it as a JPEG");
  else if (!whole || !pixbuf)
    g_set_error (error, FI_ERROR, FI_ERROR_PHOTO, "the photo is damaged or cut short%s%s",
        cause ? ": " : "", cause ? cause->message : "");
  else
    return g_object_ref (pixbuf);
  return NULL;
}

/* The colour under a transparent pixel is arbitrary, and may even be a face that was erased. */
static void
flatten (GdkPixbuf *pixbuf)
{
  gint width = gdk_pixbuf_get_width (pixbuf), height = gdk_pixbuf_get_height (pixbuf);

  for (gint y = 0; y < height; y++) {
    guint8 *pixel = gdk_pixbuf_get_pixels (pixbuf) + (gsize) y * gdk_pixbuf_get_rowstride (pixbuf);

    for (gint x = 0; x < width; x++, pixel += 4) {
      for (gint i = 0; i < 3 && pixel[3] < 255; i++)
        pixel[i] = 255 - (255 - pixel[i]) * pixel[3] / 255;
    }
  }
}

FiPhoto *
fi_photo_decode (FiPhotoFile *file, gint max_side, gint64 max_pixels, GError **error)
{
  Sizing sizing = { .max_side = max_side, .max_pixels = max_pixels };
  g_autoptr (GdkPixbuf) stored = read_pixbuf (file, &sizing, error);

  if (!stored)
    return NULL;

  FiContainer container = fi_photo_inspect (file);
  if (container.cut_short) {
    fail_to_read (error, "the file is cut short");
    return NULL;
  }
  if (container.orientation > 0)
    gdk_pixbuf_set_option (stored, "orientation", (gchar[]){ '0' + container.orientation, 0 });

  GdkPixbuf *pixbuf = gdk_pixbuf_apply_embedded_orientation (stored);
  if (!pixbuf) {
    fail_to_read (error, "there is not enough memory for the photo");
    return NULL;
  }
  if (gdk_pixbuf_get_has_alpha (pixbuf))
    flatten (pixbuf);

  FiPhoto *self = g_atomic_rc_box_new0 (FiPhoto);
  self->pixbuf = pixbuf;
  self->full_side = MAX (sizing.width, sizing.height);
  self->image = (FiImage){
    .format = gdk_pixbuf_get_has_alpha (pixbuf) ? FI_FORMAT_RGBX : FI_FORMAT_RGB,
    .width = gdk_pixbuf_get_width (pixbuf),
    .height = gdk_pixbuf_get_height (pixbuf),
    .planes = { gdk_pixbuf_read_pixels (pixbuf) },
    .strides_bytes = { gdk_pixbuf_get_rowstride (pixbuf) },
  };
  return self;
}

FiPhoto *
fi_photo_load (const gchar *path, gint max_side, GError **error)
{
  g_autoptr (FiPhotoFile) file = fi_photo_open (path, error);

  return file ? fi_photo_decode (file, max_side, FI_MAX_PHOTO_PIXELS, error) : NULL;
}

static void
finalize (gpointer data)
{
  FiPhoto *self = data;

  g_object_unref (self->pixbuf);
}

void
fi_photo_free (FiPhoto *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

const FiImage *
fi_photo_get_image (const FiPhoto *self)
{
  return &self->image;
}

gint
fi_photo_get_full_side (const FiPhoto *self)
{
  return self->full_side;
}
