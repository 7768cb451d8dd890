/* The library's one thread pool. Its threads sleep rather than spin while they wait, unlike
 * XNNPACK's own, which run many times slower than one thread as soon as anything else wants a core.
 */
#include "faceident/batch.h"

/* Enough to keep the threads busy behind one slow job, or a delivery that waits for the disk. */
#define SLOTS_PER_THREAD 16

typedef struct {
  gboolean done;
  gpointer result;
  GError *error;
} Slot;

/* Counted, since a thread of the pool may come to it only after the work is done. */
typedef struct {
  FiJobs jobs;
  GMutex lock;
  GCond changed;
  guint n_threads, n_started, n_finished, n_delivered;
  gboolean stopped;
  guint n_slots;
  Slot slots[]; /* A ring. */
} Run;

static void
finalize_run (gpointer data)
{
  Run *run = data;

  g_cond_clear (&run->changed);
  g_mutex_clear (&run->lock);
}

static void
clear_slot (const Run *run, Slot *slot)
{
  if (slot->result && run->jobs.free_result)
    run->jobs.free_result (slot->result);
  g_clear_error (&slot->error);
  *slot = (Slot){ 0 };
}

/* With the lock held: does the next job, or waits until something has changed. */
static void
work_or_wait (Run *run, guint thread)
{
  if (run->stopped || run->n_started == MIN (run->jobs.n_jobs, run->n_delivered + run->n_slots)) {
    g_cond_wait (&run->changed, &run->lock);
    return;
  }

  guint job = run->n_started++;
  Slot *slot = &run->slots[job % run->n_slots];
  g_mutex_unlock (&run->lock);
  slot->result = run->jobs.work (job, thread, run->jobs.data, &slot->error);
  g_mutex_lock (&run->lock);
  slot->done = TRUE;
  run->n_finished++;
  g_cond_broadcast (&run->changed);
}

static void
help (gpointer data, gpointer unused)
{
  Run *run = data;

  g_mutex_lock (&run->lock);
  guint thread = ++run->n_threads;
  while (!run->stopped && run->n_started < run->jobs.n_jobs)
    work_or_wait (run, thread);
  g_mutex_unlock (&run->lock);
  g_atomic_rc_box_release_full (run, finalize_run);
}

static gpointer
make_pool (gpointer unused)
{
  return g_thread_pool_new (help, NULL, -1, FALSE, NULL);
}

/* The calling thread works too, while it has nothing to deliver. */
static void
deliver_all (Run *run)
{
  const FiJobs *jobs = &run->jobs;

  g_mutex_lock (&run->lock);
  while (!run->stopped && run->n_delivered < jobs->n_jobs) {
    Slot *slot = &run->slots[run->n_delivered % run->n_slots];

    while (!slot->done)
      work_or_wait (run, 0);
    g_mutex_unlock (&run->lock);
    gboolean go_on = jobs->deliver (run->n_delivered, slot->result, slot->error, jobs->data);
    clear_slot (run, slot);
    g_mutex_lock (&run->lock);
    run->n_delivered++;
    run->stopped = !go_on;
    g_cond_broadcast (&run->changed);
  }
  while (run->n_finished < run->n_started)
    g_cond_wait (&run->changed, &run->lock);
  g_mutex_unlock (&run->lock);
}

gboolean
fi_jobs_run (const FiJobs *jobs)
{
  static GOnce pool = G_ONCE_INIT;
  guint n_threads = MIN (jobs->n_threads > 0 ? jobs->n_threads : G_MAXUINT, jobs->n_jobs);

  if (n_threads > 1)
    n_threads = MIN (n_threads, g_get_num_processors ());

  guint n_slots = n_threads * SLOTS_PER_THREAD;
  Run *run = g_atomic_rc_box_alloc0 (sizeof (Run) + n_slots * sizeof (Slot));
  run->jobs = *jobs;
  run->n_slots = n_slots;
  g_mutex_init (&run->lock);
  g_cond_init (&run->changed);
  for (guint i = 1; i < n_threads; i++)
    g_thread_pool_push (g_once (&pool, make_pool, NULL), g_atomic_rc_box_acquire (run), NULL);
  deliver_all (run);
  for (guint i = 0; i < n_slots; i++)
    clear_slot (run, &run->slots[i]);

  gboolean finished = !run->stopped;
  g_atomic_rc_box_release_full (run, finalize_run);
  return finished;
}
