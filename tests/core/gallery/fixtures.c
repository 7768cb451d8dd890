#include "core/gallery/fixtures.h"

#include "face/subject.h"
#include "gallery/entry.h"
#include "gallery/packing.h"

static FiScratch *scratch;

void
fi_test_enter_scratch (void)
{
  scratch = fi_scratch_new ();
  fail_unless (chdir (scratch) == 0);
}

void
fi_test_leave_scratch (void)
{
  g_clear_pointer (&scratch, fi_scratch_free);
}

FiGallery *
fi_test_gallery (const gchar *path, FiOpenMode mode)
{
  g_autoptr (GError) error = NULL;
  FiGallery *gallery = fi_gallery_open (path, mode, NULL, &error);

  fi_assert_ok (error);
  return gallery;
}

FiSnapshot *
fi_test_snapshot (const gchar *path, const FiSnapshot *earlier)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_test_gallery (path, FI_OPEN_READ);
  FiSnapshot *snapshot =
      fi_snapshot_load (gallery, &(FiSnapshotParams){ .earlier = earlier }, &error);

  fi_assert_ok (error);
  return snapshot;
}

gint64
fi_test_enroll (FiGallery *gallery, const gchar *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiPhoto) photo = fi_test_photo (FI_TEST_HOPPER);
  gint64 id = fi_gallery_enroll_image (
      gallery, fi_photo_get_image (photo), "hopper.jpg", &(FiEnrollParams){ .name = name }, &error);

  fi_assert_ok (error);
  return id;
}

void
fi_test_copy (const gchar *from, const gchar *folder, const gchar *relative)
{
  g_autofree gchar *to = g_build_filename (folder, relative, NULL);
  g_autofree gchar *parent = g_path_get_dirname (to), *bytes = NULL;
  gsize size;

  fail_unless (g_mkdir_with_parents (parent, 0755) == 0);
  fail_unless (g_file_get_contents (from, &bytes, &size, NULL));
  fail_unless (g_file_set_contents_full (to, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

void
fi_test_add_record (
    GArray *records, GPtrArray *entries, const gchar *name, GBytes *portrait, GBytes *template)
{
  g_autofree gchar *file = g_strdup_printf ("%s/%u.jpg", name, entries->len);
  gchar *digest = g_compute_checksum_for_string (G_CHECKSUM_MD5, file, -1);
  FiRecord record = {
    .entry = fi_entries_add (entries, file),
    .digest = g_bytes_new_take (digest, strlen (digest)),
    .portrait = g_bytes_ref (portrait),
    .template = g_bytes_ref (template),
  };

  record.entry->name = g_strdup (name);
  g_array_append_val (records, record);
}

GBytes *
fi_test_random_bytes (GRand *rand, gsize size)
{
  guint8 *bytes = g_malloc (size);

  for (gsize i = 0; i < size; i++)
    bytes[i] = g_rand_int (rand);
  return g_bytes_new_take (bytes, size);
}

GBytes *
fi_test_packed_portrait (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, &error);
  g_autoptr (FiPortrait) portrait =
      engine ? fi_subject_load (engine, FI_TEST_HOPPER, 0, FALSE, &error) : NULL;
  GBytes *packed = portrait ? fi_portrait_pack (portrait, &error) : NULL;

  fi_assert_ok (error);
  return packed;
}
