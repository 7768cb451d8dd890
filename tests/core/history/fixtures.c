#include "core/history/fixtures.h"

#include "match/fused/template.h"

#define FILM_FRAMES 4

GPtrArray *
fi_test_records_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) fi_visit_record_free);
}

GPtrArray *
fi_test_film (
    FiAnalyzer *analyzer, const FiImage *image, const gchar *name, FiVisitRecord **subject)
{
  g_autoptr (FiSource) source = fi_source_new (FI_SOURCE_STREAM, NULL, name);
  g_autoptr (FiVisitLog) log = fi_visit_log_new ();
  GPtrArray *records = fi_test_records_new ();
  GError *error = NULL;
  gint nearest = G_MAXINT;

  for (guint i = 0; i <= FILM_FRAMES; i++) {
    FiFrame frame = { .image = *image, .time_ns = i * GST_SECOND / (FILM_FRAMES - 1) };
    const FiResult *result = i < FILM_FRAMES ? fi_analyzer_analyse_frame (analyzer, &frame, &error)
                                             : fi_analyzer_end_tracks (analyzer);

    g_assert_no_error (error);
    for (const FiEvent *event = result->events; event < result->events + result->n_events;
         event++) {
      FiVisitRecord *record = fi_visit_log_add (log, source, event, 0, &error);
      FiBox box = event->face.box;
      gint distance =
          ABS (2 * box.x + box.w - image->width) + ABS (2 * box.y + box.h - image->height);

      g_assert_no_error (error);
      if (!record)
        continue;
      g_ptr_array_add (records, record);
      if (distance < nearest)
        *subject = record;
      nearest = MIN (nearest, distance);
    }
  }
  return records;
}

FiHistory *
fi_test_history (const gchar *location)
{
  GError *error = NULL;
  FiHistory *history = fi_history_open (location, FI_OPEN_CREATE, NULL, &error);

  g_assert_no_error (error);
  return history;
}

void
fi_test_add_visits (FiHistory *history, const GPtrArray *records)
{
  GError *error = NULL;

  fi_history_add (history, (FiVisitRecord **) records->pdata, records->len, NULL, &error);
  g_assert_no_error (error);
}

FiVisitRecord *
fi_test_repeat_visit (const FiVisitRecord *model, FiSource *source, gint64 time_us)
{
  FiVisitRecord *record = g_memdup2 (model, sizeof *model);

  record->uuid = g_uuid_string_random ();
  record->source = fi_source_ref (source);
  record->start_ns = 0;
  record->end_ns = GST_SECOND;
  record->time_us = time_us;
  record->companions = g_ptr_array_new_with_free_func (g_free);
  record->portraits = g_bytes_ref (model->portraits);
  record->template = g_bytes_ref (model->template);
  record->recipe = g_strdup (model->recipe);
  return record;
}

/* Signs at random keep every length as it was. */
static void
flip_signs (gint8 *values, gsize n, GRand *rand)
{
  guint32 bits = 0;

  for (gsize i = 0; i < n; i++) {
    bits = i % 32 == 0 ? g_rand_int (rand) : bits >> 1;
    values[i] = bits & 1 ? values[i] : -values[i];
  }
}

GBytes *
fi_test_invent_template (GBytes *model, GRand *rand)
{
  gsize size = g_bytes_get_size (model);
  FiFusedTemplate *template = g_memdup2 (g_bytes_get_data (model, NULL), size);

  flip_signs ((gint8 *) template->textures, sizeof template->textures, rand);
  flip_signs (template->embedding, size - sizeof *template, rand);
  return g_bytes_new_take (template, size);
}

GBytes *
fi_test_blend_templates (GBytes *a, GBytes *b, gfloat share)
{
  gsize size = g_bytes_get_size (a);
  const FiFusedTemplate *both[] = { g_bytes_get_data (a, NULL), g_bytes_get_data (b, NULL) };
  FiFusedTemplate *blend = g_malloc (size);

  fi_template_pool (blend, size - sizeof *blend, both, (const gfloat[]){ 1 - share, share }, 2);
  return g_bytes_new_take (blend, size);
}
