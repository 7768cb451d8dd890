#include "faceident/batch.h"

/* Enough to keep the threads busy behind one slow job, or a delivery that waits for the disk. */
#define SLOTS_PER_THREAD 16

typedef struct {
  gboolean done;
  gpointer result;
  GError *error;
} Slot;

typedef struct {
  const FiJobs *jobs;
  GMutex lock;
  GCond changed;
  Slot *slots; /* A ring. */
  guint n_slots;
  guint n_threads, n_started, n_delivered;
  gboolean stopped;
} Run;

static void
clear_slot (const FiJobs *jobs, Slot *slot)
{
  if (slot->result && jobs->free_result)
    jobs->free_result (slot->result);
  g_clear_error (&slot->error);
  *slot = (Slot){ 0 };
}

static gpointer
work (gpointer data)
{
  Run *run = data;

  g_mutex_lock (&run->lock);
  guint thread = run->n_threads++;
  while (!run->stopped && run->n_started < run->jobs->n_jobs) {
    if (run->n_started - run->n_delivered == run->n_slots) {
      g_cond_wait (&run->changed, &run->lock);
      continue;
    }

    guint job = run->n_started++;
    Slot *slot = &run->slots[job % run->n_slots];
    g_mutex_unlock (&run->lock);
    slot->result = run->jobs->work (job, thread, run->jobs->data, &slot->error);
    g_mutex_lock (&run->lock);
    slot->done = TRUE;
    g_cond_broadcast (&run->changed);
  }
  g_mutex_unlock (&run->lock);
  return NULL;
}

static void
deliver_all (Run *run)
{
  const FiJobs *jobs = run->jobs;

  g_mutex_lock (&run->lock);
  while (!run->stopped && run->n_delivered < jobs->n_jobs) {
    Slot *slot = &run->slots[run->n_delivered % run->n_slots];

    while (!slot->done)
      g_cond_wait (&run->changed, &run->lock);
    g_mutex_unlock (&run->lock);
    gboolean go_on = jobs->deliver (run->n_delivered, slot->result, slot->error, jobs->data);
    clear_slot (jobs, slot);
    g_mutex_lock (&run->lock);
    run->n_delivered++;
    run->stopped = !go_on;
    g_cond_broadcast (&run->changed);
  }
  g_mutex_unlock (&run->lock);
}

gboolean
fi_jobs_run (const FiJobs *jobs)
{
  guint n_threads = MIN (g_get_num_processors (), jobs->n_jobs);

  if (jobs->n_threads > 0)
    n_threads = MIN (n_threads, jobs->n_threads);

  g_autofree GThread **threads = g_new (GThread *, n_threads);
  g_autofree Slot *slots = g_new0 (Slot, n_threads * SLOTS_PER_THREAD);
  Run run = { .jobs = jobs, .slots = slots, .n_slots = n_threads * SLOTS_PER_THREAD };

  g_mutex_init (&run.lock);
  g_cond_init (&run.changed);
  for (guint i = 0; i < n_threads; i++)
    threads[i] = g_thread_new ("faceident-jobs", work, &run);
  deliver_all (&run);
  for (guint i = 0; i < n_threads; i++)
    g_thread_join (threads[i]);
  for (guint i = 0; i < run.n_slots; i++)
    clear_slot (jobs, &slots[i]);
  g_cond_clear (&run.changed);
  g_mutex_clear (&run.lock);
  return !run.stopped;
}
