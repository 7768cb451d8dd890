#include <math.h>

#include "history/writer.h"

/* Longer is as good as for ever, and would overflow. */
#define MAX_KEEP_DAYS 1e6

/* What a name has been: a source-id may be live in one run, and not in the next. */
typedef struct {
  FiVisitLog *log;
  FiSource *camera, *stream;
} Source;

struct _FiRecorder {
  FiWriter *writer;
  gint64 keep_us;
  guint n_warnings_seen;
  GMutex lock; /* Over the sources. */
  GHashTable *sources;
};

G_DEFINE_BOXED_TYPE (FiRecorder, fi_recorder, fi_recorder_ref, fi_recorder_unref)

static void
source_free (gpointer data)
{
  Source *self = data;

  fi_visit_log_free (self->log);
  fi_source_unref (self->camera);
  fi_source_unref (self->stream);
  g_free (self);
}

FiRecorder *
fi_recorder_new (const gchar *location, const gchar *model_dir, gdouble keep_days, GError **error)
{
  if (!(keep_days >= 0)) {
    g_set_error (
        error, FI_ERROR, FI_ERROR_PARAMS, "keep-days is %g, and must be 0 or more", keep_days);
    return NULL;
  }

  FiWriter *writer = fi_writer_acquire (location, model_dir, error);
  if (!writer)
    return NULL;

  FiRecorder *self = g_atomic_rc_box_new0 (FiRecorder);
  self->writer = writer;
  self->keep_us = ceil (MIN (keep_days, MAX_KEEP_DAYS) * G_TIME_SPAN_DAY);
  self->sources = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, source_free);
  g_mutex_init (&self->lock);
  return self;
}

FiRecorder *
fi_recorder_ref (FiRecorder *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiRecorder *self = data;

  fi_writer_flush (self->writer, NULL);
  fi_writer_release (self->writer);
  g_hash_table_unref (self->sources);
  g_mutex_clear (&self->lock);
}

void
fi_recorder_unref (FiRecorder *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

static Source *
get_source (FiRecorder *self, const gchar *name)
{
  Source *source = g_hash_table_lookup (self->sources, name);

  if (!source) {
    source = g_new (Source, 1);
    *source = (Source){ fi_visit_log_new (), fi_source_new (FI_SOURCE_CAMERA, NULL, name),
      fi_source_new (FI_SOURCE_STREAM, NULL, name) };
    source->camera->keep_us = self->keep_us;
    source->stream->date_us = g_get_real_time ();
    g_hash_table_insert (self->sources, source->camera->name, source);
  }
  return source;
}

void
fi_recorder_add_source (FiRecorder *self, const gchar *source, gint64 date_us)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Source *own = get_source (self, source);

  if (date_us != 0)
    own->stream->date_us = date_us;
  else
    fi_writer_add_camera (self->writer, own->camera);
}

void
fi_recorder_add_event (
    FiRecorder *self, const gchar *source, const FiEvent *event, gint64 captured_us)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GError) error = NULL;
  Source *own = get_source (self, source);
  FiVisitRecord *record = fi_visit_log_add (
      own->log, captured_us != 0 ? own->camera : own->stream, event, captured_us, &error);

  if (record)
    fi_writer_add (self->writer, record);
  if (error) {
    g_prefix_error (&error, "a visit is lost: ");
    fi_writer_warn (self->writer, error);
  }
}

gboolean
fi_recorder_flush (FiRecorder *self, GError **error)
{
  return fi_writer_flush (self->writer, error);
}

GError *
fi_recorder_pop_warning (FiRecorder *self)
{
  return fi_writer_pop_warning (self->writer, &self->n_warnings_seen);
}
