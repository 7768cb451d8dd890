#include "track/tracker.h"

#define MAX_MISSES 30
#define FRAMES_BETWEEN_LOOKS 6

typedef struct {
  FiSighting sighting;
  gchar *visit;
  guint64 seen_ns;
  guint n_frames, n_misses;
  FiPicture *portrait;
} Track;

struct _FiTracker {
  GPtrArray *tracks;
  guint64 last_id;
};

static void
track_free (gpointer data)
{
  Track *track = data;

  g_clear_pointer (&track->sighting.look, fi_look_unref);
  g_free (track->portrait);
  g_free (track->visit);
  g_free (track);
}

FiTracker *
fi_tracker_new (void)
{
  FiTracker *self = g_new0 (FiTracker, 1);

  self->tracks = g_ptr_array_new_with_free_func (track_free);
  return self;
}

void
fi_tracker_free (FiTracker *self)
{
  g_ptr_array_unref (self->tracks);
  g_free (self);
}

static void
end_track (FiTracker *self, guint index, FiReport *report)
{
  Track *track = self->tracks->pdata[index];

  fi_report_add_event (report, FI_EVENT_LEFT, track->visit, track->seen_ns, &track->sighting,
      g_steal_pointer (&track->portrait));
  g_ptr_array_remove_index (self->tracks, index);
}

static Track *
find_track (FiTracker *self, FiRect rect)
{
  for (guint i = 0; i < self->tracks->len; i++) {
    Track *track = self->tracks->pdata[i];

    if (track->n_misses > 0 && fi_rect_overlap (track->sighting.rect, rect) > 0.3f)
      return track;
  }

  Track *track = g_new0 (Track, 1);
  track->visit = g_uuid_string_random ();
  track->sighting.track = ++self->last_id;
  g_ptr_array_add (self->tracks, track);
  return track;
}

static gboolean
see (FiTracker *self, const FiWatch *watch, const FiFrame *frame, const FiDetection *face,
    gint given, FiReport *report, GError **error)
{
  Track *track = find_track (self, face->rect);
  FiSighting *sighting = &track->sighting;
  gboolean was_known = sighting->status == FI_STATUS_KNOWN;

  sighting->rect = face->rect;
  sighting->box = fi_view_rect_to_box (&frame->image, face->rect);
  sighting->to_stored = fi_view_to_stored (&frame->image);
  sighting->given = given;
  track->seen_ns = frame->time_ns;
  track->n_misses = 0;
  if (!was_known && track->n_frames % FRAMES_BETWEEN_LOOKS == 0) {
    g_autoptr (FiPortrait) portrait =
        fi_portrait_new (watch->lookout.engine, &frame->image, face, error);
    if (!portrait)
      return FALSE;

    FiQuality quality = fi_quality_assess (portrait);
    FiLook *look = fi_look_new (&watch->lookout, portrait, &quality, face->rect, error);
    if (!look)
      return FALSE;
    g_clear_pointer (&sighting->look, fi_look_unref);
    sighting->look = look;
    sighting->status = look->status;
    g_free (track->portrait);
    track->portrait = fi_picture_copy (portrait->picture);
  }
  if (track->n_frames++ == 0)
    fi_report_add_event (report, FI_EVENT_APPEARED, track->visit, frame->time_ns, sighting, NULL);
  if (!was_known && sighting->status == FI_STATUS_KNOWN)
    fi_report_add_event (report, FI_EVENT_IDENTIFIED, track->visit, frame->time_ns, sighting, NULL);
  fi_report_add_face (report, sighting);
  return TRUE;
}

const FiResult *
fi_tracker_update (
    FiTracker *self, const FiWatch *watch, const FiFrame *frame, FiReport *report, GError **error)
{
  FiSearch search = { .min_face_size =
                          watch->thorough ? FI_THOROUGH_FACE_SIZE : watch->min_face_size };
  g_autoptr (GArray) faces = frame->has_boxes
      ? g_array_new (FALSE, FALSE, sizeof (FiDetection))
      : fi_detect_faces (watch->lookout.engine, &frame->image, &search, error);

  if (!faces)
    return NULL;
  for (guint i = 0; frame->has_boxes && i < frame->n_boxes; i++) {
    FiDetection face = { .rect = fi_view_box_to_rect (&frame->image, frame->boxes[i]) };

    g_array_append_val (faces, face);
  }
  for (guint i = self->tracks->len; i-- > 0;) {
    if (((Track *) self->tracks->pdata[i])->n_misses++ > MAX_MISSES)
      end_track (self, i, report);
  }
  for (guint i = 0; i < faces->len; i++) {
    const FiDetection *face = &g_array_index (faces, FiDetection, i);

    if ((watch->thorough ||
            fi_zones_contain (
                watch->zones, fi_view_bounds (&frame->image), fi_rect_centre (face->rect))) &&
        !see (self, watch, frame, face, frame->has_boxes ? (gint) i : -1, report, error))
      return NULL;
  }
  return fi_report_finish (report, TRUE);
}

void
fi_tracker_reconsider (FiTracker *self)
{
}

void
fi_tracker_end (FiTracker *self, FiReport *report)
{
  while (self->tracks->len > 0)
    end_track (self, 0, report);
}
