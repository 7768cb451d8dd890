#include "sql/postgresql/libpq.h"

#include <gmodule.h>

#define LIBRARY "libpq.so.5"
#define OPENSSL_INIT_NO_ATEXIT 0x80000

FiLibpq fi_pq;

/* Threads that nobody joins, such as a roster's, may be inside libpq when the process exits, so
 * OpenSSL must not free its state then. */
static void
keep_openssl_at_exit (GModule *libpq)
{
  gint (*init_crypto) (guint64 options, gconstpointer settings);

  if (g_module_symbol (libpq, "OPENSSL_init_crypto", (gpointer *) &init_crypto))
    init_crypto (OPENSSL_INIT_NO_ATEXIT, NULL);
}

static gpointer
load (gpointer unused)
{
  GModule *module = g_module_open (LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  if (module)
    keep_openssl_at_exit (module);
#define AND_FIND(name) &&g_module_symbol (module, "PQ" #name, (gpointer *) &fi_pq.name)
  return module FI_LIBPQ_FUNCTIONS (AND_FIND) ? NULL : g_strdup (g_module_error ());
}

const gchar *
fi_libpq_load (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load, NULL);
}
