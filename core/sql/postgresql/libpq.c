#include "sql/postgresql/libpq.h"

#include <gmodule.h>

#define LIBRARY "libpq.so.5"

FiLibpq fi_pq;

static gpointer
load (gpointer unused)
{
  GModule *module = g_module_open (LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

#define AND_FIND(name) &&g_module_symbol (module, "PQ" #name, (gpointer *) &fi_pq.name)
  return module FI_LIBPQ_FUNCTIONS (AND_FIND) ? NULL : g_strdup (g_module_error ());
}

const gchar *
fi_libpq_load (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load, NULL);
}
