/* libpq, loaded when a server is first named, so that nobody else pays for it and for the TLS,
 * Kerberos and LDAP libraries that it brings. */
#pragma once

#include <glib.h>
#include <libpq-fe.h>

G_BEGIN_DECLS

/* clang-format off */
#define FI_LIBPQ_FUNCTIONS(X) \
  X (clear) X (connectdbParams) X (conninfoFree) X (conninfoParse) X (consumeInput) \
  X (errorMessage) X (finish) X (flush) X (fname) X (freemem) X (ftype) X (getResult) \
  X (getisnull) X (getlength) X (getvalue) X (isBusy) X (notifies) X (ntuples) X (pingParams) \
  X (resultErrorField) X (resultStatus) X (sendPrepare) X (sendQuery) X (sendQueryPrepared) \
  X (setNoticeProcessor) X (setSingleRowMode) X (setnonblocking) X (socket) X (status)
/* clang-format on */

/* fi_pq.clear is PQclear(), and so on. */
#define FI_LIBPQ_FIELD(name) __typeof__ (PQ##name) *name;
typedef struct {
  FI_LIBPQ_FUNCTIONS (FI_LIBPQ_FIELD)
} FiLibpq;

extern FiLibpq fi_pq;

/* Fills fi_pq and returns NULL, or says why it cannot. Any thread may call. */
const gchar *fi_libpq_load (void);

static inline void
fi_pq_clear (PGresult *result)
{
  fi_pq.clear (result);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PGresult, fi_pq_clear)

G_END_DECLS
