#include "cli/json.h"
#include "cli/table.h"
#include "commands.h"

/* @entries are all of one person. */
static void
print_person (FiEntry *const *entries, guint n_entries)
{
  g_autoptr (JsonObject) person = json_object_new ();
  JsonArray *photos = json_array_sized_new (n_entries);

  for (guint i = 0; i < n_entries; i++) {
    JsonObject *photo = json_object_new ();

    cli_json_set_id (photo, "id", entries[i]->photo_id);
    cli_json_set_text (photo, "file", entries[i]->file);
    json_array_add_object_element (photos, photo);
  }
  cli_json_set_id (person, "id", entries[0]->person_id);
  cli_json_set_text (person, "name", entries[0]->name);
  json_object_set_array_member (person, "photos", photos);
  cli_json_print (person);
}

static void
print_json (FiEntry *const *entries, guint n_entries)
{
  for (guint start = 0, end = 1; end <= n_entries; end++) {
    if (end == n_entries || !g_str_equal (entries[end]->name, entries[start]->name)) {
      print_person (entries + start, end - start);
      start = end;
    }
  }
}

static void
print_table (FiEntry *const *entries, guint n_entries)
{
  g_autoptr (CliTable) table =
      cli_table_new ((const gchar *[]){ "ID", "NAME", "PHOTO", "FILE", NULL });

  for (guint i = 0; i < n_entries; i++) {
    cli_table_add_id (table, entries[i]->person_id);
    cli_table_add (table, "%s", entries[i]->name);
    cli_table_add_id (table, entries[i]->photo_id);
    cli_table_add (table, "%s", entries[i]->file);
  }
  cli_table_print (table);
}

CliStatus
command_list (gchar **words)
{
  gboolean json = FALSE;
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY", 1, 1,
          "Lists the people in a gallery file or folder, and their photos.", .json = &json });

  if (!arguments)
    return CLI_USAGE;

  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open (arguments[0], FI_OPEN_READ, NULL, &error);
  g_autoptr (GPtrArray) entries = gallery ? fi_gallery_list (gallery, &error) : NULL;
  if (!entries)
    return cli_fail (error);

  FiEntry *const *all = (FiEntry *const *) entries->pdata;
  guint n_named = 0;
  while (n_named < entries->len && all[n_named]->name)
    n_named++;
  (json ? print_json : print_table) (all, n_named);
  for (guint i = n_named; i < entries->len; i++)
    cli_message ("%s: %s", all[i]->file, all[i]->error->message);
  if (entries->len == 0) {
    g_autofree gchar *name = fi_location_describe (arguments[0]);

    cli_message ("%s has nobody in it", name);
  }
  return n_named == entries->len ? CLI_DONE : CLI_FAILED;
}
