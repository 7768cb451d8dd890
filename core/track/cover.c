#include "track/cover.h"

#include "track/patch.h"
#include "track/path.h"
#include "track/suspects.h"

#define SAME_FACE_OVERLAP 0.25f
#define REPORTED_OVERLAP 0.5f
#define FOLLOWED_CORRELATION 0.75f

/* After the detector last saw it, a face stays covered for as long as it had been seen, within
 * these bounds; and for longer while the picture of it can be followed, as through a turn. */
#define LEAST_HOLD FI_MILLISECONDS (300)
#define MOST_HOLD FI_MILLISECONDS (1000)
#define FOLLOWED_HOLD_FACTOR 5

typedef struct {
  guint64 id;
  FiPath path;
  FiPatch patch;
  gint given;
  gint64 detected_ns, hold_ns;
} Cover;

struct _FiCovers {
  GArray *covers;
  guint64 *last_id;
};

FiCovers *
fi_covers_new (guint64 *last_id)
{
  FiCovers *self = g_new0 (FiCovers, 1);

  self->covers = g_array_new (FALSE, FALSE, sizeof (Cover));
  self->last_id = last_id;
  return self;
}

void
fi_covers_free (FiCovers *self)
{
  g_array_unref (self->covers);
  g_free (self);
}

void
fi_covers_clear (FiCovers *self)
{
  g_array_set_size (self->covers, 0);
}

void
fi_covers_rescale (FiCovers *self, FiRect from, FiRect to)
{
  for (guint i = 0; i < self->covers->len; i++)
    fi_path_rescale (&g_array_index (self->covers, Cover, i).path, from, to);
}

/* The cover that best fits @rect, among those that have no face in this frame yet; or NULL. */
static Cover *
find_cover (FiCovers *self, FiRect rect, gint64 now_ns)
{
  gfloat most_overlap = SAME_FACE_OVERLAP;
  Cover *best = NULL;

  for (guint i = 0; i < self->covers->len; i++) {
    Cover *cover = &g_array_index (self->covers, Cover, i);
    gfloat overlap = fi_rect_overlap (fi_path_predict (&cover->path, now_ns), rect);

    if (cover->detected_ns != now_ns && overlap > most_overlap) {
      most_overlap = overlap;
      best = cover;
    }
  }
  return best;
}

static void
take_suspect (FiCovers *self, const FiMoment *moment, const FiSuspect *suspect)
{
  const FiFind *find = &suspect->find;
  gint64 now_ns = moment->clock->now_ns;
  FiRect rect = find->face.rect;
  Cover *cover = find_cover (self, rect, now_ns);

  if (cover) {
    fi_path_extend (&cover->path, rect, now_ns);
  } else if (!suspect->faint) {
    Cover fresh = { ++*self->last_id, { rect, .seen_ns = now_ns }, .hold_ns = LEAST_HOLD };

    g_array_append_val (self->covers, fresh);
    cover = &g_array_index (self->covers, Cover, self->covers->len - 1);
  } else {
    return;
  }
  fi_patch_take (&cover->patch, moment->image, rect);
  cover->given = find->given;
  cover->detected_ns = now_ns;
  cover->hold_ns = MIN (cover->hold_ns + moment->clock->step_ns, MOST_HOLD);
}

/* Follows a face that the detector missed. Returns FALSE once it must be gone. */
static gboolean
coast (Cover *cover, const FiMoment *moment)
{
  const FiClock *clock = moment->clock;
  FiPatchMatch match =
      fi_patch_find (&cover->patch, moment->image, fi_path_predict (&cover->path, clock->now_ns));

  cover->given = -1;
  if (match.whole >= FOLLOWED_CORRELATION) {
    fi_path_extend (&cover->path, match.rect, clock->now_ns);
    fi_patch_take (&cover->patch, moment->image, match.rect);
  }
  return moment->hurried ||
      (fi_clock_since (clock, cover->path.seen_ns) <= cover->hold_ns &&
          fi_clock_since (clock, cover->detected_ns) <= cover->hold_ns * FOLLOWED_HOLD_FACTOR);
}

/* A face that is out of sight may have gone on, or stopped. */
static FiRect
whereabouts (const FiPath *path, gint64 now_ns)
{
  FiRect last = path->rect, next = fi_path_predict (path, now_ns);

  return (FiRect){ MIN (last.x, next.x), MIN (last.y, next.y), last.w + ABS (next.x - last.x),
    last.h + ABS (next.y - last.y) };
}

static gboolean
is_reported (FiRect rect, const GArray *reported)
{
  for (guint i = 0; i < reported->len; i++) {
    if (fi_rect_overlap (rect, g_array_index (reported, FiRect, i)) > REPORTED_OVERLAP)
      return TRUE;
  }
  return FALSE;
}

void
fi_covers_update (
    FiCovers *self, const FiMoment *moment, const GArray *finds, const GArray *reported)
{
  gint64 now_ns = moment->clock->now_ns;
  g_autoptr (GArray) suspects = fi_suspects_list (moment, finds);

  for (guint i = 0; i < suspects->len; i++)
    take_suspect (self, moment, &g_array_index (suspects, FiSuspect, i));

  for (guint i = self->covers->len; i-- > 0;) {
    Cover *cover = &g_array_index (self->covers, Cover, i);

    if (cover->detected_ns != now_ns && !coast (cover, moment)) {
      g_array_remove_index_fast (self->covers, i);
      continue;
    }

    FiSighting sighting = fi_sighting_at (moment->image, whereabouts (&cover->path, now_ns));
    sighting.track = cover->id;
    sighting.given = cover->given;
    if (!is_reported (sighting.rect, reported))
      fi_report_add_face (moment->watch->report, &sighting);
  }
}
