#include "held.h"

#include "faceident.h"

static GRWLock gate;

/* The linker's --wrap sends the calls of fi_gallery_open() to the second of these. */
__typeof__ (fi_gallery_open) open_now __asm__("__real_fi_gallery_open");
__typeof__ (fi_gallery_open) open_when_released __asm__("__wrap_fi_gallery_open");

FiGallery *
open_when_released (const gchar *path, FiOpenMode mode, const gchar *model_dir, GError **error)
{
  g_rw_lock_reader_lock (&gate);
  g_rw_lock_reader_unlock (&gate);
  return open_now (path, mode, model_dir, error);
}

void
fi_test_hold_galleries (void)
{
  g_rw_lock_writer_lock (&gate);
}

void
fi_test_release_galleries (void)
{
  g_rw_lock_writer_unlock (&gate);
}
