#include "sql/postgresql/session.h"

#include <errno.h>
#include <poll.h>

#define CONNECT_TIMEOUT_S 5

/* Both ends give up on a silent peer after some ten seconds. The server thereby frees the lock of a
 * writer whose machine has vanished. */
#define KEEPALIVE_IDLE_S "5"
#define KEEPALIVE_INTERVAL_S "2"
#define KEEPALIVE_COUNT "3"

void
fi_session_close (FiSession *self)
{
  if (self->handle)
    fi_pq.finish (g_steal_pointer (&self->handle));
  self->reader = NULL;
}

/* libpq goes on to hints, on lines of their own. */
static void
lose (FiSession *self, FiError code, const gchar *reason)
{
  fi_sql_fail (
      &self->parent, code, "%s: %.*s", self->parent.name, (gint) strcspn (reason, "\n"), reason);
  fi_session_close (self);
}

gboolean
fi_session_check_sent (FiSession *self, gboolean sent)
{
  if (!sent)
    lose (self, FI_ERROR_UNAVAILABLE, fi_pq.errorMessage (self->handle));
  return sent;
}

/* Returns whether the next result is in hand. */
static gboolean
await_result (FiSession *self, guint silence_ms)
{
  while (self->handle) {
    gint unsent = fi_pq.flush (self->handle);
    struct pollfd socket = { fi_pq.socket (self->handle), POLLIN | (unsent ? POLLOUT : 0), 0 };

    if (!unsent && !fi_pq.isBusy (self->handle))
      return TRUE;
    if (unsent >= 0 && TEMP_FAILURE_RETRY (poll (&socket, 1, silence_ms)) <= 0)
      lose (self, FI_ERROR_UNAVAILABLE, "the server does not answer");
    else
      fi_session_check_sent (self, unsent >= 0 && fi_pq.consumeInput (self->handle));
  }
  return FALSE;
}

static void
fail_as_told (FiSession *self, const PGresult *result)
{
  /* By the start of their SQLSTATE. */
  static const struct {
    const gchar *state;
    FiError code;
  } causes[] = {
    { "08", FI_ERROR_UNAVAILABLE },    /* The connection broke. */
    { "57", FI_ERROR_UNAVAILABLE },    /* The server is stopping, or was told to cancel. */
    { "55P03", FI_ERROR_UNAVAILABLE }, /* Another writer took too long. */
    { "25006", FI_ERROR_READ_ONLY },
    { "42501", FI_ERROR_READ_ONLY }, /* The role lacks a privilege. */
  };
  const gchar *state = fi_pq.resultErrorField (result, PG_DIAG_SQLSTATE);
  FiError code = self->parent.kind->fault;

  if (!fi_session_check_sent (self, state != NULL))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++) {
    if (g_str_has_prefix (state, causes[i].state))
      code = causes[i].code;
  }
  fi_sql_fail (&self->parent, code, "%s: %s", self->parent.name,
      fi_pq.resultErrorField (result, PG_DIAG_MESSAGE_PRIMARY));
}

PGresult *
fi_session_receive (FiSession *self, guint silence_ms)
{
  while (await_result (self, silence_ms)) {
    g_autoptr (PGresult) result = fi_pq.getResult (self->handle);

    if (!result || fi_pq.resultStatus (result) != PGRES_FATAL_ERROR)
      return g_steal_pointer (&result);
    fail_as_told (self, result);
  }
  return NULL;
}

gboolean
fi_session_settle (FiSession *self)
{
  for (PGresult *result; (result = fi_session_receive (self, FI_LONG_SILENCE_MS));)
    fi_pq.clear (result);
  self->reader = NULL;
  return self->handle && !self->parent.error;
}

gint64
fi_session_run (FiSession *self, guint silence_ms, const gchar *format, ...)
{
  va_list arguments;
  gint64 value = 0;

  va_start (arguments, format);
  g_autofree gchar *sql = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (!fi_session_settle (self) ||
      !fi_session_check_sent (self, fi_pq.sendQuery (self->handle, sql)))
    return 0;
  for (PGresult *result; (result = fi_session_receive (self, silence_ms)); fi_pq.clear (result))
    value = fi_pq.ntuples (result) ? g_ascii_strtoll (fi_pq.getvalue (result, 0, 0), NULL, 10) : 0;
  return value;
}

/* libpq's own complaints would quote the URI, and it reads the rest of a password that has a bare @
 * or / as a host or a port, which it then names. */
static gboolean
is_well_formed (const gchar *uri)
{
  const gchar *authority = strstr (uri, "//") + 2;
  const gchar *at = strrchr (authority, '@'), *colon = strchr (authority, ':');
  gchar *complaint = NULL;
  PQconninfoOption *options = fi_pq.conninfoParse (uri, &complaint);
  gboolean is_parsed = options != NULL;

  fi_pq.conninfoFree (options);
  fi_pq.freemem (complaint);
  if (at && authority + strcspn (authority, "@/?") < at)
    return is_parsed && authority[strcspn (authority, "@/")] == '/' && !(colon && colon < at);
  return is_parsed;
}

static void
ignore_notice (gpointer data, const gchar *message)
{
}

void
fi_session_connect (FiSession *self)
{
  const gchar *timeout = g_getenv ("PGCONNECT_TIMEOUT"), *absence = fi_libpq_load ();
  /* The URI overrides what stands before it. */
  const gchar *const keys[] = { "fallback_application_name", "connect_timeout", "keepalives_idle",
    "keepalives_interval", "keepalives_count", "dbname", "client_encoding", NULL };
  const gchar *const values[] = { "faceident", timeout ? timeout : G_STRINGIFY (CONNECT_TIMEOUT_S),
    KEEPALIVE_IDLE_S, KEEPALIVE_INTERVAL_S, KEEPALIVE_COUNT, self->parent.location, "UTF8", NULL };
  FiSql *database = &self->parent;

  if (absence)
    fi_sql_fail (database, database->kind->fault, "%s needs libpq (Debian's libpq5): %s",
        database->name, absence);
  else if (!is_well_formed (database->location))
    fi_sql_fail (database, database->kind->fault,
        "%s is not a URI that libpq takes: check its parameters, and write @ / ? & %% within a "
        "value as %%40 %%2F %%3F %%26 %%25",
        database->name);
  if (database->error)
    return;

  gint64 deadline_us = g_get_monotonic_time () + (CONNECT_TIMEOUT_S - 1) * G_USEC_PER_SEC;
  self->handle = fi_pq.connectdbParams (keys, values, TRUE);
  self->generation++;
  if (fi_pq.status (self->handle) != CONNECTION_OK) {
    /* A server that is up, and turns us away from the start, will not be waited out. */
    gboolean is_refused = !database->is_open && g_get_monotonic_time () < deadline_us &&
        fi_pq.pingParams (keys, values, TRUE) == PQPING_OK;

    lose (self, is_refused ? database->kind->fault : FI_ERROR_UNAVAILABLE,
        fi_pq.errorMessage (self->handle));
    return;
  }

  fi_pq.setNoticeProcessor (self->handle, ignore_notice, NULL);
  fi_pq.setnonblocking (self->handle, TRUE);
  fi_session_run (self, FI_BRIEF_SILENCE_MS,
      "SET search_path = faceident_%s; SET jit = off; SET tcp_keepalives_idle = " KEEPALIVE_IDLE_S
      "; SET tcp_keepalives_interval = " KEEPALIVE_INTERVAL_S
      "; SET tcp_keepalives_count = " KEEPALIVE_COUNT,
      database->kind->noun);
  if (database->error)
    fi_session_close (self);
}
