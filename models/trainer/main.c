/* Makes models/parts.model; see models/README.md. */
#include "faceident/batch.h"
#include "trainer.h"

static GPtrArray *
find_photos (const gchar *folder, GError **error)
{
  g_autoptr (GPtrArray) photos = fi_find_photos ((const gchar *[]){ folder, NULL }, FI_FIND_NAMED);

  if (photos->len < 2) {
    g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND, "%s is no folder of named photos", folder);
    return NULL;
  }
  return g_steal_pointer (&photos);
}

static gboolean
train (Trainer *self, const gchar *pupils_folder, const gchar *strangers_folder, GError **error)
{
  g_autoptr (GPtrArray) pupils = find_photos (pupils_folder, error);
  g_autoptr (GPtrArray) strangers = pupils ? find_photos (strangers_folder, error) : NULL;

  if (!strangers || !fi_algebra_load (error) || !fit_shape (self, pupils, error) ||
      !collect_pupils (self, pupils, error) || !collect_strangers (self, strangers, error))
    return FALSE;
  g_printerr ("Fitting to %u pictures of pupils and %u of strangers\n", self->pupils->len,
      self->strangers->len);

  hold_out_strangers (self);
  for (FiChannelId id = 0; id < FI_N_CHANNELS; id++)
    fit_channel (self, id);
  fit_cover_net (self);
  fit_setting (self);
  fit_scales (self);
  return TRUE;
}

static gboolean
save (const FiPartsModel *model, const gchar *path, GError **error)
{
  g_autoptr (GBytes) file = fi_parts_model_write (model);

  return g_file_set_contents (path, g_bytes_get_data (file, NULL), g_bytes_get_size (file), error);
}

int
main (int argc, char **argv)
{
  if (argc != 4) {
    g_printerr ("Usage: train-parts PUPILS_FOLDER STRANGERS_FOLDER MODEL_FILE\n");
    return 2;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, &error);
  g_autoptr (FiGaborBank) bank = fi_appearance_bank_new ();
  g_autoptr (FiPartsModel) model = fi_parts_model_new ();
  g_autoptr (GPtrArray) pupils = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) strangers = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) held_out = g_ptr_array_new_with_free_func (g_free);
  Trainer trainer = { engine, bank, model, pupils, strangers, held_out };

  if (!engine || !train (&trainer, argv[1], argv[2], &error) || !save (model, argv[3], &error)) {
    g_printerr ("train-parts: %s\n", error->message);
    return 1;
  }
  return 0;
}
