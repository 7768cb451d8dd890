/* Runs the networks. Engines of one folder share its weights, and a pool of runtimes. */
#pragma once

#include "net/crew.h"
#include "net/weights.h"

G_BEGIN_DECLS

/* Any number of threads may use one engine at once. */
typedef struct _FiEngine FiEngine;

/* Reads and verifies the weights in @model_dir (NULL for the default), unless another engine holds
 * them. Its crew has @n_threads, where 0 is one a core. Fails with FI_ERROR_MODEL. */
FiEngine *fi_engine_new (const gchar *model_dir, guint n_threads, GError **error);
void fi_engine_free (FiEngine *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiEngine, fi_engine_free)

const gchar *fi_engine_get_model_dir (const FiEngine *self);
FiCrew *fi_engine_get_crew (const FiEngine *self);

/* One network at one input size, lent to one thread until fi_run_release(). */
typedef struct _FiRun FiRun;

/* May wait a moment for another thread to release one, which saves memory. */
FiRun *fi_engine_borrow (FiEngine *self, FiNet net, gint width, gint height, GError **error);
void fi_run_release (FiRun *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiRun, fi_run_release)

/* The RGB floats to fill, row by row. */
gfloat *fi_run_input (FiRun *self);
void fi_run_invoke (FiRun *self);
const gfloat *fi_run_output (FiRun *self, guint index);

G_END_DECLS
