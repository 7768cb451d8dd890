#include <stdio.h>

#include "cli/json.h"
#include "commands.h"

CliStatus
command_remove (gchar **words)
{
  gboolean json = FALSE;
  g_autofree gchar *photo = NULL;
  const GOptionEntry options[] = {
    { "photo", 0, 0, G_OPTION_ARG_STRING, &photo,
        "Erase only this photo, as `faceident list` numbers it", "ID" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY NAME", 2, 2,
          "Erases a person, or one of their photos, from a gallery file, for good.",
          "Examples:\n"
          "  faceident remove people.db 'Ada Lovelace'\n"
          "  faceident remove people.db 'Ada Lovelace' --photo 9\n",
          options, .json = &json });
  gint64 photo_id = 0;

  if (!arguments)
    return CLI_USAGE;
  if (photo && !g_ascii_string_to_signed (photo, 10, 1, G_MAXINT64, &photo_id, NULL)) {
    cli_message ("--photo must be a photo's number, from `faceident list`");
    return CLI_USAGE;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open (arguments[0], FI_OPEN_CHANGE, NULL, &error);
  guint n_erased;
  if (!gallery || !fi_gallery_remove (gallery, arguments[1], photo_id, &n_erased, &error))
    return cli_fail (error);

  g_autofree gchar *name = fi_name_normalise (arguments[1], NULL);
  if (json) {
    g_autoptr (JsonObject) line = json_object_new ();

    cli_json_set_text (line, "name", name);
    json_object_set_int_member (line, "erased", n_erased);
    cli_json_print (line);
  } else {
    printf ("Erased %u %s of %s\n", n_erased, n_erased == 1 ? "photo" : "photos", name);
  }
  return CLI_DONE;
}
