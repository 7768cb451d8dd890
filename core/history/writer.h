/* The thread that stores what recorders hear, and the visits that wait for it. There is one for
 * each history in a process. Any thread may call. */
#pragma once

#include "history/record.h"

G_BEGIN_DECLS

typedef struct _FiWriter FiWriter;

/* Fails as fi_recorder_new() does. */
FiWriter *fi_writer_acquire (const gchar *location, const gchar *model_dir, GError **error);

/* If visits still wait because the history cannot be written, the thread goes on trying. */
void fi_writer_release (FiWriter *self);

/* Takes @record. */
void fi_writer_add (FiWriter *self, FiVisitRecord *record);

/* Has the stored visits of @camera expire as it says. */
void fi_writer_add_camera (FiWriter *self, FiSource *camera);

/* As fi_recorder_flush(). */
gboolean fi_writer_flush (FiWriter *self, GError **error);

/* Gives @warning to every recorder. */
void fi_writer_warn (FiWriter *self, const GError *warning);

/* Returns the latest warning, if it is newer than @n_seen says, and updates that. */
GError *fi_writer_pop_warning (FiWriter *self, guint *n_seen);

G_END_DECLS
