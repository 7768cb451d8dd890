#include "sql/location.h"

gboolean
fi_location_is_server (const gchar *location)
{
  return g_str_has_prefix (location, "postgresql://") || g_str_has_prefix (location, "postgres://");
}

/* A password may hold any character, escaped or not, so this cuts all that could be part of one. */
gchar *
fi_location_describe (const gchar *location)
{
  const gchar *authority = g_uri_peek_scheme (location) ? strstr (location, "://") : NULL;

  if (!authority)
    return g_strdup (location);

  const gchar *colon = strchr (authority + 1, ':'), *at = strrchr (authority, '@');
  const gchar *parameter = strcasestr (authority, "password=");
  const gchar *end = parameter ? parameter : strchr (authority, '\0');
  while (parameter && end > authority && !strchr ("?&:", *end))
    end--;

  GString *name = g_string_new_len (location, end - location);
  if (colon && at && colon < MIN (at, end))
    g_string_erase (name, colon - location, MIN (at, end) - colon);
  return g_string_free (name, FALSE);
}

gchar *
fi_path_make_absolute (const gchar *path)
{
  g_autofree gchar *here = g_get_current_dir ();

  /* An empty path names nothing, and ".." after a link does not undo it. */
  if (!*path || strstr (path, ".."))
    return !*path || g_path_is_absolute (path) ? g_strdup (path)
                                               : g_build_filename (here, path, NULL);
  return g_canonicalize_filename (path, here);
}

gchar *
fi_location_make_absolute (const gchar *location)
{
  return fi_location_is_server (location) ? g_strdup (location) : fi_path_make_absolute (location);
}
