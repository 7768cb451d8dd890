#include "net/engine.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "faceident/batch.h"
#include "net/runtime.h"

/* A runtime is built for one input size, and takes up to 100 bytes for each pixel of that. Idle
 * ones of each network are kept up to this many pixels for each that has been in use at once. */
#define IDLE_PIXELS 850000
#define OVERHEAD_PIXELS 10000

/* What the engines of one directory share. */
typedef struct {
  gchar *model_dir; /* NULL for models that are not shared. */
  FiModels *models;
  guint n_engines; /* Under the pools' lock. */

  GMutex lock;
  GCond released;
  GQueue idle; /* Of FiRun, the most recently used first. */
  guint n_lent, most_lent;
  gint64 idle_pixels; /* If more than usual. */
} Pool;

struct _FiEngine {
  Pool *pool;
  guint n_threads;
};

struct _FiRun {
  Pool *pool;
  FiModel network;
  gint width, height;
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

/* Called with the pools' lock held, as is the next. Takes @models. */
static Pool *
add_pool (const gchar *model_dir, FiModels *models)
{
  Pool *pool = g_new0 (Pool, 1);

  pool->model_dir = g_strdup (model_dir);
  pool->models = models;
  g_mutex_init (&pool->lock);
  g_cond_init (&pool->released);
  pools = g_slist_prepend (pools, pool);
  return pool;
}

static Pool *
find_or_open_pool (const gchar *model_dir, GError **error)
{
  for (GSList *link = pools; link; link = link->next) {
    Pool *pool = link->data;

    if (g_strcmp0 (pool->model_dir, model_dir) == 0)
      return pool;
  }

  FiModels *models = fi_models_open (model_dir, error);
  return models ? add_pool (model_dir, models) : NULL;
}

FiEngine *
fi_engine_new (const gchar *model_dir, guint n_threads, GError **error)
{
  G_LOCK (pools);
  Pool *pool = find_or_open_pool (model_dir ? model_dir : fi_default_model_dir (), error);
  if (pool)
    pool->n_engines++;
  G_UNLOCK (pools);

  return pool ? g_memdup2 (&(FiEngine){ pool, n_threads }, sizeof (FiEngine)) : NULL;
}

FiEngine *
fi_engine_new_for_models (FiModels *models)
{
  G_LOCK (pools);
  Pool *pool = add_pool (NULL, fi_models_ref (models));
  pool->n_engines++;
  G_UNLOCK (pools);

  return g_memdup2 (&(FiEngine){ pool, 1 }, sizeof (FiEngine));
}

void
fi_engine_free (FiEngine *self)
{
  Pool *pool = self->pool;

  g_free (self);

  G_LOCK (pools);
  if (--pool->n_engines == 0) {
    pools = g_slist_remove (pools, pool);
    g_queue_clear_full (&pool->idle, run_free);
    g_mutex_clear (&pool->lock);
    g_cond_clear (&pool->released);
    fi_models_unref (pool->models);
    g_free (pool->model_dir);
    g_free (pool);
  }
  G_UNLOCK (pools);
}

FiModels *
fi_engine_get_models (const FiEngine *self)
{
  return self->pool->models;
}

guint
fi_engine_get_n_threads (const FiEngine *self)
{
  return self->n_threads;
}

void
fi_engine_keep_runtimes (FiEngine *self, gint64 n_pixels)
{
  g_mutex_lock (&self->pool->lock);
  self->pool->idle_pixels = MAX (self->pool->idle_pixels, n_pixels);
  g_mutex_unlock (&self->pool->lock);
}

typedef struct {
  FiTask task;
  gpointer data;
  GError **error;
} Tasks;

static gpointer
run_task (guint job, guint thread, gpointer data, GError **error)
{
  const Tasks *tasks = data;

  tasks->task (job, tasks->data, error);
  return NULL;
}

static gboolean
check_task (guint job, gpointer result, const GError *error, gpointer data)
{
  if (error)
    g_propagate_error (((Tasks *) data)->error, g_error_copy (error));
  return !error;
}

gboolean
fi_engine_run_tasks (FiEngine *self, guint n_tasks, FiTask task, gpointer data, GError **error)
{
  return fi_jobs_run (&(FiJobs){ .n_jobs = n_tasks,
      .n_threads = self->n_threads,
      .work = run_task,
      .deliver = check_task,
      .data = &(Tasks){ task, data, error } });
}

/* Returns an idle run like @wanted, or else a copy of @wanted. More runs at once than there are
 * cores would take memory and save no time. */
static FiRun *
lend (Pool *pool, const FiRun *wanted)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);

  while (pool->n_lent > 0 && pool->n_lent >= g_get_num_processors ())
    g_cond_wait (&pool->released, &pool->lock);
  pool->n_lent++;
  pool->most_lent = MAX (pool->most_lent, pool->n_lent);

  for (GList *link = pool->idle.head; link; link = link->next) {
    FiRun *run = link->data;

    if (run->network == wanted->network && run->width == wanted->width &&
        run->height == wanted->height) {
      g_queue_delete_link (&pool->idle, link);
      return run;
    }
  }
  return g_memdup2 (wanted, sizeof *wanted);
}

static FiRuntime *
build (const FiRun *run, GError **error)
{
  FiGraph *graph = fi_models_get_graph (run->pool->models, run->network, error);

#ifdef __GLIBC__
  /* What reading the network took would stay in the heap of whichever thread had it. */
  if (run->network == FI_MODEL_RECOGNISER)
    malloc_trim (0);
#endif
  return graph ? fi_runtime_new (graph, run->width, run->height, error) : NULL;
}

FiRun *
fi_engine_borrow (FiEngine *self, FiModel network, gint width, gint height, GError **error)
{
  g_autoptr (FiRun) run = lend (self->pool, &(FiRun){ self->pool, network, width, height, NULL });

  if (!run->runtime)
    run->runtime = build (run, error);
  return run->runtime ? g_steal_pointer (&run) : NULL;
}

void
fi_run_release (FiRun *self)
{
  Pool *pool = self->pool;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);
  gint64 room = (gint64) pool->most_lent * MAX (pool->idle_pixels, IDLE_PIXELS);
  FiModel network = self->network;

  pool->n_lent--;
  g_cond_signal (&pool->released);
  g_queue_push_head (&pool->idle, self);
  for (GList *link = pool->idle.head, *next; link; link = next) {
    FiRun *run = link->data;

    next = link->next;
    if (run->network != network)
      continue;
    room -= run->width * run->height + OVERHEAD_PIXELS;
    if (room < 0 || !run->runtime) {
      g_queue_delete_link (&pool->idle, link);
      run_free (run);
    }
  }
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
