#include "track/report.h"

#include <math.h>

struct _FiReport {
  FiResult result;
  guint top;
  GArray *faces, *events;
  GPtrArray *looks, *memory; /* What those point into. */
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

FiReport *
fi_report_new (void)
{
  FiReport *self = g_new0 (FiReport, 1);

  self->faces = g_array_new (FALSE, FALSE, sizeof (FiFace));
  self->events = g_array_new (FALSE, FALSE, sizeof (FiEvent));
  self->looks = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_look_unref);
  self->memory = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
fi_report_free (FiReport *self)
{
  g_array_unref (self->faces);
  g_array_unref (self->events);
  g_ptr_array_unref (self->looks);
  g_ptr_array_unref (self->memory);
  g_free (self);
}

void
fi_report_begin (FiReport *self, guint top)
{
  self->top = top;
  g_array_set_size (self->faces, 0);
  g_array_set_size (self->events, 0);
  g_ptr_array_set_size (self->looks, 0);
  g_ptr_array_set_size (self->memory, 0);
}

static gpointer
keep (FiReport *self, gpointer memory)
{
  g_ptr_array_add (self->memory, memory);
  return memory;
}

/* The look's grid, with its corners in fractions of the box, which may be clipped or turned. */
static FiParts
place_parts (const FiSighting *sighting)
{
  FiParts parts = sighting->look->parts;
  FiRect rect = sighting->rect;
  FiBox box = sighting->box;

  for (gsize i = 0; i < G_N_ELEMENTS (parts.corners); i++) {
    gfloat *corner = parts.corners[i];
    FiPoint stored = fi_affine_apply (&sighting->to_stored,
        (FiPoint){ rect.x + corner[0] * rect.w, rect.y + corner[1] * rect.h });

    corner[0] = (stored.x - box.x) / box.w;
    corner[1] = (stored.y - box.y) / box.h;
  }
  return parts;
}

static FiFace
describe (FiReport *self, const FiSighting *sighting)
{
  FiLook *look = sighting->look;
  FiFace face = {
    .box = sighting->box,
    .track = sighting->track,
    .status = sighting->status,
    .score = NAN,
    .visible = NAN,
    .given = sighting->given,
  };

  if (!look)
    return face;
  g_ptr_array_add (self->looks, fi_look_ref (look));
  face.score = look->score;
  face.visible = look->visible;
  face.candidates = look->candidates;
  face.n_candidates = MIN (look->n_candidates, self->top);
  face.parts = place_parts (sighting);
  if (face.status == FI_STATUS_KNOWN) {
    face.id = look->candidates[0].id;
    face.name = look->candidates[0].name;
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
    const FiSighting *sighting, FiPicture *portrait)
{
  FiEvent event = {
    .type = type,
    .visit = keep (self, g_strdup (visit)),
    .time_ns = time_ns,
    .face = describe (self, sighting),
  };

  if (portrait) {
    FiImage image = fi_picture_as_image (keep (self, portrait));

    event.portrait = keep (self, g_memdup2 (&image, sizeof image));
  }
  g_array_append_val (self->events, event);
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
  };
  return &self->result;
}
