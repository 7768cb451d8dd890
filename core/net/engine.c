#include "net/engine.h"

#include "net/runtime.h"

/* The detector is built anew for each input size, at about 150 bytes a pixel plus its weights. Idle
 * ones are kept up to a budget, counted in pixels, that grows with the threads seen using them. */
#define WEIGHTS_COST_PIXELS 16000
#define BASE_BUDGET_PIXELS 150000
#define THREAD_BUDGET_PIXELS 180000

/* What the engines of one folder share. */
typedef struct {
  gchar *model_dir;
  FiWeights *weights;
  guint n_engines; /* Under the pools' lock. */

  GMutex lock;
  GQueue idle; /* Of FiRun, the most recently used first. */
  guint n_lent, most_lent;
} Pool;

struct _FiEngine {
  Pool *pool;
  FiWorkers *workers;
};

struct _FiRun {
  Pool *pool;
  FiNet net;
  gint width, height;
  FiWorkers *workers;
  FiRuntime *runtime;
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

  /* Workers wait for each other by spinning, so more of them than cores is far slower than one. */
  guint n_cores = g_get_num_processors ();
  guint n_workers = n_threads == 0 ? n_cores : MIN (n_threads, n_cores);
  FiEngine *self = g_new0 (FiEngine, 1);
  self->pool = pool;
  self->workers = n_workers > 1 ? fi_workers_new (n_workers) : NULL;
  return self;
}

static void
free_workers (FiEngine *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->pool->lock);

  for (GList *link = self->pool->idle.head, *next; link; link = next) {
    FiRun *run = link->data;

    next = link->next;
    if (run->workers == self->workers) {
      g_queue_delete_link (&self->pool->idle, link);
      run_free (run);
    }
  }
  fi_workers_free (self->workers);
}

void
fi_engine_free (FiEngine *self)
{
  Pool *pool = self->pool;

  if (self->workers)
    free_workers (self);
  g_free (self);

  G_LOCK (pools);
  if (--pool->n_engines == 0) {
    pools = g_slist_remove (pools, pool);
    g_queue_clear_full (&pool->idle, run_free);
    g_mutex_clear (&pool->lock);
    fi_weights_free (pool->weights);
    g_free (pool->model_dir);
    g_free (pool);
  }
  G_UNLOCK (pools);
}

const gchar *
fi_engine_get_model_dir (const FiEngine *self)
{
  return self->pool->model_dir;
}

/* Returns an idle run like @wanted, or else a copy of @wanted. */
static FiRun *
lend (Pool *pool, const FiRun *wanted)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);

  pool->n_lent++;
  pool->most_lent = MAX (pool->most_lent, pool->n_lent);
  for (GList *link = pool->idle.head; link; link = link->next) {
    FiRun *run = link->data;

    if (run->net == wanted->net && run->width == wanted->width && run->height == wanted->height &&
        run->workers == wanted->workers) {
      g_queue_delete_link (&pool->idle, link);
      return run;
    }
  }
  return g_memdup2 (wanted, sizeof *wanted);
}

FiRun *
fi_engine_borrow (FiEngine *self, FiNet net, gint width, gint height, GError **error)
{
  FiRun wanted = {
    .pool = self->pool, .net = net, .width = width, .height = height, .workers = self->workers
  };
  g_autoptr (FiRun) run = lend (self->pool, &wanted);

  if (!run->runtime) {
    g_autoptr (FiGraph) graph = fi_weights_read_graph (self->pool->weights, net, error);

    run->runtime = graph ? fi_runtime_new (graph, width, height, self->workers, error) : NULL;
  }
  return run->runtime ? g_steal_pointer (&run) : NULL;
}

/* Takes the detectors that are past the budget out of the pool. The newest always stays. */
static GSList *
evict (Pool *pool)
{
  gint64 budget = BASE_BUDGET_PIXELS + (gint64) pool->most_lent * THREAD_BUDGET_PIXELS;
  GSList *evicted = NULL;

  for (GList *link = pool->idle.head, *next; link; link = next) {
    FiRun *run = link->data;

    next = link->next;
    if (run->net != FI_NET_DETECTOR)
      continue;
    budget -= run->width * run->height + WEIGHTS_COST_PIXELS;
    if (budget < 0 && link != pool->idle.head) {
      g_queue_delete_link (&pool->idle, link);
      evicted = g_slist_prepend (evicted, run);
    }
  }
  return evicted;
}

void
fi_run_release (FiRun *self)
{
  Pool *pool = self->pool;

  g_mutex_lock (&pool->lock);
  pool->n_lent--;
  if (self->runtime)
    g_queue_push_head (&pool->idle, self);
  else
    run_free (self);
  GSList *evicted = evict (pool);
  g_mutex_unlock (&pool->lock);

  g_slist_free_full (evicted, run_free);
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
