#include "boxed/define.h"
#include "faceident/boxed.h"

static void
own_candidate (FiCandidate *self)
{
  self->name = g_strdup (self->name);
}

static void
clear_candidate (const FiCandidate *self)
{
  g_free ((gchar *) self->name);
}

static void
own_face (FiFace *self)
{
  FiCandidate *candidates = g_memdup2 (self->candidates, self->n_candidates * sizeof *candidates);

  for (guint i = 0; i < self->n_candidates; i++)
    own_candidate (&candidates[i]);
  self->candidates = candidates;
  self->name = g_strdup (self->name);
}

static void
clear_face (const FiFace *self)
{
  for (guint i = 0; i < self->n_candidates; i++)
    clear_candidate (&self->candidates[i]);
  g_free ((FiCandidate *) self->candidates);
  g_free ((gchar *) self->name);
}

static void
own_event (FiEvent *self)
{
  own_face (&self->face);
  self->visit = g_strdup (self->visit);
  if (self->portrait)
    self->portrait = fi_image_copy (self->portrait);
  if (self->samples)
    g_ptr_array_ref (self->samples);
}

static void
clear_event (const FiEvent *self)
{
  clear_face (&self->face);
  g_free ((gchar *) self->visit);
  fi_image_free ((FiImage *) self->portrait);
  if (self->samples)
    g_ptr_array_unref (self->samples);
}

static void
own_result (FiResult *self)
{
  FiFace *faces = g_memdup2 (self->faces, self->n_faces * sizeof *faces);
  FiEvent *events = g_memdup2 (self->events, self->n_events * sizeof *events);

  for (guint i = 0; i < self->n_faces; i++)
    own_face (&faces[i]);
  for (guint i = 0; i < self->n_events; i++)
    own_event (&events[i]);
  self->faces = faces;
  self->events = events;
}

static void
clear_result (const FiResult *self)
{
  for (guint i = 0; i < self->n_faces; i++)
    clear_face (&self->faces[i]);
  for (guint i = 0; i < self->n_events; i++)
    clear_event (&self->events[i]);
  g_free ((FiFace *) self->faces);
  g_free ((FiEvent *) self->events);
}

static void
own_analyzer_params (FiAnalyzerParams *self)
{
  self->model_dir = g_strdup (self->model_dir);
  self->zones = g_strdup (self->zones);
  self->matcher = g_strdup (self->matcher);
}

static void
clear_analyzer_params (const FiAnalyzerParams *self)
{
  g_free ((gchar *) self->model_dir);
  g_free ((gchar *) self->zones);
  g_free ((gchar *) self->matcher);
}

FI_DEFINE_PLAIN_TYPE (FiParts, fi_parts)
FI_DEFINE_OWNING_TYPE (static, FiCandidate, candidate)
FI_DEFINE_OWNING_TYPE (extern, FiFace, face)
FI_DEFINE_OWNING_TYPE (extern, FiEvent, event)
FI_DEFINE_OWNING_TYPE (extern, FiResult, result)
FI_DEFINE_OWNING_TYPE (static, FiAnalyzerParams, analyzer_params)
G_DEFINE_BOXED_TYPE (FiAnalyzer, fi_analyzer, g_atomic_rc_box_acquire, fi_analyzer_free)

const FiCandidate *
fi_face_get_candidates (const FiFace *self, guint *n)
{
  *n = self->n_candidates;
  return self->candidates;
}

const FiPoint *
fi_face_get_landmarks (const FiFace *self, guint *n)
{
  *n = self->has_landmarks ? FI_N_LANDMARKS : 0;
  return self->landmarks;
}

const FiFace *
fi_result_get_faces (const FiResult *self, guint *n)
{
  *n = self->n_faces;
  return self->faces;
}

const FiEvent *
fi_result_get_events (const FiResult *self, guint *n)
{
  *n = self->n_events;
  return self->events;
}

FiAnalyzerParams *
fi_analyzer_params_new (void)
{
  return fi_analyzer_params_copy (&(FiAnalyzerParams) FI_ANALYZER_PARAMS_INIT);
}

/* A frame, and the copy that its image is a view of. */
typedef struct {
  FiFrame frame;
  FiImage *image;
} OwnFrame;

static FiFrame *
frame_copy (const FiFrame *self)
{
  OwnFrame *copy = g_new (OwnFrame, 1);

  copy->image = fi_image_copy (&self->image);
  copy->frame = *self;
  copy->frame.image = *copy->image;
  copy->frame.boxes = g_memdup2 (self->boxes, self->n_boxes * sizeof *self->boxes);
  return &copy->frame;
}

FiFrame *
fi_frame_new (const FiImage *image, guint64 time_ns)
{
  return frame_copy (&(FiFrame){ .image = *image, .time_ns = time_ns });
}

void
fi_frame_add_box (FiFrame *self, const FiBox *box, gboolean is_person)
{
  FiBox *boxes = g_renew (FiBox, (FiBox *) self->boxes, self->n_boxes + 1);
  guint at = is_person ? self->n_boxes : self->n_boxes - self->n_people;

  memmove (&boxes[at + 1], &boxes[at], (self->n_boxes - at) * sizeof *boxes);
  boxes[at] = *box;
  self->boxes = boxes;
  self->has_boxes = TRUE;
  self->n_boxes++;
  self->n_people += is_person != FALSE;
}

void
fi_frame_free (FiFrame *self)
{
  fi_image_free (((OwnFrame *) self)->image);
  g_free ((FiBox *) self->boxes);
  g_free (self);
}

G_DEFINE_BOXED_TYPE (FiFrame, fi_frame, frame_copy, fi_frame_free)
