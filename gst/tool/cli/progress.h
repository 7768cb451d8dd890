/* A progress bar on standard error, drawn only on a terminal and only once work proves long. Any
 * thread may call. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Cheap enough to call for every item. */
void cli_progress_show (const gchar *label, gdouble done, gdouble total);

/* Wipes the bar: call it before printing, and when the work ends. */
void cli_progress_hide (void);

G_END_DECLS
