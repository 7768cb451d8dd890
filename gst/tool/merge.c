#include <stdio.h>

#include "cli/json.h"
#include "commands.h"

CliStatus
command_merge (gchar **words)
{
  gboolean json = FALSE;
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY NAME INTO", 3, 3,
          "Joins two names that are one person. NAME's photos go to INTO, whose id stays.",
          "Example:\n  faceident merge people.db 'Ada Byron' 'Ada Lovelace'\n", .json = &json });

  if (!arguments)
    return CLI_USAGE;

  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open (arguments[0], FI_OPEN_CHANGE, NULL, &error);
  if (!gallery || !fi_gallery_merge (gallery, arguments[1], arguments[2], &error))
    return cli_fail (error);

  g_autofree gchar *old_name = fi_name_normalise (arguments[1], NULL);
  g_autofree gchar *name = fi_name_normalise (arguments[2], NULL);
  if (json) {
    g_autoptr (JsonObject) line = json_object_new ();

    cli_json_set_text (line, "name", name);
    cli_json_set_text (line, "merged", old_name);
    cli_json_print (line);
  } else {
    printf ("Merged %s into %s\n", old_name, name);
  }
  return CLI_DONE;
}
