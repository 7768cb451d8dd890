#include "visits/reading.h"

#include "cli/progress.h"
#include "history/forget.h"
#include "history/update.h"

void
history_options_clear (HistoryOptions *self)
{
  g_free (self->gallery);
  g_free (self->name);
  g_free (self->group);
  g_free (self->like);
  g_free (self->source);
  g_free (self->since);
  g_free (self->until);
}

static const gchar *
find_fault (const HistoryOptions *options, gint64 *group)
{
  if (options->name && !options->gallery)
    return "--name needs --gallery, since a history holds no names";
  if ((options->name != NULL) + (options->group != NULL) + (options->like != NULL) > 1)
    return "choose the person in one way only";
  if (options->group && !g_ascii_string_to_signed (options->group, 10, 1, G_MAXINT64, group, NULL))
    return "--group must be a group's number, from `faceident groups`";
  return NULL;
}

/* Days are not all as long. */
static gint64
add_day (gint64 time_us)
{
  g_autoptr (GDateTime) day = g_date_time_new_from_unix_local (time_us / G_USEC_PER_SEC);
  g_autoptr (GDateTime) next = day ? g_date_time_add_days (day, 1) : NULL;

  return next ? g_date_time_to_unix (next) * G_USEC_PER_SEC : G_MAXINT64;
}

FiVisitQuery *
history_make_query (const HistoryOptions *options, GError **error)
{
  gint64 group = 0, since_us = 0, until_us = 0;
  const gchar *fault = find_fault (options, &group);

  if (fault) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PARAMS, fault);
    return NULL;
  }
  if ((options->since && !fi_parse_time (options->since, &since_us, error)) ||
      (options->until && !fi_parse_time (options->until, &until_us, error)))
    return NULL;
  if (options->until && since_us == until_us && !strpbrk (options->until, "Tt "))
    until_us = add_day (since_us);

  FiVisitQuery *query = fi_visit_query_new ();
  fi_visit_query_set_name (query, options->name);
  fi_visit_query_set_group (query, group);
  fi_visit_query_set_like (query, options->like);
  fi_visit_query_set_source (query, options->source);
  fi_visit_query_set_since (query, since_us);
  fi_visit_query_set_until (query, until_us);
  return query;
}

void
history_show_updating (guint done, guint total, gpointer unused)
{
  cli_progress_show ("Preparing the history for these models", done, total);
}

/* Only comparing needs templates. What cannot be written, as on a full disk, can still be read. */
static void
update (FiHistory *history, gboolean will_compare)
{
  g_autoptr (GError) error = NULL;

  if (will_compare || fi_history_has_pending (history))
    fi_history_update (history, NULL, history_show_updating, NULL, &error);
  else
    fi_history_expire (history, &error);
  if (error && !g_error_matches (error, FI_ERROR, FI_ERROR_READ_ONLY))
    cli_message ("the history could not be brought up to date: %s", error->message);
}

FiHistory *
history_open (const gchar *location, FiOpenMode mode, const HistoryOptions *options, GError **error)
{
  if (!(options->false_alarm_rate > 0 && options->false_alarm_rate < 1)) {
    g_set_error_literal (
        error, FI_ERROR, FI_ERROR_PARAMS, "--false-alarm-rate must be above 0 and below 1");
    return NULL;
  }

  g_autoptr (FiHistory) history = fi_history_open (location, mode, NULL, error);
  g_autoptr (FiRoster) roster =
      history && options->gallery ? fi_roster_new (options->gallery, NULL, NULL) : NULL;

  if (!history ||
      (roster && !fi_roster_wait_with_progress (roster, NULL, cli_show_loading, NULL, error)))
    return NULL;
  for (GError *warning; roster && (warning = fi_roster_pop_warning (roster));
       g_error_free (warning))
    cli_message ("%s", warning->message);
  fi_history_set_roster (history, roster, options->false_alarm_rate);
  update (history, roster || options->like);
  return g_steal_pointer (&history);
}

gchar *
history_label_visit (const FiVisit *visit)
{
  if (visit->name)
    return g_strdup (visit->name);
  return visit->group != 0 ? g_strdup_printf ("Group %" G_GINT64_FORMAT, visit->group)
                           : g_strdup_printf ("(%s)", fi_status_name (visit->status));
}

gchar *
history_format_date (gint64 time_us)
{
  g_autoptr (GDateTime) date = g_date_time_new_from_unix_local (time_us / G_USEC_PER_SEC);

  return date ? g_date_time_format (date, "%F %T") : g_strdup ("-");
}
