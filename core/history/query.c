#include "history/query.h"

G_DEFINE_BOXED_TYPE (FiVisitQuery, fi_visit_query, fi_visit_query_ref, fi_visit_query_unref)

FiVisitQuery *
fi_visit_query_new (void)
{
  return g_atomic_rc_box_new0 (FiVisitQuery);
}

FiVisitQuery *
fi_visit_query_ref (FiVisitQuery *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiVisitQuery *self = data;

  g_free (self->name);
  g_free (self->visit);
  g_free (self->like);
  g_free (self->source);
}

void
fi_visit_query_unref (FiVisitQuery *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

static void
set_text (gchar **field, const gchar *text)
{
  G_GNUC_UNUSED g_autofree gchar *former = *field;

  *field = g_strdup (text);
}

void
fi_visit_query_set_name (FiVisitQuery *self, const gchar *name)
{
  set_text (&self->name, name);
}

void
fi_visit_query_set_group (FiVisitQuery *self, gint64 group)
{
  self->group = group;
}

void
fi_visit_query_set_visit (FiVisitQuery *self, const gchar *uuid)
{
  set_text (&self->visit, uuid);
}

void
fi_visit_query_set_like (FiVisitQuery *self, const gchar *path)
{
  set_text (&self->like, path);
}

void
fi_visit_query_set_source (FiVisitQuery *self, const gchar *source)
{
  set_text (&self->source, source);
}

void
fi_visit_query_set_since (FiVisitQuery *self, gint64 since_us)
{
  self->since_us = since_us;
}

void
fi_visit_query_set_until (FiVisitQuery *self, gint64 until_us)
{
  self->until_us = until_us;
}

void
fi_visit_query_set_after (FiVisitQuery *self, gint64 serial)
{
  self->after = serial;
}

gboolean
fi_visit_query_is_empty (const FiVisitQuery *self)
{
  return !self->name && !self->visit && !self->like && !self->source && !self->group &&
      !self->after && !self->since_us && !self->until_us;
}

gboolean
fi_parse_time (const gchar *text, gint64 *time_us, GError **error)
{
  /* GLib wants a time, and wants its seconds. */
  g_autoptr (GRegex) no_seconds = g_regex_new ("([Tt ]\\d\\d:\\d\\d)(?=$|[Z+-])", 0, 0, NULL);
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  g_autofree gchar *whole = strpbrk (valid, "Tt ")
      ? g_regex_replace (no_seconds, valid, -1, 0, "\\1:00", 0, NULL)
      : g_strconcat (valid, "T00:00:00", NULL);
  g_autoptr (GTimeZone) local = g_time_zone_new_local ();
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (whole, local);

  if (!time) {
    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
        "\"%s\" is no ISO 8601 date or time, such as 2026-05-31 or 2026-05-31T18:30", valid);
    return FALSE;
  }
  /* A query takes 0 for no time at all. */
  *time_us = g_date_time_to_unix (time) * G_USEC_PER_SEC + g_date_time_get_microsecond (time);
  *time_us -= *time_us == 0;
  return TRUE;
}

gchar *
fi_format_time (gint64 time_us)
{
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) date = g_date_time_add (epoch, time_us);
  g_autofree gchar *seconds = date ? g_date_time_format (date, "%Y-%m-%dT%H:%M:%S") : NULL;

  return date ? g_strdup_printf ("%s.%03dZ", seconds, g_date_time_get_microsecond (date) / 1000)
              : NULL;
}

gchar *
fi_cursor_format (FiCursor cursor)
{
  return g_strdup_printf ("%" G_GINT64_FORMAT "_%" G_GINT64_FORMAT, cursor.key, cursor.id);
}

void
fi_cursor_parse (FiHistory *history, const gchar *text, FiCursor *cursor)
{
  if (!text)
    return;

  g_auto (GStrv) parts = g_strsplit (text, "_", 2);
  if (g_strv_length (parts) != 2 ||
      !g_ascii_string_to_signed (parts[0], 10, G_MININT64, G_MAXINT64, &cursor->key, NULL) ||
      !g_ascii_string_to_signed (parts[1], 10, 0, G_MAXINT64, &cursor->id, NULL))
    fi_sql_fail (history->sql, FI_ERROR_PARAMS, "the cursor is not one that a page gave");
}
