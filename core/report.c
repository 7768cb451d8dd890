#include "report.h"

#include <math.h>

struct _FiReport {
  FiResult result;
  guint top;
  gboolean cut;
  GArray *faces, *events;
  GPtrArray *verdicts, *samples, *memory; /* What those point into. */
};

FiSighting
fi_sighting_at (const FiImage *image, FiRect rect)
{
  return (FiSighting){
    .box = fi_view_rect_to_box (image, rect),
    .rect = rect,
    .to_stored = fi_view_to_stored (image),
    .given = -1,
    .status = FI_STATUS_UNCERTAIN,
  };
}

void
fi_sightings_settle_names (FiSighting *const *sightings, const gdouble *claims, guint n)
{
  for (guint i = 0; i < n; i++) {
    for (guint j = 0; j < i && sightings[i]->status == FI_STATUS_KNOWN; j++) {
      if (sightings[j]->status == FI_STATUS_KNOWN &&
          fi_verdicts_agree (sightings[i]->verdict, sightings[j]->verdict))
        sightings[claims[i] > claims[j] ? j : i]->status = FI_STATUS_UNCERTAIN;
    }
  }
}

FiReport *
fi_report_new (void)
{
  FiReport *self = g_new0 (FiReport, 1);

  self->faces = g_array_new (FALSE, FALSE, sizeof (FiFace));
  self->events = g_array_new (FALSE, FALSE, sizeof (FiEvent));
  self->verdicts = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_verdict_unref);
  self->samples = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  self->memory = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
fi_report_free (FiReport *self)
{
  g_array_unref (self->faces);
  g_array_unref (self->events);
  g_ptr_array_unref (self->verdicts);
  g_ptr_array_unref (self->samples);
  g_ptr_array_unref (self->memory);
  g_free (self);
}

void
fi_report_begin (FiReport *self, guint top)
{
  self->top = top;
  self->cut = FALSE;
  g_array_set_size (self->faces, 0);
  g_array_set_size (self->events, 0);
  g_ptr_array_set_size (self->verdicts, 0);
  g_ptr_array_set_size (self->samples, 0);
  g_ptr_array_set_size (self->memory, 0);
}

static gpointer
keep (FiReport *self, gpointer memory)
{
  g_ptr_array_add (self->memory, memory);
  return memory;
}

/* The stored point at fractions @x and @y of the face's rectangle. */
static FiPoint
place (const FiSighting *sighting, gfloat x, gfloat y)
{
  FiRect rect = sighting->rect;

  return fi_affine_apply (
      &sighting->to_stored, (FiPoint){ rect.x + x * rect.w, rect.y + y * rect.h });
}

/* The verdict's grid, with its corners in fractions of the box, which may be clipped or turned. */
static FiParts
place_parts (const FiSighting *sighting, const FiVerdict *latest)
{
  FiParts parts = latest->parts;
  FiBox box = sighting->box;

  for (gsize i = 0; i < G_N_ELEMENTS (parts.corners); i++) {
    gfloat *corner = parts.corners[i];
    FiPoint stored = place (sighting, corner[0], corner[1]);

    corner[0] = (stored.x - box.x) / box.w;
    corner[1] = (stored.y - box.y) / box.h;
  }
  return parts;
}

static FiFace
describe (FiReport *self, const FiSighting *sighting)
{
  FiVerdict *verdict = sighting->verdict;
  FiFace face = {
    .box = sighting->box,
    .track = sighting->track,
    .status = sighting->status,
    .score = NAN,
    .visible = NAN,
    .given = sighting->given,
    .confidence = sighting->confidence,
  };

  if (!verdict)
    return face;
  g_ptr_array_add (self->verdicts, fi_verdict_ref (verdict));
  face.score = verdict->score;

  const FiVerdict *latest = sighting->latest ? sighting->latest : verdict;
  face.visible = latest->visible;
  face.candidates = verdict->candidates;
  face.n_candidates = MIN (verdict->n_candidates, self->top);
  face.parts = place_parts (sighting, latest);
  face.has_landmarks = TRUE;
  for (guint i = 0; i < FI_N_LANDMARKS; i++)
    face.landmarks[i] = place (sighting, latest->landmarks[i].x, latest->landmarks[i].y);
  if (face.status == FI_STATUS_KNOWN) {
    face.id = verdict->candidates[0].id;
    face.name = verdict->candidates[0].name;
  }
  return face;
}

void
fi_report_add_face (FiReport *self, const FiSighting *sighting)
{
  if (sighting->box.w <= 0 || sighting->box.h <= 0)
    return;

  FiFace face = describe (self, sighting);
  g_array_append_val (self->faces, face);
}

void
fi_report_add_event (FiReport *self, FiEventType type, const gchar *visit, guint64 time_ns,
    const FiSighting *sighting, FiSample *const *samples, guint n_samples)
{
  FiEvent event = {
    .type = type,
    .visit = keep (self, g_strdup (visit)),
    .time_ns = time_ns,
    .face = describe (self, sighting),
  };

  if (n_samples > 0) {
    FiImage image = fi_picture_as_image (samples[0]->portrait->picture);

    event.samples = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_sample_unref);
    for (guint i = 0; i < n_samples; i++)
      g_ptr_array_add (event.samples, fi_sample_ref (samples[i]));
    g_ptr_array_add (self->samples, event.samples);
    event.portrait = keep (self, g_memdup2 (&image, sizeof image));
  }
  g_array_append_val (self->events, event);
}

void
fi_report_add_cut (FiReport *self)
{
  self->cut = TRUE;
}

static gint
from_left_to_right (gconstpointer a, gconstpointer b)
{
  const FiBox *first = &((const FiFace *) a)->box, *second = &((const FiFace *) b)->box;

  return (2 * first->x + first->w) - (2 * second->x + second->w);
}

const FiResult *
fi_report_finish (FiReport *self, gboolean analysed)
{
  g_array_sort (self->faces, from_left_to_right);
  self->result = (FiResult){
    .analysed = analysed,
    .faces = (const FiFace *) self->faces->data,
    .n_faces = self->faces->len,
    .events = (const FiEvent *) self->events->data,
    .n_events = self->events->len,
    .cut = self->cut,
  };
  return &self->result;
}
