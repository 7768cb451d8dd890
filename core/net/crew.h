/* Threads that share out tasks. They sleep rather than spin while they wait, unlike XNNPACK's own,
 * which run many times slower than one thread as soon as anything else wants a core. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _FiCrew FiCrew;

/* @n_threads counts the caller's; 0 is one a core. */
FiCrew *fi_crew_new (guint n_threads);
void fi_crew_free (FiCrew *self);

typedef void (*FiTask) (guint index, gpointer data);

/* Calls @task for each index below @n_tasks, on this thread and on any that are free, and returns
 * when all are done. They are started in order. Any thread may call, and so may a task. */
void fi_crew_run (FiCrew *self, guint n_tasks, FiTask task, gpointer data);

G_END_DECLS
