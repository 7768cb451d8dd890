/* Runs the networks. Engines of one model directory share its models, and a pool of runtimes. */
#pragma once

#include "net/models.h"

G_BEGIN_DECLS

/* Any number of threads may use one engine at once. */
typedef struct _FiEngine FiEngine;

/* Opens the models in @model_dir (NULL for the default), unless another engine has. Work on one
 * picture is shared among @n_threads, where 0 is one a core. Fails with FI_ERROR_MODEL. */
FiEngine *fi_engine_new (const gchar *model_dir, guint n_threads, GError **error);
/* One on a single thread that shares @models with no other. */
FiEngine *fi_engine_new_for_models (FiModels *models);
void fi_engine_free (FiEngine *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiEngine, fi_engine_free)

FiModels *fi_engine_get_models (const FiEngine *self);
guint fi_engine_get_n_threads (const FiEngine *self);

/* For a caller that goes round many input sizes, of @n_pixels in all: has their runtimes kept. */
void fi_engine_keep_runtimes (FiEngine *self, gint64 n_pixels);

/* Calls @task for each index below @n_tasks, on those threads, and fails as the first task does. */
typedef gboolean (*FiTask) (guint index, gpointer data, GError **error);
gboolean fi_engine_run_tasks (
    FiEngine *self, guint n_tasks, FiTask task, gpointer data, GError **error);

/* One network at one input size, lent to one thread until fi_run_release(). */
typedef struct _FiRun FiRun;

/* Waits while every core has a run, so a thread may hold only one at a time. */
FiRun *fi_engine_borrow (FiEngine *self, FiModel network, gint width, gint height, GError **error);
void fi_run_release (FiRun *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiRun, fi_run_release)

/* The floats to fill before each run: three for a pixel, row by row. */
gfloat *fi_run_input (FiRun *self);
void fi_run_invoke (FiRun *self);
const gfloat *fi_run_output (FiRun *self, guint index);

G_END_DECLS
