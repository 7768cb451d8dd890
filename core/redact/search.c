/* A few cheap searches are made all the time. The dear ones take turns, a tile at a time, and the
 * tracks carry what they find. The first frame of a shot gets them all. */
#include "redact/search.h"

#include <math.h>

#include "face/detectors.h"
#include "face/portrait.h"

typedef enum {
  EVERY_FRAME,
  EVEN_FRAMES,
  ODD_FRAMES,
  EVERY_CYCLE,
  EVEN_CYCLES,
} When;

/* The network also sees clear faces of half the size that it is asked for. Each search is believed
 * only for the sizes that it sees best, since it takes parts of other things for faces. */
static const struct {
  When when;
  gfloat smallest, largest; /* In pixels. */
  FiSearch search;
} searches[] = {
  { EVEN_FRAMES, 0, INFINITY, { 40, 160, .reflect = TRUE } },
  { ODD_FRAMES, 0, INFINITY, { 40, 160, .reflect = TRUE, .smooth = TRUE } },
  { EVERY_FRAME, 130, INFINITY, { 160, .reflect = TRUE } },
  { EVERY_CYCLE, 0, 100, { 20, 20, .lift_black = TRUE } },
  { EVERY_CYCLE, 50, INFINITY, { 40, 40, .lift_black = TRUE } },
  { EVERY_CYCLE, 0, INFINITY, { 40, .quarter_turns = 2 } },
  { EVERY_CYCLE, 0, INFINITY, { 40, .quarter_turns = 1 } },
  { EVERY_CYCLE, 0, INFINITY, { 40, .quarter_turns = 3 } },
  { EVEN_CYCLES, 0, 50, { 15, .max_face_size = 15 } },
};

/* In a picture so small that it costs little, the first search is made in every frame, and finer:
 * down to this many faces across. */
#define SIDE_IN_FACES 16

/* The runtimes of all the searches are kept for a picture of up to this many pixels, which is
 * 1080p. A larger one runs each so often that it can afford to build them again. */
#define KEPT_AREA (G_N_ELEMENTS (searches) * FI_MAX_TILE_AREA)

/* A false cover costs the picture its area. So the confidence that a candidate needs is this many
 * times its width, as a share of the picture's side, but no less than it takes to stand out from
 * clutter. It is the mean of the search's and of a close look's. */
#define CONFIDENCE_A_WIDTH 2.6f
#define LEAST_CONFIDENCE 0.17f
#define MOST_CONFIDENCE ((FI_WEAK_CONFIDENCE + FI_STRONG_CONFIDENCE) / 2)

/* Among this many strong candidates every face is in front of somebody, so bodies do not count. */
#define CROWD 4
#define BODY_SIDE 5 /* In sizes of its face: as far as hands reach. */

/* A face with less than this share in the picture is the mirror image of one that is inside. */
#define LEAST_IN_VIEW 0.15f

/* At a cut, half the picture changes by more than these grey levels, and no shift of it brings its
 * change as a patch below this. Noise fails the first test, and a pan or a lamp the second. */
#define CUT_LEVELS 8
#define CUT_CHANGE 0.3f
/* A jump cut leaves the room as it was, but changes this many times more than the frame before. */
#define JUMP_FACTOR 4

static gboolean
detect_cut (FiThoroughSearch *self, const FiFrameContext *context)
{
  FiPatch before = self->overview;
  gsize n_changed = 0;

  fi_patch_take (&self->overview, context->image, context->view);
  for (gsize i = 0; i < sizeof before.pixels; i++)
    n_changed += ABS (before.pixels[i] - self->overview.pixels[i]) > CUT_LEVELS;
  self->is_sudden =
      n_changed > MAX (JUMP_FACTOR * self->n_changed, sizeof before.pixels / (2 * JUMP_FACTOR));
  self->n_changed = n_changed;
  return self->n_frames > 0 && n_changed > sizeof before.pixels / 2 &&
      fi_patch_find (&before, context->image, context->view).change > CUT_CHANGE;
}

static gfloat
side_of (FiRect view)
{
  return sqrtf (view.w * view.h);
}

static gfloat
cost_in_cycle (gsize index)
{
  return searches[index].when >= EVERY_CYCLE ? powf (searches[index].search.min_face_size, -2) : 0;
}

/* What is due in one frame. */
typedef struct {
  guint whens;         /* A bit for each When. */
  gfloat from, to;     /* Shares of the cycle. */
  guint quarter_turns; /* The search that is turned like the last face does not wait its turn. */
} Plan;

static Plan
plan_frame (FiThoroughSearch *self, const FiClock *clock, guint quarter_turns)
{
  gfloat share = (gfloat) clock->step_ns / FI_SEARCH_CYCLE, from = self->done < 1 ? self->done : 0;

  if (self->is_cut)
    self->n_frames = self->n_cycles = 0;

  Plan plan = { 1 << EVERY_FRAME | 1 << EVERY_CYCLE, from, from + share, quarter_turns };
  if (self->n_frames == 0 || share >= 1)
    plan = (Plan){ G_MAXUINT, 0, 1, 0 };
  plan.whens |= 1 << (self->n_frames++ % 2 ? ODD_FRAMES : EVEN_FRAMES);
  plan.whens |= (self->n_cycles % 2 == 0) << EVEN_CYCLES;
  self->done = plan.to;
  self->n_cycles += plan.to >= 1;
  return plan;
}

/* Returns whether a search is due, and sets @search to the part of it that is. */
static gboolean
plan_search (const Plan *plan, gsize index, FiRect view, FiSearch *search)
{
  gfloat total = 0, start = 0, cost = cost_in_cycle (index),
         finest = side_of (view) / SIDE_IN_FACES;

  for (gsize i = 0; i < G_N_ELEMENTS (searches); i++) {
    start = i == index ? total : start;
    total += cost_in_cycle (i);
  }
  *search = searches[index].search;
  if (cost > 0 && (plan->quarter_turns == 0 || search->quarter_turns != plan->quarter_turns)) {
    search->skip_first = (plan->from * total - start) / cost;
    search->skip_last = 1 - (plan->to * total - start) / cost;
  }

  /* What is faint gets one chance in a cycle, or in the end every shadow would be covered. */
  if (search->quarter_turns > 0)
    search->min_confidence = FI_STRONG_CONFIDENCE;
  else
    search->min_confidence = cost > 0 || plan->from == 0 ? FI_FAINT_CONFIDENCE : FI_WEAK_CONFIDENCE;

  if (index > 0 || finest > search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE)
    return plan->whens >> searches[index].when & 1;
  search->min_face_size = MAX (finest, FI_THOROUGH_FACE_SIZE);
  return TRUE;
}

/* Returns an array of FiDetection, with each face once and the likeliest first. */
static GArray *
find_candidates (const Plan *plan, const FiFrameContext *context, GError **error)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (FiDetection));

  for (gsize i = 0; i < G_N_ELEMENTS (searches); i++) {
    FiSearch search;

    if (!plan_search (plan, i, context->view, &search))
      continue;

    g_autoptr (GArray) faces =
        fi_detect_in_pyramid (context->match->engine, context->image, &search, error);
    if (!faces)
      return NULL;
    for (guint j = 0; j < faces->len; j++) {
      FiRect rect = g_array_index (faces, FiDetection, j).rect;

      if (rect.w >= searches[i].smallest && rect.w <= searches[i].largest &&
          fi_rect_overlap (fi_rect_intersect (rect, context->view), rect) > LEAST_IN_VIEW)
        g_array_append_val (found, g_array_index (faces, FiDetection, j));
    }
  }
  return fi_detections_merge (found);
}

/* Whether @face is on the head or the body of one of the few people in the picture.
 * The @candidates have the likeliest first. */
static gboolean
is_on_a_person (const FiDetection *face, const GArray *candidates)
{
  FiRect centre = fi_rect_around (fi_rect_centre (face->rect), 1, 1);
  const FiDetection *sure = (const FiDetection *) candidates->data;
  gboolean is_on = FALSE;

  if (candidates->len >= CROWD && sure[CROWD - 1].confidence >= FI_STRONG_CONFIDENCE)
    return FALSE;
  for (guint n = 0; &sure[n] < face && sure[n].confidence >= FI_SURE_CONFIDENCE; n++) {
    FiRect head = sure[n].rect;
    FiRect body = { head.x - (BODY_SIDE - 1) * head.w / 2, head.y + head.h, BODY_SIDE * head.w,
      (BODY_SIDE + 1) * head.h };

    is_on |= fi_rect_overlap (centre, head) > 0 || fi_rect_overlap (centre, body) > 0;
  }
  return is_on;
}

/* Settles the confidence of a new @face, and sets it to 0 unless it is to be covered. */
static gboolean
weigh (FiDetection *face, gboolean on_a_person, const FiFrameContext *context, GError **error)
{
  FiEngine *engine = context->match->engine;
  gfloat needed = CLAMP (CONFIDENCE_A_WIDTH * face->rect.w / side_of (context->view),
      LEAST_CONFIDENCE, MOST_CONFIDENCE);
  FiDetection close = *face;

  /* A close look neither reflects nor smooths, so it may overrule what is strong only if that is
   * turned, as few true faces are. */
  if (face->confidence >= FI_STRONG_CONFIDENCE)
    needed = fabsf (face->roll) > G_PI / 3 ? FI_STRONG_CONFIDENCE : 0;

  if (on_a_person) {
    /* Hands, hair and printed shirts are often a little like faces, but not to the mesh, and seldom
     * twice over. */
    g_autoptr (FiPortrait) portrait = fi_portrait_new (engine, context->image, face, error);

    if (!portrait ||
        (face->confidence >= FI_STRONG_CONFIDENCE &&
            !fi_detect_closely (engine, context->image, FI_WEAK_CONFIDENCE, &close, error)))
      return FALSE;
    needed =
        fi_portrait_shows_face (portrait, face) ? 0 : 2 * FI_SURE_CONFIDENCE - close.confidence;
  } else if (face->confidence < MOST_CONFIDENCE) {
    if (!fi_detect_closely (engine, context->image, FI_FAINT_CONFIDENCE, &close, error))
      return FALSE;
    face->confidence = (face->confidence + close.confidence) / 2;
  } else if (!fi_detect_confirm (engine, context->image, face, error)) {
    return FALSE;
  }
  face->confidence *= face->confidence >= needed;
  return TRUE;
}

/* Whether every face has broken off, and as many sure @faces are there instead. */
static gboolean
are_all_replaced (const GPtrArray *tracks, const GArray *faces)
{
  guint n_broken = 0, n_sure = 0;

  for (guint i = 0; i < tracks->len; i++) {
    const FiTrack *track = tracks->pdata[i];

    if (track->state == FI_TRACK_CONFIRMED && track->unbroken)
      return FALSE;
    n_broken += track->state == FI_TRACK_CONFIRMED;
  }
  for (guint i = 0; i < faces->len; i++)
    n_sure += g_array_index (faces, FiDetection, i).confidence >= FI_SURE_CONFIDENCE;
  return n_broken > 0 && n_sure >= n_broken;
}

GArray *
fi_search_thoroughly (FiThoroughSearch *self, const GPtrArray *tracks,
    const FiFrameContext *context, guint quarter_turns, GError **error)
{
  self->is_cut = detect_cut (self, context);
  if ((gsize) (context->view.w * context->view.h) < KEPT_AREA)
    fi_engine_keep_runtimes (context->match->engine, KEPT_AREA);

  Plan plan = plan_frame (self, context->clock, quarter_turns);
  g_autoptr (GArray) candidates = find_candidates (&plan, context, error);
  g_autoptr (GArray) faces = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  for (guint i = 0; candidates && i < candidates->len; i++) {
    const FiDetection *candidate = &g_array_index (candidates, FiDetection, i);
    FiDetection face = *candidate;
    gboolean on_a_person = is_on_a_person (candidate, candidates);

    /* A track takes its own close looks, and a speck has nothing more to show. */
    if (face.rect.w < FI_SMALLEST_FACE_SIZE ||
        fi_tracks_follow (tracks, face.rect, FI_FAIR_FRAME_OVERLAP))
      face.confidence *= face.confidence >= MOST_CONFIDENCE;
    else if (on_a_person &&
        face.confidence < (plan.from == 0 ? MOST_CONFIDENCE : FI_STRONG_CONFIDENCE))
      continue;
    else if (!weigh (&face, on_a_person, context, error))
      return NULL;
    if (face.confidence > 0)
      g_array_append_val (faces, face);
  }
  self->is_cut |= self->is_sudden && are_all_replaced (tracks, faces);
  return candidates ? fi_detections_merge_in_order (faces) : NULL;
}
