#include "stores.h"

#include <string.h>
#include <unistd.h>

#define SERVER "FACEIDENT_TEST_SERVER"

gboolean
fi_test_is_on_server (void)
{
  return g_getenv (SERVER) != NULL;
}

void
fi_test_psql (const gchar *uri, const gchar *format, ...)
{
  va_list arguments;
  gint status;

  va_start (arguments, format);
  g_autofree gchar *sql = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  const gchar *argv[] = { "psql", "-Xq", "-d", uri, "-c", sql, NULL };
  if (!g_spawn_sync (NULL, (gchar **) argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
          NULL, NULL, NULL, NULL, &status, NULL) ||
      status != 0)
    g_error ("psql failed on: %s", sql);
}

static const gchar *
uri_of (const gchar *database)
{
  g_autofree gchar *uri = g_strconcat (g_getenv (SERVER), database, NULL);

  return g_intern_string (uri);
}

const gchar *
fi_test_new_location (const gchar *path)
{
  static guint n_made;

  if (!fi_test_is_on_server ())
    return g_intern_string (path);

  g_autofree gchar *database = g_strdup_printf ("test_%d_%u", getpid (), n_made++);
  fi_test_psql (uri_of ("postgres"), "CREATE DATABASE %s", database);
  return uri_of (database);
}

void
fi_test_take_away (const gchar *uri)
{
  const gchar *database = strrchr (uri, '/') + 1;

  fi_test_psql (uri_of ("postgres"), "ALTER DATABASE %s ALLOW_CONNECTIONS false", database);
  fi_test_psql (uri_of ("postgres"),
      "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '%s'",
      database);
}

void
fi_test_give_back (const gchar *uri)
{
  fi_test_psql (
      uri_of ("postgres"), "ALTER DATABASE %s ALLOW_CONNECTIONS true", strrchr (uri, '/') + 1);
}
