/* libFuzzer's entry points. $FACEIDENT_FUZZ names a kind of parser, and the seeds are written into
 * the folder $FACEIDENT_CORPUS, if that is set.
 *
 * An input's first byte picks a parser of that kind, and says how to take the rest: as the bytes to
 * parse, or as edits to a sound sample. Edits reach deep into files that are megabytes long. */
#include "parsers.h"

#define MAX_SEED_BYTES 65536
#define AS_EDITS 0x80

typedef struct {
  guint32 offset;
  guint8 action; /* How many of @bytes to write, or 0 to cut the file short. */
  guint8 bytes[4];
} __attribute__ ((packed)) Edit;

static const Parser *parsers;
static GPtrArray *samples;

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

static void
write_seed (guint8 first, gconstpointer rest, gsize size)
{
  const gchar *folder = g_getenv ("FACEIDENT_CORPUS");

  if (!folder)
    return;

  g_autofree gchar *path = g_strdup_printf ("%s/seed-%02x", folder, first);
  g_autoptr (GString) seed = g_string_new_len ((const gchar *) &first, 1);

  g_string_append_len (seed, rest, size);
  g_assert_true (g_file_set_contents (path, seed->str, seed->len, NULL));
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  parsers = parsers_of_kind (g_getenv ("FACEIDENT_FUZZ"));
  samples = g_ptr_array_new ();

  for (guint i = 0; parsers[i].parse; i++) {
    GBytes *sample = parsers[i].make_sample (parsers[i].variant);
    Edit edit = { .offset = g_bytes_get_size (sample) - 1, .action = 1 };

    if (!parsers[i].parse (parsers[i].variant, sample))
      g_error ("parser %u refuses its own sample", i);
    g_ptr_array_add (samples, sample);
    write_seed (i | AS_EDITS, &edit, sizeof edit);
    if (g_bytes_get_size (sample) < MAX_SEED_BYTES)
      write_seed (i, g_bytes_get_data (sample, NULL), g_bytes_get_size (sample));
  }
  return 0;
}

static GBytes *
apply_edits (GBytes *sample, const Edit *edits, gsize n_edits)
{
  gsize size = g_bytes_get_size (sample);
  guint8 *bytes = g_memdup2 (g_bytes_get_data (sample, NULL), size);

  for (gsize i = 0; i < n_edits && size > 0; i++) {
    gsize offset = edits[i].offset % size;

    if (edits[i].action == 0)
      size = offset;
    else
      memcpy (bytes + offset, edits[i].bytes, MIN (1u + (edits[i].action - 1) % 4, size - offset));
  }
  /* To its exact size, so that ASan sees a read past the end. */
  return g_bytes_new_take (g_realloc (bytes, size), size);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  if (size == 0)
    return 0;

  guint index = (data[0] & ~AS_EDITS) % samples->len;
  g_autoptr (GBytes) bytes = data[0] & AS_EDITS
      ? apply_edits (samples->pdata[index], (const Edit *) (data + 1), (size - 1) / sizeof (Edit))
      : g_bytes_new (data + 1, size - 1);

  parsers[index].parse (parsers[index].variant, bytes);
  return 0;
}
