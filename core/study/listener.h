/* How long work tells its caller what is going on. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Both are called on the thread that started the work. */
typedef struct {
  void (*progress) (const gchar *label, gdouble done, gdouble total);
  void (*refuse) (const gchar *file, const GError *error, gpointer data); /* The work goes on. */
  gpointer data;
} FiListener;

G_END_DECLS
