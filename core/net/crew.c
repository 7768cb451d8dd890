#include "net/crew.h"

struct _FiCrew {
  GThreadPool *helpers;
  guint n_helpers;
};

/* Counted, since a helper may come to it only after the work is done. */
typedef struct {
  FiTask task;
  gpointer data;
  guint n_tasks, n_started, n_done;
  GMutex lock;
  GCond all_done;
} Batch;

static void
batch_finalize (gpointer data)
{
  Batch *batch = data;

  g_mutex_clear (&batch->lock);
  g_cond_clear (&batch->all_done);
}

/* Drops a reference to @batch. */
static void
work (Batch *batch, gboolean until_all_done)
{
  g_mutex_lock (&batch->lock);
  while (batch->n_started < batch->n_tasks) {
    guint index = batch->n_started++;

    g_mutex_unlock (&batch->lock);
    batch->task (index, batch->data);
    g_mutex_lock (&batch->lock);
    if (++batch->n_done == batch->n_tasks)
      g_cond_signal (&batch->all_done);
  }
  while (until_all_done && batch->n_done < batch->n_tasks)
    g_cond_wait (&batch->all_done, &batch->lock);
  g_mutex_unlock (&batch->lock);
  g_atomic_rc_box_release_full (batch, batch_finalize);
}

static void
help (gpointer batch, gpointer unused)
{
  work (batch, FALSE);
}

FiCrew *
fi_crew_new (guint n_threads)
{
  FiCrew *self = g_new0 (FiCrew, 1);
  guint n_cores = g_get_num_processors ();

  self->n_helpers = (n_threads == 0 ? n_cores : MIN (n_threads, n_cores)) - 1;
  if (self->n_helpers > 0)
    self->helpers = g_thread_pool_new (help, NULL, self->n_helpers, FALSE, NULL);
  return self;
}

void
fi_crew_free (FiCrew *self)
{
  if (self->helpers)
    g_thread_pool_free (self->helpers, FALSE, TRUE);
  g_free (self);
}

void
fi_crew_run (FiCrew *self, guint n_tasks, FiTask task, gpointer data)
{
  Batch *batch = g_atomic_rc_box_new (Batch);

  *batch = (Batch){ .task = task, .data = data, .n_tasks = n_tasks };
  g_mutex_init (&batch->lock);
  g_cond_init (&batch->all_done);
  for (guint i = 1; i < MIN (n_tasks, self->n_helpers + 1); i++)
    g_thread_pool_push (self->helpers, g_atomic_rc_box_acquire (batch), NULL);
  work (batch, TRUE);
}
