#include "face/votes.h"

#include <math.h>

#define CELL 4
#define VALUES_PER_CELL 16
#define HINT_CONFIDENCE 0.12f

typedef struct {
  FiRect rect;
  FiPoint eye_line;
  gfloat confidence;
} Vote;

static gfloat
logit (gfloat confidence)
{
  return logf (confidence / (1 - confidence));
}

GArray *
fi_votes_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (Vote));
}

void
fi_votes_collect (
    GArray *votes, FiRun *run, gint width, gint height, const FiAffine *to_view, const FiWard *ward)
{
  const gfloat *cells = fi_run_output (run, 0), *logits = fi_run_output (run, 1);
  gfloat min_logit = logit (HINT_CONFIDENCE);
  FiRect owned = ward->centres;
  gint columns = width / CELL;

  for (gint i = 0; i < columns * (height / CELL); i++) {
    if (!(logits[i] >= min_logit))
      continue;

    const gfloat *cell = cells + i * VALUES_PER_CELL;
    gint column = i % columns, row = i / columns;
    FiPoint centre = { (column + 0.5f) * CELL + cell[0], (row + 0.5f) * CELL + cell[1] };
    gfloat size = (cell[2] + cell[3]) / 2;
    FiPoint left_eye = fi_affine_apply (to_view, (FiPoint){ cell[4], cell[5] });
    FiPoint right_eye = fi_affine_apply (to_view, (FiPoint){ cell[6], cell[7] });

    centre = fi_affine_apply (to_view, centre);
    Vote vote = {
      .rect = fi_rect_around (centre, size / ward->scale, size / ward->scale),
      .eye_line = { right_eye.x - left_eye.x, right_eye.y - left_eye.y },
      .confidence = 1 / (1 + expf (-logits[i])),
    };

    if (size < ward->smallest || size > ward->largest)
      continue;
    if (size > 0 && centre.x >= owned.x && centre.x <= owned.x + owned.w && centre.y >= owned.y &&
        centre.y <= owned.y + owned.h)
      g_array_append_val (votes, vote);
  }
}

static gint
by_falling_confidence (gconstpointer a, gconstpointer b)
{
  gfloat first = ((const Vote *) a)->confidence, second = ((const Vote *) b)->confidence;

  return (first < second) - (first > second);
}

/* Averages the votes that agree with the first, and withdraws them along with any that lie mostly
 * inside it, which are for a part of the same face. */
static FiDetection
merge_votes (Vote *votes, guint n_votes)
{
  const Vote best = votes[0];
  FiRect sum = { 0 };
  FiPoint eye_line = { 0 };
  gfloat total = 0;

  for (Vote *vote = votes; vote < votes + n_votes; vote++) {
    FiRect shared = fi_rect_intersect (best.rect, vote->rect);
    gfloat weight = vote->confidence;

    if (shared.w * shared.h > 0.7f * vote->rect.w * vote->rect.h)
      vote->confidence = 0;
    if (fi_rect_overlap (best.rect, vote->rect) < FI_VOTES_SAME_FACE_OVERLAP)
      continue;
    vote->confidence = 0;
    sum = (FiRect){ sum.x + weight * vote->rect.x, sum.y + weight * vote->rect.y,
      sum.w + weight * vote->rect.w, sum.h + weight * vote->rect.h };
    eye_line.x += weight * vote->eye_line.x;
    eye_line.y += weight * vote->eye_line.y;
    total += weight;
  }

  return (FiDetection){
    .rect = { sum.x / total, sum.y / total, sum.w / total, sum.h / total },
    .roll = atan2f (eye_line.y, eye_line.x),
    .confidence = best.confidence,
  };
}

GArray *
fi_votes_count (GArray *votes)
{
  GArray *faces = g_array_new (FALSE, FALSE, sizeof (FiDetection));

  g_array_sort (votes, by_falling_confidence);
  for (guint i = 0; i < votes->len; i++) {
    if (g_array_index (votes, Vote, i).confidence > 0) {
      FiDetection face = merge_votes (&g_array_index (votes, Vote, i), votes->len - i);

      g_array_append_val (faces, face);
    }
  }
  return faces;
}
