#include <stdio.h>

#include "cli/json.h"
#include "commands.h"

CliStatus
command_rename (gchar **words)
{
  gboolean json = FALSE;
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY OLD NEW", 3, 3,
          "Changes a person's name in a gallery file. Their id and photos stay.",
          "Example:\n  faceident rename people.db 'Ada Byron' 'Ada Lovelace'\n", .json = &json });

  if (!arguments)
    return CLI_USAGE;

  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open (arguments[0], FI_OPEN_CHANGE, NULL, &error);
  if (!gallery || !fi_gallery_rename (gallery, arguments[1], arguments[2], &error))
    return cli_fail (error);

  g_autofree gchar *old_name = fi_name_normalise (arguments[1], NULL);
  g_autofree gchar *name = fi_name_normalise (arguments[2], NULL);
  if (json) {
    g_autoptr (JsonObject) line = json_object_new ();

    cli_json_set_text (line, "name", name);
    cli_json_set_text (line, "was", old_name);
    cli_json_print (line);
  } else {
    printf ("%s is now %s\n", old_name, name);
  }
  return CLI_DONE;
}
