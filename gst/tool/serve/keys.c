#include "serve/keys.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const gchar *const path_keys[] = { "gallery", "history", "model-dir", "token-file",
  "tls-certificate", "tls-key", "password-file", "ca-file", NULL };

/* GKeyFile would quote a bad line, and would merge two sections of one name without a word. */
static const gchar *
find_fault (gchar *line, GHashTable *headings)
{
  g_autoptr (GKeyFile) trial = g_key_file_new ();
  g_autofree gchar *alone = g_strconcat ("[section]\n", g_strstrip (line), NULL);

  if (!g_utf8_validate (line, -1, NULL))
    return "is not UTF-8";
  if (*line == '\0' || *line == '#')
    return NULL;
  if (!g_key_file_load_from_data (trial, alone, -1, G_KEY_FILE_NONE, NULL) ||
      !g_regex_match_simple ("^(\\[|[\\w-]+\\s*=)", line, 0, 0))
    return "is none of [section], key=value and # comment";
  if (*line == '[')
    return g_hash_table_add (headings, line) ? NULL : "repeats an earlier section";
  return g_hash_table_size (headings) > 0 ? NULL : "comes before any section, such as [faceident]";
}

gboolean
serve_keys_load (ServeKeys *self, const gchar *path, GError **error)
{
  g_autofree gchar *contents = NULL;

  if (!g_file_get_contents (path, &contents, NULL, error))
    return FALSE;

  const gchar *text =
      contents + (g_str_has_prefix (contents, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autoptr (GHashTable) headings = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; lines[i]; i++) {
    const gchar *fault = find_fault (lines[i], headings);

    if (fault) {
      g_set_error (
          error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE, "%s: line %u %s", path, i + 1, fault);
      return FALSE;
    }
  }

  g_autofree gchar *stripped = g_strjoinv ("\n", lines);
  self->folder = g_path_get_dirname (path);
  self->file = g_key_file_new ();
  return g_key_file_load_from_data (self->file, stripped, -1, G_KEY_FILE_KEEP_COMMENTS, error);
}

void
serve_keys_clear (ServeKeys *self)
{
  g_clear_pointer (&self->file, g_key_file_unref);
  g_clear_pointer (&self->folder, g_free);
}

gchar *
serve_keys_resolve (const ServeKeys *self, const gchar *path)
{
  return strstr (path, "://") ? g_strdup (path) : g_canonicalize_filename (path, self->folder);
}

static gchar *
describe_values (GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_UINT (spec))
    return g_strdup_printf ("a whole number from %u to %u", G_PARAM_SPEC_UINT (spec)->minimum,
        G_PARAM_SPEC_UINT (spec)->maximum);
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    return g_strdup_printf ("a number from %g to %g", G_PARAM_SPEC_DOUBLE (spec)->minimum,
        G_PARAM_SPEC_DOUBLE (spec)->maximum);
  if (!G_IS_PARAM_SPEC_ENUM (spec))
    return g_strdup (
        G_IS_PARAM_SPEC_BOOLEAN (spec) ? "true or false" : "given a value, or left out");

  const GEnumClass *choices = G_PARAM_SPEC_ENUM (spec)->enum_class;
  GString *words = g_string_new (choices->values[0].value_nick);
  for (guint i = 1; i < choices->n_values; i++)
    g_string_append_printf (words, " or %s", choices->values[i].value_nick);
  return g_string_free (words, FALSE);
}

static gboolean
parse_value (const ServeKeys *self, GParamSpec *spec, const gchar *text, GValue *value)
{
  if (!*text)
    return g_str_equal (spec->name, "zones");
  if (g_strv_contains (path_keys, spec->name))
    g_value_take_string (value, serve_keys_resolve (self, text));
  else if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (value, text);
  else
    return gst_value_deserialize (value, text) && !g_param_value_validate (spec, value);
  return TRUE;
}

static gboolean
set_key (const ServeKeys *self, GstStructure *values, GParamSpec *spec, const gchar *text,
    GError **error)
{
  g_auto (GValue) value = G_VALUE_INIT;

  if (!parse_value (self, spec, text, g_value_init (&value, spec->value_type))) {
    g_autofree gchar *wanted = describe_values (spec);

    g_set_error (error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE, "%s must be %s",
        spec->name, wanted);
    return FALSE;
  }
  gst_structure_set_value (values, spec->name, &value);
  return TRUE;
}

/* Not those that it inherits, such as `name`. */
static GParamSpec *
find_property (GstElement *element, const gchar *key)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), key);

  return spec && spec->owner_type == G_OBJECT_TYPE (element) && (spec->flags & G_PARAM_WRITABLE)
      ? spec
      : NULL;
}

GstStructure *
serve_keys_read (const ServeKeys *self, const gchar *heading, GParamSpec **own,
    GstStructure *properties, GError **error)
{
  g_autoptr (GstStructure) values = gst_structure_new_empty ("keys");
  g_autoptr (GHashTable) specs =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_param_spec_unref);
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make (gst_structure_get_name (properties), NULL));
  g_auto (GStrv) keys = g_key_file_get_keys (self->file, heading, NULL, NULL);

  for (GParamSpec **spec = own; *spec; spec++) {
    const GValue *usual = g_param_spec_get_default_value (*spec);

    g_hash_table_insert (specs, (gpointer) (*spec)->name, g_param_spec_ref_sink (*spec));
    if (!G_VALUE_HOLDS_STRING (usual))
      gst_structure_set_value (values, (*spec)->name, usual);
    else if (g_value_get_string (usual))
      set_key (self, values, *spec, g_value_get_string (usual), NULL);
  }

  for (gchar **key = keys; key && *key; key++) {
    g_autofree gchar *text = g_key_file_get_value (self->file, heading, *key, NULL);
    GParamSpec *own_spec = g_hash_table_lookup (specs, *key);
    GParamSpec *spec = own_spec ? own_spec : find_property (element, *key);

    if (!spec) {
      g_set_error (
          error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_KEY_NOT_FOUND, "takes no key \"%s\"", *key);
      return NULL;
    }
    if (!set_key (self, own_spec ? values : properties, spec, text, error))
      return NULL;
  }
  return g_steal_pointer (&values);
}
