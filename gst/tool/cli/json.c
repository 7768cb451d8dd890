#include "cli/json.h"

#include <stdio.h>

#include "cli/progress.h"

void
cli_json_set_text (JsonObject *object, const gchar *key, const gchar *text)
{
  g_autofree gchar *valid = text ? g_utf8_make_valid (text, -1) : NULL;

  json_object_set_string_member (object, key, valid);
}

void
cli_json_set_id (JsonObject *object, const gchar *key, gint64 id)
{
  if (id != 0)
    json_object_set_int_member (object, key, id);
  else
    json_object_set_null_member (object, key);
}

void
cli_json_set_entry (JsonObject *object, const FiEntry *entry)
{
  cli_json_set_text (object, "file", entry->file);
  cli_json_set_id (object, "id", entry->person_id);
  cli_json_set_text (object, "name", entry->name);
  cli_json_set_id (object, "photo", entry->photo_id);
}

const gchar *
cli_finding_name (FiFindingKind kind)
{
  static const gchar *const kinds[] = {
    [FI_FINDING_DAMAGE] = "damage",
    [FI_FINDING_POOR_PHOTO] = "poor-photo",
    [FI_FINDING_ODD_PHOTO] = "odd-photo",
    [FI_FINDING_SAME_PERSON] = "same-person",
    [FI_FINDING_SECOND_FACE] = "second-face",
  };

  return kinds[kind];
}

JsonObject *
cli_json_describe_finding (const FiFinding *finding)
{
  JsonObject *line = json_object_new ();

  cli_json_set_text (line, "finding", cli_finding_name (finding->kind));
  cli_json_set_text (line, "message", finding->message);
  if (finding->entry)
    cli_json_set_entry (line, finding->entry);
  if (finding->other) {
    JsonObject *other = json_object_new ();

    cli_json_set_entry (other, finding->other);
    json_object_set_object_member (line, "other", other);
  }
  return line;
}

gchar *
cli_json_format (JsonObject *object)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  g_autoptr (JsonGenerator) generator = json_generator_new ();
  GString *line = g_string_new (NULL);

  json_generator_set_root (generator, root);
  json_generator_to_gstring (generator, line);
  /* json-glib 1.6 leaves this one control character bare. */
  g_string_replace (line, "\x1f", "\\u001f", 0);
  return g_string_free (line, FALSE);
}

void
cli_json_print (JsonObject *object)
{
  g_autofree gchar *line = cli_json_format (object);

  cli_progress_hide ();
  puts (line);
}
