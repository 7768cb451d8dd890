#include "face/detector.h"

#include <math.h>
#include <string.h>

#include "face/portrait.h"

/* In pixels of the network's input, where it sees faces of about 16 to 100. */
#define SMALLEST_FACE 16.0f
#define LARGEST_FACE 88.0f
#define LEVEL_RATIO 4.0f
#define CELL 4
#define VALUES_PER_CELL 16
#define SIDE_MULTIPLE 32
/* A runtime takes memory by its area. This much is half of a 720p frame at the default size. */
#define MAX_TILE_AREA (288 * 256)
#define TILE_OVERLAP 96
/* Left around the coarsest level, where a face may fill the picture. */
#define BORDER 12

/* The network doubts faces that are small in its input or tilted, covered ones above all. A close
 * look at each doubtful one costs far less than a finer search of everything. */
#define HINT_CONFIDENCE 0.12f
#define SURE_CONFIDENCE 0.7f
#define SURE_ROLL 0.35f
#define DOUBTFUL_SIZE_TOLERANCE 0.8f
#define CLOSE_SIDE 96
#define CLOSE_FACE 46.0f
#define MAX_VAIN_LOOKS_PER_TILE 12 /* One that finds a face is free, or crowds would be lost. */
/* Where both looks half believe in a face, as under a scarf, the mesh has the last word. */
#define HALF_BELIEF 0.35f
#define SURE_PRESENCE 0.9f

#define SAME_FACE_OVERLAP 0.3f

static const FiLevels levels = { { 127.5f, 127.5f, 127.5f }, 1 / 127.5f };

/* One cell's opinion. */
typedef struct {
  FiRect rect;
  FiPoint eye_line;
  gfloat confidence;
} Vote;

/* One run of the network. */
typedef struct {
  FiEngine *engine;
  const FiImage *image;
  gfloat scale; /* From the view to the input. */
  gboolean finest, coarsest, bordered;
  FiRect tile, owned; /* It answers only for faces centred in the second. */
  GArray *votes;
  GError *error;
} Pass;

static gfloat
logit (gfloat confidence)
{
  return logf (confidence / (1 - confidence));
}

static gint
round_up (gint size)
{
  return (size + SIDE_MULTIPLE - 1) / SIDE_MULTIPLE * SIDE_MULTIPLE;
}

static void
collect_votes (Pass *pass, FiRun *run, gint width, gint height, const FiAffine *to_view)
{
  const gfloat *cells = fi_run_output (run, 0), *logits = fi_run_output (run, 1);
  gfloat min_logit = logit (HINT_CONFIDENCE);
  FiRect owned = pass->owned;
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
      .rect = fi_rect_around (centre, size / pass->scale, size / pass->scale),
      .eye_line = { right_eye.x - left_eye.x, right_eye.y - left_eye.y },
      .confidence = 1 / (1 + expf (-logits[i])),
    };

    /* Another level or tile sees such a face better. */
    if ((!pass->finest && size < SMALLEST_FACE) || (!pass->coarsest && size > LARGEST_FACE * 1.15f))
      continue;
    if (size > 0 && centre.x >= owned.x && centre.x <= owned.x + owned.w && centre.y >= owned.y &&
        centre.y <= owned.y + owned.h)
      g_array_append_val (pass->votes, vote);
  }
}

static void
search_tile (guint index, gpointer passes)
{
  Pass *pass = (Pass *) passes + index;
  FiAffine to_view;
  g_autoptr (FiPicture) picture = fi_view_extract (pass->image, pass->tile, pass->scale, &to_view);
  gint border = pass->bordered ? BORDER : 0;
  gint width = round_up (picture->width + 2 * border),
       height = round_up (picture->height + 2 * border);
  gint left = (width - picture->width) / 2, top = (height - picture->height) / 2;
  g_autoptr (FiRun) run =
      fi_engine_borrow (pass->engine, FI_NET_DETECTOR, width, height, &pass->error);

  pass->votes = g_array_new (FALSE, FALSE, sizeof (Vote));
  if (!run)
    return;

  gfloat *input = fi_run_input (run);
  memset (input, 0, sizeof (gfloat) * width * height * 3);
  fi_picture_to_floats (picture, &levels, input + (top * width + left) * 3, width);
  fi_run_invoke (run);

  to_view = fi_affine_chain (&(FiAffine){ 1, 0, -left, 0, 1, -top }, &to_view);
  collect_votes (pass, run, width, height, &to_view);
}

/* The length of each of @n tiles that cover @length together. */
static gfloat
tile_length (gfloat length, gint n, gfloat overlap)
{
  return (length + (n - 1) * overlap) / n;
}

static void
plan_level (Pass *pass, FiRect region, GArray *passes)
{
  gfloat overlap = TILE_OVERLAP / pass->scale, w = region.w, h = region.h;
  gint columns = 1, rows = 1;

  while (round_up (w * pass->scale) * (gint64) round_up (h * pass->scale) > MAX_TILE_AREA) {
    if (w > h)
      w = tile_length (region.w, ++columns, overlap);
    else
      h = tile_length (region.h, ++rows, overlap);
  }

  for (gint i = 0; i < columns * rows; i++) {
    gint column = i % columns, row = i / columns;
    FiRect tile = { region.x + column * (w - overlap), region.y + row * (h - overlap), w, h };
    /* A tile answers for faces up to a little past the middle of each overlap. */
    gfloat trim = overlap * 0.4f;
    gfloat left = column > 0 ? trim : 0, right = column < columns - 1 ? trim : 0;
    gfloat top = row > 0 ? trim : 0, bottom = row < rows - 1 ? trim : 0;

    pass->tile = tile;
    pass->owned = (FiRect){ tile.x + left, tile.y + top, w - left - right, h - top - bottom };
    g_array_append_vals (passes, pass, 1);
  }
}

static gint
by_falling_confidence (gconstpointer a, gconstpointer b)
{
  gfloat first = ((const Vote *) a)->confidence, second = ((const Vote *) b)->confidence;

  return (first < second) - (first > second);
}

static gint
from_left_to_right (gconstpointer a, gconstpointer b)
{
  gfloat first = fi_rect_centre (((const FiDetection *) a)->rect).x;
  gfloat second = fi_rect_centre (((const FiDetection *) b)->rect).x;

  return (first > second) - (first < second);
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
    if (fi_rect_overlap (best.rect, vote->rect) < SAME_FACE_OVERLAP)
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

static GArray *
count_votes (GArray *votes)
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

static void
plan_pyramid (Pass *pass, FiRect region, gfloat largest, GArray *passes)
{
  for (pass->finest = TRUE; !pass->coarsest; pass->finest = FALSE) {
    pass->coarsest = largest * pass->scale <= LARGEST_FACE;
    pass->bordered = MIN (region.w, region.h) * pass->scale <= LARGEST_FACE;
    plan_level (pass, region, passes);
    /* The last level need be no smaller than shows the largest face well. */
    pass->scale = MAX (pass->scale / LEVEL_RATIO, MIN (pass->scale / 2, 64 / largest));
  }
}

/* Returns the votes in the order of @passes, whichever threads ran them. */
static GArray *
run_passes (FiEngine *engine, GArray *passes, GError **error)
{
  g_autoptr (GArray) votes = g_array_new (FALSE, FALSE, sizeof (Vote));
  gboolean failed = FALSE;

  fi_crew_run (fi_engine_get_crew (engine), passes->len, search_tile, passes->data);
  for (guint i = 0; i < passes->len; i++) {
    Pass *pass = &g_array_index (passes, Pass, i);

    g_array_append_vals (votes, pass->votes->data, pass->votes->len);
    g_array_unref (pass->votes);
    if (pass->error)
      g_propagate_error (failed ? NULL : error, pass->error);
    failed |= pass->error != NULL;
  }
  return failed ? NULL : g_steal_pointer (&votes);
}

/* Replaces @face with what the network makes of it when it is upright and large in the input. */
static gboolean
look_closely (FiEngine *engine, const FiImage *image, FiDetection *face, GError **error)
{
  g_autoptr (GArray) votes = g_array_new (FALSE, FALSE, sizeof (Vote));
  g_autoptr (FiRun) run = fi_engine_borrow (engine, FI_NET_DETECTOR, CLOSE_SIDE, CLOSE_SIDE, error);
  Pass pass = { .owned = face->rect,
    .votes = votes,
    .scale = CLOSE_FACE / face->rect.w,
    .finest = TRUE,
    .coarsest = TRUE };

  if (!run)
    return FALSE;

  FiAffine to_view =
      fi_affine_turned_square (fi_rect_centre (face->rect), 1 / pass.scale, face->roll, CLOSE_SIDE);
  FiRect around = fi_affine_bounds (&to_view, (FiRect){ 0, 0, CLOSE_SIDE, CLOSE_SIDE });
  FiAffine picture_to_view;
  g_autoptr (FiPicture) picture =
      fi_view_extract (image, around, MIN (pass.scale, 1), &picture_to_view);
  FiAffine view_to_picture = fi_affine_invert (&picture_to_view);
  FiAffine to_picture = fi_affine_chain (&to_view, &view_to_picture);

  fi_picture_warp_floats (picture, &to_picture, &levels, CLOSE_SIDE, fi_run_input (run));
  fi_run_invoke (run);
  collect_votes (&pass, run, CLOSE_SIDE, CLOSE_SIDE, &to_view);

  g_autoptr (GArray) found = count_votes (votes);
  if (found->len > 0 &&
      fi_rect_overlap (g_array_index (found, FiDetection, 0).rect, face->rect) > SAME_FACE_OVERLAP)
    *face = g_array_index (found, FiDetection, 0);
  else
    face->confidence = 0;
  return TRUE;
}

gboolean
fi_detect_closely (FiEngine *engine, const FiImage *image, FiDetection *face, GError **error)
{
  const FiDetection hint = *face;
  FiRect view = fi_view_bounds (image);

  if (!look_closely (engine, image, face, error))
    return FALSE;

  gfloat belief = face->confidence > 0 ? hint.confidence + face->confidence : 0;
  /* A face that fills the picture was no smaller in the first look, and better bordered. */
  if (face->confidence < FI_DETECTOR_CONFIDENCE && hint.confidence > face->confidence &&
      hint.rect.w > MIN (view.w, view.h) / 2) {
    belief = hint.confidence + face->confidence;
    *face = hint;
  }
  if (face->confidence >= FI_DETECTOR_CONFIDENCE || belief < HALF_BELIEF)
    return TRUE;

  g_autoptr (FiPortrait) portrait = fi_portrait_new (engine, image, face, error);
  if (portrait && portrait->presence > SURE_PRESENCE)
    face->confidence = FI_DETECTOR_CONFIDENCE;
  return portrait != NULL;
}

static gboolean
is_listed (const GArray *faces, const FiDetection *face)
{
  for (guint i = 0; i < faces->len; i++) {
    if (fi_rect_overlap (g_array_index (faces, FiDetection, i).rect, face->rect) >
        SAME_FACE_OVERLAP)
      return TRUE;
  }
  return FALSE;
}

/* Returns the candidates, the likeliest first. */
static GArray *
find_candidates (
    FiEngine *engine, const FiImage *image, const FiSearch *search, guint *n_tiles, GError **error)
{
  g_autoptr (GArray) passes = g_array_new (FALSE, FALSE, sizeof (Pass));
  FiRect region = fi_view_bounds (image);
  /* A small picture can be searched more finely for nothing. */
  gfloat scale = MAX (SMALLEST_FACE / search->min_face_size,
      MIN ((LARGEST_FACE - 1) / MAX (region.w, region.h), 1));
  Pass pass = { .engine = engine, .image = image, .scale = scale };

  if (search->region.w > 0 && search->region.h > 0)
    region = fi_rect_intersect (region, search->region);

  gfloat largest = MIN (region.w, region.h);
  gboolean has_room = largest >= search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE / 2;
  if (search->max_face_size > 0)
    largest = MIN (largest, search->max_face_size);
  if (has_room)
    plan_pyramid (&pass, region, largest, passes);

  g_autoptr (GArray) votes = run_passes (engine, passes, error);
  if (!votes)
    return NULL;

  GArray *candidates = count_votes (votes);
  gfloat least_size = search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE * DOUBTFUL_SIZE_TOLERANCE;
  for (guint i = candidates->len; i-- > 0;) {
    if (g_array_index (candidates, FiDetection, i).rect.w < least_size)
      g_array_remove_index (candidates, i);
  }
  *n_tiles = passes->len;
  return candidates;
}

GArray *
fi_detect_hints (FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error)
{
  guint n_tiles;

  return find_candidates (engine, image, search, &n_tiles, error);
}

GArray *
fi_detect_faces (FiEngine *engine, const FiImage *image, const FiSearch *search, GError **error)
{
  guint n_tiles;
  g_autoptr (GArray) candidates = find_candidates (engine, image, search, &n_tiles, error);
  g_autoptr (GArray) faces = g_array_new (FALSE, FALSE, sizeof (FiDetection));
  gfloat confidence = search->min_confidence > 0 ? search->min_confidence : FI_DETECTOR_CONFIDENCE;
  gfloat least_size = search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE;

  if (!candidates)
    return NULL;

  guint n_looks_left = n_tiles * MAX_VAIN_LOOKS_PER_TILE;
  for (guint i = 0; i < candidates->len; i++) {
    FiDetection face = g_array_index (candidates, FiDetection, i);
    gboolean doubtful = face.confidence < SURE_CONFIDENCE || fabsf (face.roll) > SURE_ROLL;

    if (doubtful && n_looks_left > 0) {
      if (!fi_detect_closely (engine, image, &face, error))
        return NULL;
      n_looks_left -= face.confidence < confidence;
    }
    if (face.confidence >= confidence && face.rect.w >= least_size && !is_listed (faces, &face))
      g_array_append_val (faces, face);
  }
  g_array_sort (faces, from_left_to_right);
  return g_steal_pointer (&faces);
}
