/* fi_covers_push() files each face under its track, and fi_covers_pop() asks each track where its
 * face is in one frame: seen there, between two sightings, or a little before or after them all.
 * Places are in fractions of the view, so that they outlast a change of its size. */
#include "faceident/covers.h"

#include <math.h>

#include "redact/search.h"
#include "track/path.h"

/* How far a head reaches past its face's box, in sizes of that box. */
#define HEAD_ABOVE 0.55f
#define HEAD_BESIDE 0.35f
#define HEAD_BELOW 0.25f

/* A cover reaches before and after its track by as long as the track lasted: at least the time that
 * the search may take to find a face, and at most this, after which it could be anywhere. */
#define MAX_REACH (2 * FI_SEARCH_CYCLE)

typedef struct {
  FiImage image; /* Without pixels. */
  guint64 stamp_ns, shot;
  gint64 now_ns, step_ns;
} Frame;

/* What is known of one track, within one shot. */
typedef struct {
  guint64 track, shot;
  GQueue path;       /* Of FiPath, from the last that is not after the frame last taken. */
  FiPath first;      /* With the velocity that it had soon after. */
  gfloat confidence; /* The highest. */
  gint64 detected_ns;
  gboolean runs_on;   /* Its last two sightings are in successive frames. */
  gboolean replaced;  /* Another track took over its place, and so needs no cover from it. */
  gboolean took_over; /* It began so, and its face can have shown earlier only in a dissolve. */
  gchar *name;
  gint64 same_since_ns; /* From then on it has been one person beyond doubt. */
} Course;

struct _FiCovers {
  FiClock clock;
  guint64 shot;
  GQueue frames, courses; /* The oldest first. */
  GHashTable *by_track;   /* The latest course of each. */
  GPtrArray *present;     /* Those of the newest frame. */
  GArray *covers;
  FiCoverage coverage;
};

FiCovers *
fi_covers_new (void)
{
  FiCovers *self = g_atomic_rc_box_new0 (FiCovers);

  self->clock = (FiClock) FI_CLOCK_INIT;
  self->by_track = g_hash_table_new (g_int64_hash, g_int64_equal);
  self->present = g_ptr_array_new ();
  self->covers = g_array_new (FALSE, FALSE, sizeof (FiCover));
  return self;
}

static void
course_free (gpointer data)
{
  Course *course = data;

  g_queue_clear_full (&course->path, g_free);
  g_free (course->name);
  g_free (course);
}

static void
finalize (gpointer data)
{
  FiCovers *self = data;

  g_queue_clear_full (&self->frames, g_free);
  g_queue_clear_full (&self->courses, course_free);
  g_hash_table_unref (self->by_track);
  g_ptr_array_unref (self->present);
  g_array_unref (self->covers);
}

void
fi_covers_free (FiCovers *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

static const FiPath *
last_seen (const Course *course)
{
  return course->path.tail->data;
}

static FiRect
to_fractions (const FiImage *image, FiBox box)
{
  FiRect view = fi_view_bounds (image);

  return fi_affine_bounds (
      &(FiAffine){ .xx = 1 / view.w, .yy = 1 / view.h }, fi_view_box_to_rect (image, box));
}

static gboolean
is_near_edge (FiRect rect)
{
  return MIN (rect.x, 1 - rect.x - rect.w) < rect.w / 8 ||
      MIN (rect.y, 1 - rect.y - rect.h) < rect.h / 8;
}

static Course *
find_or_start_course (FiCovers *self, const FiFace *face, FiRect rect)
{
  const FiClock *clock = &self->clock;
  Course *course = g_hash_table_lookup (self->by_track, &face->track);

  if (course && course->shot == self->shot &&
      fi_clock_since (clock, last_seen (course)->seen_ns) <= FI_MAX_ABSENCE + clock->step_ns &&
      (!course->name || g_strcmp0 (course->name, face->name) == 0))
    return course;

  course = g_new (Course, 1);
  *course = (Course){ face->track, self->shot, .first = { rect, .seen_ns = clock->now_ns } };
  g_queue_push_tail (&self->courses, course);
  if (face->track > 0)
    g_hash_table_replace (self->by_track, &course->track, course);
  return course;
}

static Course *
add_face (FiCovers *self, const FiFace *face, FiRect rect)
{
  const FiClock *clock = &self->clock;
  Course *course = find_or_start_course (self, face, rect);
  FiPath *path = g_memdup2 (course->path.tail ? last_seen (course) : &course->first, sizeof *path);

  /* A face that leaves the picture only seems to shrink. */
  if (is_near_edge (rect))
    rect = fi_rect_around (
        fi_rect_centre (rect), MAX (rect.w, path->rect.w), MAX (rect.h, path->rect.h));
  course->runs_on = fi_clock_since (clock, path->seen_ns) == clock->step_ns;
  course->replaced = FALSE;
  course->confidence = MAX (course->confidence, face->confidence);
  if (face->confidence > 0)
    course->detected_ns = clock->now_ns;
  fi_path_extend (path, rect, clock->now_ns);
  g_queue_push_tail (&course->path, path);
  if (fi_clock_since (clock, course->first.seen_ns) < FI_SEARCH_CYCLE / 2)
    course->first.velocity = path->velocity;

  /* A name passes back neither over a gap, nor to a face that was seen well and was nobody's. */
  if (!course->name && (!course->runs_on || face->status == FI_STATUS_UNKNOWN))
    course->same_since_ns = clock->now_ns + (face->status == FI_STATUS_UNKNOWN);
  if (!course->name && face->status == FI_STATUS_KNOWN)
    course->name = g_strdup (face->name);
  return course;
}

/* @vanished was in the frame before, and @course is in this one. */
static void
meet (Course *course, Course *vanished)
{
  gfloat overlap = fi_rect_overlap (last_seen (course)->rect, last_seen (vanished)->rect);

  /* Where two faces merge, a track without a name may come away with either. */
  if (overlap > 0 && !course->name && vanished->confidence >= FI_STRONG_CONFIDENCE)
    course->same_since_ns = MAX (course->same_since_ns, last_seen (course)->seen_ns);
  if (!course->runs_on && overlap >= FI_FAIR_FRAME_OVERLAP) {
    vanished->replaced = TRUE;
    course->took_over |= course->path.length == 1;
  }
}

void
fi_covers_push (FiCovers *self, const FiFrame *frame, const FiResult *result)
{
  g_autoptr (GPtrArray) before = self->present;

  if (!fi_clock_advance (&self->clock, frame->time_ns) || result->cut)
    self->shot++;

  Frame newest = { frame->image, frame->time_ns, self->shot, self->clock.now_ns,
    self->clock.step_ns };
  g_queue_push_tail (&self->frames, g_memdup2 (&newest, sizeof newest));
  self->present = g_ptr_array_new ();
  for (const FiFace *face = result->faces; face < result->faces + result->n_faces; face++)
    g_ptr_array_add (self->present, add_face (self, face, to_fractions (&frame->image, face->box)));
  for (guint i = 0; i < before->len; i++) {
    for (guint j = 0; j < result->n_faces && last_seen (before->pdata[i])->seen_ns < newest.now_ns;
         j++)
      meet (self->present->pdata[j], before->pdata[i]);
  }
}

/* The stored pixels that @rect of the view touches, in the picture or not. */
static FiBox
to_box (const FiImage *image, FiRect rect)
{
  FiAffine to_stored = fi_view_to_stored (image);
  FiRect stored = fi_affine_bounds (&to_stored, rect);
  gint x = floorf (stored.x), y = floorf (stored.y);

  return (FiBox){ x, y, ceilf (stored.x + stored.w) - x, ceilf (stored.y + stored.h) - y };
}

static FiRect
grow (FiRect rect, gfloat beside, gfloat above, gfloat below)
{
  return (FiRect){ rect.x - beside, rect.y - above, rect.w + 2 * beside, rect.h + above + below };
}

/* Adds the cover of a face that was seen as @near, and is there, or at @far, or in between. */
static void
add_cover (FiCovers *self, const Frame *frame, const Course *course, const FiPath *near, FiRect far)
{
  FiRect view = fi_view_bounds (&frame->image);
  FiAffine to_view = { .xx = view.w, .yy = view.h };
  FiRect face = fi_affine_bounds (&to_view, fi_rect_unite (near->rect, far));
  /* A face's box is square, unless the edge cuts it short; and the less shows, the less sure it is.
   */
  gfloat w = near->rect.w * view.w, h = near->rect.h * view.h,
         size = MAX (w, h) + fabsf (w - h) / 2;
  FiRect head = grow (face, HEAD_BESIDE * size, HEAD_ABOVE * size, HEAD_BELOW * size);
  gboolean is_lost = near->seen_ns != frame->now_ns && !is_near_edge (near->rect);

  /* The other field is half a frame earlier or later. Until the pace is known, it may be brisk. */
  if (frame->image.interlaced) {
    FiPoint pace = fi_affine_apply (&to_view, near->velocity);
    gfloat shift = near->seen_ns == course->first.seen_ns
        ? size / 2
        : hypotf (pace.x, pace.y) * frame->step_ns / 2e9f;

    face = grow (face, shift, shift, shift);
    head = grow (head, shift, shift, shift);
  }

  FiCover cover = { to_box (&frame->image, face), to_box (&frame->image, head), course->track,
    .name =
        MAX (frame->now_ns, course->first.seen_ns) >= course->same_since_ns ? course->name : NULL,
    .plain = course->confidence >= FI_STRONG_CONFIDENCE,
    .doubt = is_lost ? course->confidence : MIN (course->confidence, 1 - course->confidence) };
  g_array_append_val (self->covers, cover);
}

static void
cover_course (FiCovers *self, const Frame *frame, Course *course)
{
  GQueue *path = &course->path;

  while (path->length > 1 && ((FiPath *) path->head->next->data)->seen_ns <= frame->now_ns)
    g_free (g_queue_pop_head (path));

  const FiPath *near = path->head->data;
  gint64 since_ns = frame->now_ns - near->seen_ns;
  gint64 reach_ns = CLAMP (course->detected_ns - course->first.seen_ns,
      course->confidence >= FI_STRONG_CONFIDENCE ? FI_SEARCH_CYCLE : 0, MAX_REACH);

  if (since_ns < 0 ? course->took_over : course->replaced)
    reach_ns = since_ns < 0 ? MIN (reach_ns, FI_SEARCH_CYCLE / 2) : 0;
  if (since_ns == 0)
    add_cover (self, frame, course, near, near->rect);
  else if (since_ns > 0 && path->length > 1)
    add_cover (self, frame, course, near, ((FiPath *) path->head->next->data)->rect);
  else if (course->track > 0 && ABS (since_ns) <= reach_ns)
    add_cover (self, frame, course, near,
        fi_path_predict (since_ns < 0 ? &course->first : near, frame->now_ns));
}

const FiCoverage *
fi_covers_pop (FiCovers *self, guint64 lookahead_ns)
{
  const Frame *oldest = g_queue_peek_head (&self->frames);

  if (!oldest ||
      (guint64) (fi_clock_since (&self->clock, oldest->now_ns) + self->clock.step_ns) <=
          lookahead_ns)
    return NULL;

  g_autofree Frame *frame = g_queue_pop_head (&self->frames);
  g_array_set_size (self->covers, 0);
  for (GList *link = self->courses.head, *next; link; link = next) {
    Course *course = link->data;

    next = link->next;
    if (course->first.seen_ns > frame->now_ns + MAX_REACH)
      break;
    if (frame->now_ns - last_seen (course)->seen_ns > FI_MAX_ABSENCE) {
      if (g_hash_table_lookup (self->by_track, &course->track) == course)
        g_hash_table_remove (self->by_track, &course->track);
      g_queue_delete_link (&self->courses, link);
      course_free (course);
    } else if (course->shot == frame->shot) {
      cover_course (self, frame, course);
    }
  }
  self->coverage = (FiCoverage){ .time_ns = frame->stamp_ns,
    .covers = (const FiCover *) self->covers->data,
    .n_covers = self->covers->len };
  return &self->coverage;
}
