#include "net/engine.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "net/runtime.h"

/* The detector is built anew for each input size, at about 250 bytes a pixel plus its weights. Idle
 * ones are kept up to a budget, counted in pixels, that grows with the threads seen using them. */
#define WEIGHTS_COST_PIXELS 16000
#define BASE_BUDGET_PIXELS 150000
#define THREAD_BUDGET_PIXELS 180000

/* A runtime takes tens of megabytes, and most cameras need one for a small part of the time. So a
 * borrower waits its turn, and a further one is built only when such waits have added up. One in
 * FORGIVEN_PARTS of the time that passes is taken off them. */
#define PATIENCE_US (150 * G_TIME_SPAN_MILLISECOND)
#define FORGIVEN_PARTS 10

/* What the engines of one folder share. */
typedef struct {
  gchar *model_dir;
  FiWeights *weights;
  guint n_engines; /* Under the pools' lock. */

  GMutex lock;
  GCond released;
  GQueue idle, lent; /* Of FiRun, the most recently used first. */
  guint most_lent;
  gint64 waited_us, waited_until_us;
} Pool;

struct _FiEngine {
  Pool *pool;
  FiCrew *crew;
};

struct _FiRun {
  Pool *pool;
  FiNet net;
  gint width, height;
  const FiEngine *user; /* The latest. */
  FiRuntime *runtime;
  gint built; /* Atomic. */
};

G_LOCK_DEFINE_STATIC (pools);
static GSList *pools;

static void
run_free (gpointer data)
{
  FiRun *run = data;

  g_clear_pointer (&run->runtime, fi_runtime_free);
  g_free (run);
}

/* Called with the pools' lock held. */
static Pool *
find_or_load_pool (const gchar *model_dir, GError **error)
{
  for (GSList *link = pools; link; link = link->next) {
    Pool *pool = link->data;

    if (g_str_equal (pool->model_dir, model_dir))
      return pool;
  }

  FiWeights *weights = fi_weights_load (model_dir, error);
  if (!weights)
    return NULL;

  Pool *pool = g_new0 (Pool, 1);
  pool->model_dir = g_strdup (model_dir);
  pool->weights = weights;
  g_mutex_init (&pool->lock);
  g_cond_init (&pool->released);
  pools = g_slist_prepend (pools, pool);
  return pool;
}

FiEngine *
fi_engine_new (const gchar *model_dir, guint n_threads, GError **error)
{
  G_LOCK (pools);
  Pool *pool = find_or_load_pool (model_dir ? model_dir : fi_default_model_dir (), error);
  if (pool)
    pool->n_engines++;
  G_UNLOCK (pools);
  if (!pool)
    return NULL;

  FiEngine *self = g_new0 (FiEngine, 1);
  self->pool = pool;
  self->crew = fi_crew_new (n_threads);
  return self;
}

/* Returns how many of @runs are like @wanted, and sets @first to the first of them. */
static guint
find_runs (const GQueue *runs, const FiRun *wanted, FiRun **first)
{
  guint n_found = 0;

  for (GList *link = runs->tail; link; link = link->prev) {
    FiRun *run = link->data;

    if (run->net == wanted->net && run->width == wanted->width && run->height == wanted->height) {
      *first = run;
      n_found++;
    }
  }
  return n_found;
}

/* Frees what only @self is likely to have needed: its sizes of detector, and second runtimes. */
static void
drop_leftovers (const FiEngine *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->pool->lock);
  GQueue *idle = &self->pool->idle;

  for (GList *link = idle->head, *next; link; link = next) {
    FiRun *run = link->data, *first;

    next = link->next;
    if (run->user != self)
      continue;
    run->user = NULL;
    if (run->net == FI_NET_DETECTOR || find_runs (idle, run, &first) > 1) {
      g_queue_delete_link (idle, link);
      run_free (run);
    }
  }
}

void
fi_engine_free (FiEngine *self)
{
  Pool *pool = self->pool;

  fi_crew_free (self->crew);
  drop_leftovers (self);
  g_free (self);

  G_LOCK (pools);
  if (--pool->n_engines == 0) {
    pools = g_slist_remove (pools, pool);
    g_queue_clear_full (&pool->idle, run_free);
    g_mutex_clear (&pool->lock);
    g_cond_clear (&pool->released);
    fi_weights_free (pool->weights);
    g_free (pool->model_dir);
    g_free (pool);
  }
  G_UNLOCK (pools);
}

FiCrew *
fi_engine_get_crew (const FiEngine *self)
{
  return self->crew;
}

/* Waits for a run like @wanted to be released, unless it is better to build another. */
static gboolean
wait_turn (Pool *pool, const FiRun *wanted)
{
  gint64 start_us = g_get_monotonic_time ();
  FiRun *newest;
  guint n_lent = find_runs (&pool->lent, wanted, &newest);

  if (n_lent == 0)
    return FALSE;
  pool->waited_us = MAX (pool->waited_us - (start_us - pool->waited_until_us) / FORGIVEN_PARTS, 0);
  pool->waited_until_us = start_us;

  /* While one is being built, or every core has one, another would be no quicker. */
  gboolean avoidable = g_atomic_int_get (&newest->built) && n_lent < g_get_num_processors ();
  if (avoidable && pool->waited_us > PATIENCE_US) {
    pool->waited_us = 0;
    return FALSE;
  }

  /* The limit is for a thread that holds the run itself. */
  gboolean released = g_cond_wait_until (&pool->released, &pool->lock, start_us + G_USEC_PER_SEC);
  if (avoidable)
    pool->waited_us += g_get_monotonic_time () - start_us;
  return released;
}

/* Returns an idle run like @wanted, or else a copy of @wanted. */
static FiRun *
lend (Pool *pool, const FiRun *wanted)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);
  FiRun *run = NULL;

  while (find_runs (&pool->idle, wanted, &run) == 0 && wait_turn (pool, wanted))
    continue;
  if (!g_queue_remove (&pool->idle, run))
    run = g_memdup2 (wanted, sizeof *wanted);
  g_queue_push_head (&pool->lent, run);
  pool->most_lent = MAX (pool->most_lent, pool->lent.length);
  return run;
}

/* Frees the idle detectors that are past @budget, the least recently used first. */
static void
evict (Pool *pool, gint64 budget)
{
  GSList *evicted = NULL;

  g_mutex_lock (&pool->lock);
  for (GList *link = pool->idle.head, *next; link; link = next) {
    FiRun *run = link->data;

    next = link->next;
    if (run->net != FI_NET_DETECTOR)
      continue;
    budget -= run->width * run->height + WEIGHTS_COST_PIXELS;
    if (budget < 0) {
      g_queue_delete_link (&pool->idle, link);
      evicted = g_slist_prepend (evicted, run);
    }
  }
  g_mutex_unlock (&pool->lock);
  g_slist_free_full (evicted, run_free);
}

static void
return_freed_memory (void)
{
#ifdef __GLIBC__
  /* It would stay in the heap of whichever thread had it. */
  malloc_trim (0);
#endif
}

static void
build (FiRun *run, GError **error)
{
  /* While it is built, this network takes twice its room. Detectors are quick to build again. */
  if (run->net == FI_NET_RECOGNITION) {
    evict (run->pool, 0);
    return_freed_memory ();
  }

  FiGraph *graph = fi_weights_read_graph (run->pool->weights, run->net, error);
  if (!graph)
    return;
  run->runtime = fi_runtime_new (graph, run->width, run->height, error);
  g_atomic_int_set (&run->built, TRUE);
  fi_graph_free (graph);
  return_freed_memory ();
}

FiRun *
fi_engine_borrow (FiEngine *self, FiNet net, gint width, gint height, GError **error)
{
  FiRun wanted = { .pool = self->pool, .net = net, .width = width, .height = height };
  g_autoptr (FiRun) run = lend (self->pool, &wanted);

  run->user = self;
  if (!run->runtime)
    build (run, error);
  return run->runtime ? g_steal_pointer (&run) : NULL;
}

void
fi_run_release (FiRun *self)
{
  Pool *pool = self->pool;

  g_mutex_lock (&pool->lock);
  g_queue_remove (&pool->lent, self);
  g_cond_broadcast (&pool->released);
  if (self->runtime)
    g_queue_push_head (&pool->idle, self);
  else
    run_free (self);
  gint64 budget = BASE_BUDGET_PIXELS + (gint64) pool->most_lent * THREAD_BUDGET_PIXELS;
  g_mutex_unlock (&pool->lock);

  evict (pool, budget);
}

gfloat *
fi_run_input (FiRun *self)
{
  return fi_runtime_input (self->runtime);
}

void
fi_run_invoke (FiRun *self)
{
  fi_runtime_invoke (self->runtime);
}

const gfloat *
fi_run_output (FiRun *self, guint index)
{
  return fi_runtime_output (self->runtime, index);
}
