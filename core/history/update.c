#include "history/update.h"

#include "history/forget.h"
#include "history/grouping.h"
#include "history/templates.h"

#define STEP_VISITS 32

typedef struct {
  FiHistory *history;
  GArray *visits;
  GHashTable *portraits;
  GBytes *templates[STEP_VISITS];
  GError *error;
} Step;

static void
step_clear (Step *self)
{
  for (guint i = 0; i < STEP_VISITS; i++)
    g_clear_pointer (&self->templates[i], g_bytes_unref);
  g_array_unref (self->visits);
  g_hash_table_unref (self->portraits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Step, step_clear)

static gpointer
compute (guint job, guint thread, gpointer data, GError **error)
{
  Step *step = data;
  GBytes *portraits = g_hash_table_lookup (step->portraits, FI_KEY (FI_ID (step->visits, job)));

  if (portraits)
    fi_template_compute (step->history, portraits, &step->templates[job], error);
  return NULL;
}

static gboolean
check_computed (guint job, gpointer result, const GError *error, gpointer data)
{
  if (error)
    ((Step *) data)->error = g_error_copy (error);
  return !error;
}

static gboolean
find_pending (FiHistory *self)
{
  return fi_sql_run (self->sql, "SELECT id FROM visits WHERE" FI_IS_PENDING "LIMIT 1", "") != 0;
}

gboolean
fi_history_has_pending (FiHistory *self)
{
  fi_sql_begin (self->sql, FI_ACCESS_READ);

  gboolean has_pending = find_pending (self);
  return fi_sql_end (self->sql, NULL) && has_pending;
}

gboolean
fi_history_catch_up (FiHistory *self, guint n_threads, gboolean *is_done, GError **error)
{
  if (!fi_history_load_models (self, error))
    return FALSE;
  fi_sql_begin (self->sql, FI_ACCESS_READ);

  g_auto (Step) step = { self, .visits = fi_templates_find_missing (self, STEP_VISITS) };
  step.portraits = fi_portraits_read (self, step.visits);
  *is_done = step.visits->len == 0 && !find_pending (self);
  if (!fi_sql_end (self->sql, error))
    return FALSE;
  if (*is_done)
    return TRUE;

  if (!fi_jobs_run (&(FiJobs){ .n_jobs = step.visits->len,
          .n_threads = n_threads,
          .work = compute,
          .deliver = check_computed,
          .data = &step })) {
    g_propagate_error (error, step.error);
    return FALSE;
  }

  fi_history_begin_change (self);

  gint64 recipe = fi_recipe_use (self);
  for (guint i = 0; i < step.visits->len; i++)
    fi_template_store (self, recipe, FI_ID (step.visits, i), step.templates[i]);
  *is_done = fi_grouping_place_pending (self, STEP_VISITS);
  return fi_history_end_change (self, error);
}

static gboolean
update (
    FiHistory *self, GCancellable *cancellable, FiProgress progress, gpointer data, GError **error)
{
  if (!fi_history_expire (self, error) || !fi_history_load_models (self, error))
    return FALSE;
  fi_sql_begin (self->sql, FI_ACCESS_READ);

  g_autoptr (GArray) missing = fi_templates_find_missing (self, G_MAXINT);
  if (!fi_sql_end (self->sql, error))
    return FALSE;

  gboolean is_done = FALSE;
  for (guint done = STEP_VISITS; !is_done; done += STEP_VISITS) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !fi_history_catch_up (self, 0, &is_done, error))
      return FALSE;
    if (progress && missing->len > 0)
      progress (MIN (done, missing->len), missing->len, data);
  }
  return TRUE;
}

gboolean
fi_history_update (
    FiHistory *self, GCancellable *cancellable, FiProgress progress, gpointer data, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (update (self, cancellable, progress, data, &failure) ||
      g_error_matches (failure, FI_ERROR, FI_ERROR_READ_ONLY))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
