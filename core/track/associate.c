/* Each pair of a track and an observation within its reach has a cost, and the cheapest pairs are
 * taken first. Motion and overlap suffice while a track's picture runs on unbroken and has its
 * place to itself. Otherwise the pair is in doubt, and appearance decides. */
#include "track/associate.h"

#include <math.h>

/* How far a face may be from where it is expected, in its own widths, and how much further for each
 * second that it has not been seen. Its size may double or halve. */
#define REACH 1.0f
#define REACH_A_SECOND 2.0f

/* A distance costs under 1, so each of these ranks before the next whatever the distances. */
enum {
  COST_RECOGNISED,
  COST_CONTINUED,
  COST_WEAK, /* As in ByteTrack, a weak detection only continues a track that no strong one does. */
  COST_TENTATIVE,
  COST_REPLACED, /* Somebody else is in the track's place. It takes the face, and so ends. */
};

typedef struct {
  FiTrack *track;
  FiObservation *observation;
  gboolean in_doubt;
  gfloat cost; /* Infinite for a pair that is ruled out. */
} Pair;

static gboolean
is_in_place (const FiTrack *track, const FiObservation *observation)
{
  return fi_rect_overlap (track->expected.rect, observation->face.rect) > FI_SAME_FACE_OVERLAP;
}

/* Below 1 is within reach. */
static gfloat
measure_distance (const FiTrack *track, FiRect rect, const FiClock *clock)
{
  FiRect expected = track->expected.rect;
  gfloat seconds = fi_clock_since (clock, track->path.seen_ns) / 1e9f;
  gfloat shift = MIN (fi_point_distance (fi_rect_centre (rect), fi_rect_centre (expected)),
      fi_point_distance (fi_rect_centre (rect), fi_rect_centre (track->path.rect)));

  return MAX (shift / (expected.w * (REACH + REACH_A_SECOND * seconds)),
      fabsf (log2f (rect.w / expected.w)));
}

/* A jolt of the camera takes a face further than its patch is sought. */
static void
follow_jolts (const FiDetection *face, const GPtrArray *tracks, const FiFrameContext *context)
{
  for (guint i = 0; i < tracks->len && face->confidence >= FI_STRONG_CONFIDENCE; i++) {
    if (measure_distance (tracks->pdata[i], face->rect, context->clock) < 1)
      fi_track_follow (tracks->pdata[i], context, face->rect);
  }
}

/* Adds the pairs of one observation, and returns whether any is in doubt. */
static gboolean
list_pairs (FiObservation *observation, const GPtrArray *tracks, const FiFrameContext *context,
    GArray *pairs)
{
  gboolean is_strong = observation->face.confidence >= FI_STRONG_CONFIDENCE, any_doubt = FALSE;
  guint n_rivals = 0, n_unbroken = 0;

  for (guint i = 0; i < tracks->len; i++) {
    const FiTrack *track = tracks->pdata[i];
    gboolean is_rival = track->state == FI_TRACK_CONFIRMED && is_in_place (track, observation);

    n_rivals += is_rival;
    n_unbroken += is_rival && track->unbroken;
  }
  for (guint i = 0; i < tracks->len; i++) {
    FiTrack *track = tracks->pdata[i];
    gboolean in_place = is_in_place (track, observation),
             tentative = track->state == FI_TRACK_TENTATIVE;
    Pair pair = { track, observation, !tentative && (!track->unbroken || n_rivals > 1),
      measure_distance (track, observation->face.rect, context->clock) };

    /* Only a track that has lost its face seeks it elsewhere, among the faces that nobody has. */
    if (!in_place &&
        !(pair.cost < 1 && !track->unbroken && !tentative && is_strong && n_unbroken == 0))
      continue;
    if (track->state == FI_TRACK_LOST && n_unbroken > 0)
      continue;
    pair.cost = MIN (pair.cost, 1) +
        (tentative          ? COST_TENTATIVE
                : is_strong ? COST_CONTINUED
                            : COST_WEAK);
    any_doubt |= pair.in_doubt;
    g_array_append_val (pairs, pair);
  }
  return any_doubt;
}

/* A name never passes to a face that is merely in the right place. Where none is at stake, that is
 * enough. */
static gboolean
settle_doubt (Pair *pair, const FiFrameContext *context, GError **error)
{
  FiSample *sample = pair->observation->sample;
  FiIdentityState *identity = &pair->track->identity;
  gboolean in_place = is_in_place (pair->track, pair->observation);
  FiFit fit = FI_FIT_UNSURE;

  if (sample && !fi_identity_compare (identity, sample, context->match, &fit, error))
    return FALSE;
  if (fit == FI_FIT_SAME)
    pair->cost = COST_RECOGNISED + fmodf (pair->cost, 1);
  else if (fit == FI_FIT_OTHER && in_place && pair->track->state == FI_TRACK_CONFIRMED)
    pair->cost = COST_REPLACED;
  else if (fit == FI_FIT_OTHER || identity->status == FI_STATUS_KNOWN || !in_place)
    pair->cost = INFINITY;
  pair->observation->contested |= fit == FI_FIT_UNSURE ||
      (fit == FI_FIT_OTHER && pair->track->state == FI_TRACK_LOST &&
          sample->quality.usual < FI_QUALITY_GOOD);
  return TRUE;
}

static gint
by_rising_cost (gconstpointer a, gconstpointer b)
{
  gfloat first = ((const Pair *) a)->cost, second = ((const Pair *) b)->cost;

  return (first > second) - (first < second);
}

gboolean
fi_associate (
    GArray *observations, const GPtrArray *tracks, const FiFrameContext *context, GError **error)
{
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  g_autoptr (GPtrArray) doubtful = g_ptr_array_new ();

  for (guint i = 0; i < observations->len; i++) {
    FiObservation *observation = &g_array_index (observations, FiObservation, i);

    follow_jolts (&observation->face, tracks, context);
    if (list_pairs (observation, tracks, context, pairs) && !context->hurried &&
        doubtful->len < FI_MAX_MATCHED_FACES)
      g_ptr_array_add (doubtful, observation);
  }
  if (!fi_observations_sample (doubtful, context, error))
    return FALSE;
  for (guint i = 0; i < pairs->len; i++) {
    Pair *pair = &g_array_index (pairs, Pair, i);

    if (pair->in_doubt && !settle_doubt (pair, context, error))
      return FALSE;
  }

  g_array_sort (pairs, by_rising_cost);
  for (guint i = 0; i < pairs->len; i++) {
    Pair *pair = &g_array_index (pairs, Pair, i);

    if (isfinite (pair->cost) && !pair->track->observation && !pair->observation->track) {
      pair->track->observation = pair->observation;
      pair->observation->track = pair->track;
    }
  }
  return TRUE;
}
