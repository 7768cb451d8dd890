/* A connection to a server, on which no wait is without a limit. Failures go to fi_sql_fail(). */
#pragma once

#include "sql/driver.h"
#include "sql/postgresql/libpq.h"

G_BEGIN_DECLS

/* How long a server may say nothing before it counts as lost: when it has nothing to work out, and
 * when it has, or waits for a lock. */
#define FI_BRIEF_SILENCE_MS 5000
#define FI_LONG_SILENCE_MS 120000

typedef struct {
  FiSql parent;
  PGconn *handle;   /* NULL while the server is lost. */
  guint generation; /* Rises with each connection that is made. */
  FiRows *reader;   /* The rows that the results under way belong to, or NULL. */
} FiSession;

void fi_session_connect (FiSession *self);
void fi_session_close (FiSession *self);

/* Discards any results under way, and returns whether a request may be sent. */
gboolean fi_session_settle (FiSession *self);

/* The next result of the request that was sent, or NULL after the last one or a failure. */
PGresult *fi_session_receive (FiSession *self, guint silence_ms);

/* Runs statements in PostgreSQL's own dialect. Returns the first value that the last one gave, as a
 * number, or 0. */
gint64 fi_session_run (FiSession *self, guint silence_ms, const gchar *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Fails with libpq's reason, unless @sent. */
gboolean fi_session_check_sent (FiSession *self, gboolean sent);

G_END_DECLS
