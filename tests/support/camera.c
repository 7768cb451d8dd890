#include "camera.h"

#include <math.h>

#include "image/geometry.h"

static void
clear_visit (gpointer data)
{
  FiCameraVisit *visit = data;

  g_free (visit->uuid);
  g_free (visit->name);
}

FiCamera *
fi_camera_new (const FiAnalyzerParams *params)
{
  g_autoptr (GError) error = NULL;
  FiCamera *self = g_new0 (FiCamera, 1);

  self->params = params ? *params : (FiAnalyzerParams) FI_ANALYZER_PARAMS_INIT;
  self->analyzer = fi_analyzer_new (&self->params, &error);
  g_assert_no_error (error);
  self->people = fi_scratch_new ();
  self->step_ns = GST_SECOND / 30;
  self->visits = g_array_new (FALSE, FALSE, sizeof (FiCameraVisit));
  g_array_set_clear_func (self->visits, clear_visit);
  return self;
}

void
fi_camera_free (FiCamera *self)
{
  fi_analyzer_free (self->analyzer);
  fi_scratch_free (self->people);
  g_array_unref (self->visits);
  g_free (self);
}

void
fi_test_save_person (const gchar *folder, const gchar *name, const FiImage *image)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) jpeg = fi_image_to_jpeg (image, &error);
  g_autofree gchar *path = g_strdup_printf ("%s/%s.jpg", folder, name);

  g_assert_no_error (error);
  g_file_set_contents (path, g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg), &error);
  g_assert_no_error (error);
}

void
fi_camera_use_gallery (FiCamera *self, const gchar *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiRoster) roster = fi_roster_new (path, NULL, NULL);

  fi_roster_wait (roster, NULL, &error);
  g_assert_no_error (error);
  fi_analyzer_set_roster (self->analyzer, roster);
}

static FiCameraVisit *
find_visit (const FiCamera *self, guint64 track)
{
  for (guint i = self->visits->len; i-- > 0;) {
    if (g_array_index (self->visits, FiCameraVisit, i).track == track)
      return &g_array_index (self->visits, FiCameraVisit, i);
  }
  return NULL;
}

/* Plain assertions, since these also run in benchmarks, outside any suite. */
static void
record_event (FiCamera *self, const FiEvent *event)
{
  FiCameraVisit *visit = find_visit (self, event->face.track);

  g_assert_true (event->face.box.w > 0 && event->face.box.h > 0);
  if (event->type == FI_EVENT_APPEARED) {
    FiCameraVisit fresh = { event->face.track, g_strdup (event->visit), NULL, self->n_frames,
      FI_NEVER, FI_NEVER, FI_NEVER, FALSE };

    g_assert_true (!visit && g_uuid_string_is_valid (event->visit));
    g_array_append_val (self->visits, fresh);
    return;
  }

  g_assert_true (visit && visit->left == FI_NEVER && g_str_equal (visit->uuid, event->visit));
  if (event->type == FI_EVENT_IDENTIFIED) {
    g_assert_true (!visit->name && event->face.name);
    visit->name = g_strdup (event->face.name);
    visit->identified = self->n_frames;
  } else if (event->type == FI_EVENT_STRANGER) {
    g_assert_true (
        !visit->name && visit->stranger == FI_NEVER && event->face.status == FI_STATUS_UNKNOWN);
    visit->stranger = self->n_frames;
  } else {
    g_assert_cmpstr (event->face.name, ==, visit->name);
    visit->left = self->n_frames;
    visit->had_portrait = event->portrait != NULL;
  }
}

static void
check_face (const FiCamera *self, const FiFace *face, const FiImage *image)
{
  const FiCameraVisit *visit = find_visit (self, face->track);
  FiBox box = face->box;

  g_assert_true (box.w > 0 && box.h > 0 && box.x >= 0 && box.y >= 0 &&
      box.x + box.w <= image->width && box.y + box.h <= image->height);
  g_assert_true ((face->status == FI_STATUS_KNOWN) == (face->name != NULL));
  g_assert_true (!face->name || face->score >= -log10 (self->params.false_alarm_rate));
  g_assert_cmpuint (face->n_candidates, <=, self->params.top);
  if (visit)
    g_assert_true (visit->left == FI_NEVER && g_strcmp0 (face->name, visit->name) == 0);
  else
    g_assert_true (self->params.thorough && face->track > 0 && face->status == FI_STATUS_UNCERTAIN);

  for (const FiFace *other = self->result->faces; other < face; other++) {
    g_assert_cmpuint (other->track, !=, face->track);
    g_assert_true (!face->name || g_strcmp0 (other->name, face->name) != 0);
    g_assert_cmpint (2 * other->box.x + other->box.w, <=, 2 * box.x + box.w);
  }
}

static void
record (FiCamera *self, const FiResult *result)
{
  self->result = result;
  for (guint i = 0; i < result->n_events; i++)
    record_event (self, &result->events[i]);
}

const FiResult *
fi_camera_play (FiCamera *self, FiFrame frame)
{
  g_autoptr (GError) error = NULL;

  frame.time_ns = self->time_ns;

  const FiResult *result = fi_analyzer_analyse_frame (self->analyzer, &frame, &error);
  g_assert_no_error (error);
  g_assert_true (result->analysed || frame.late);
  record (self, result);
  for (guint i = 0; i < result->n_faces; i++)
    check_face (self, &result->faces[i], &frame.image);

  self->n_frames++;
  if (self->time_ns != FI_TIME_NONE)
    self->time_ns += self->step_ns;
  return result;
}

const FiResult *
fi_camera_show (FiCamera *self, FiImage image)
{
  return fi_camera_play (self, (FiFrame){ .image = image });
}

const FiResult *
fi_camera_stop (FiCamera *self)
{
  record (self, fi_analyzer_end_tracks (self->analyzer));
  for (guint i = 0; i < self->visits->len; i++)
    g_assert_cmpuint (fi_camera_visit (self, i)->left, !=, FI_NEVER);
  return self->result;
}

const FiCameraVisit *
fi_camera_visit (const FiCamera *self, guint index)
{
  g_assert_cmpuint (index, <, self->visits->len);
  return &g_array_index (self->visits, FiCameraVisit, index);
}

guint
fi_camera_count_named (const FiCamera *self)
{
  guint n_named = 0;

  for (guint i = 0; i < self->visits->len; i++)
    n_named += fi_camera_visit (self, i)->name != NULL;
  return n_named;
}

gfloat
fi_test_box_overlap (FiBox a, FiBox b)
{
  return fi_rect_overlap ((FiRect){ a.x, a.y, a.w, a.h }, (FiRect){ b.x, b.y, b.w, b.h });
}
