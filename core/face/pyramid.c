#include "face/pyramid.h"

#include <math.h>
#include <string.h>

#include "face/votes.h"

/* In pixels of the network's input, where it sees faces of about 16 to 100. */
#define SMALLEST_FACE 16.0f
#define LARGEST_FACE 88.0f
#define LEVEL_RATIO 4.0f
#define SIDE_MULTIPLE 32
/* A runtime takes memory by its area. This much is half of a 720p frame at the default size. */
#define MAX_TILE_AREA (288 * 256)
#define TILE_OVERLAP 96
/* Left around the coarsest level, where a face may fill the picture. */
#define BORDER 12
/* A first look may make a face this much too small. */
#define DOUBTFUL_SIZE_TOLERANCE 0.8f

/* One run of the network. */
typedef struct {
  FiEngine *engine;
  const FiImage *image;
  FiRect tile;
  FiWard ward;
  gboolean bordered;
  GArray *votes;
  GError *error;
} Pass;

static gint
round_up (gint size)
{
  return (size + SIDE_MULTIPLE - 1) / SIDE_MULTIPLE * SIDE_MULTIPLE;
}

static void
search_tile (guint index, gpointer passes)
{
  Pass *pass = (Pass *) passes + index;
  FiAffine to_view;
  g_autoptr (FiPicture) picture =
      fi_view_extract (pass->image, pass->tile, pass->ward.scale, &to_view);
  gint border = pass->bordered ? BORDER : 0;
  gint width = round_up (picture->width + 2 * border),
       height = round_up (picture->height + 2 * border);
  gint left = (width - picture->width) / 2, top = (height - picture->height) / 2;
  g_autoptr (FiRun) run =
      fi_engine_borrow (pass->engine, FI_NET_DETECTOR, width, height, &pass->error);

  pass->votes = fi_votes_new ();
  if (!run)
    return;

  gfloat *input = fi_run_input (run);
  memset (input, 0, sizeof (gfloat) * width * height * 3);
  fi_picture_to_floats (picture, &FI_VOTES_LEVELS, input + (top * width + left) * 3, width);
  fi_run_invoke (run);

  to_view = fi_affine_chain (&(FiAffine){ 1, 0, -left, 0, 1, -top }, &to_view);
  fi_votes_collect (pass->votes, run, width, height, &to_view, &pass->ward);
}

/* The length of each of @n tiles that cover @length together. */
static gfloat
tile_length (gfloat length, gint n, gfloat overlap)
{
  return (length + (n - 1) * overlap) / n;
}

typedef struct {
  gint columns, rows;
  gfloat w, h, overlap; /* Of each tile, in the view. */
  gint64 input_pixels;  /* Of each. */
} Tiling;

static Tiling
choose_tiling (FiRect region, gfloat scale)
{
  Tiling self = { 1, 1, region.w, region.h, TILE_OVERLAP / scale, 0 };

  for (;;) {
    self.input_pixels = round_up (self.w * scale) * (gint64) round_up (self.h * scale);
    if (self.input_pixels <= MAX_TILE_AREA)
      return self;
    if (self.w > self.h)
      self.w = tile_length (region.w, ++self.columns, self.overlap);
    else
      self.h = tile_length (region.h, ++self.rows, self.overlap);
  }
}

gfloat
fi_detect_cost (FiRect region, gfloat min_face_size)
{
  Tiling tiling = choose_tiling (region, SMALLEST_FACE / min_face_size);

  return tiling.input_pixels * tiling.columns * tiling.rows;
}

static void
plan_level (Pass *pass, FiRect region, GArray *passes)
{
  Tiling tiling = choose_tiling (region, pass->ward.scale);
  gfloat overlap = tiling.overlap, w = tiling.w, h = tiling.h;
  gint columns = tiling.columns, rows = tiling.rows;

  for (gint i = 0; i < columns * rows; i++) {
    gint column = i % columns, row = i / columns;
    FiRect tile = { region.x + column * (w - overlap), region.y + row * (h - overlap), w, h };
    /* A tile answers for faces up to a little past the middle of each overlap. */
    gfloat trim = overlap * 0.4f;
    gfloat left = column > 0 ? trim : 0, right = column < columns - 1 ? trim : 0;
    gfloat top = row > 0 ? trim : 0, bottom = row < rows - 1 ? trim : 0;

    pass->tile = tile;
    pass->ward.centres =
        (FiRect){ tile.x + left, tile.y + top, w - left - right, h - top - bottom };
    g_array_append_vals (passes, pass, 1);
  }
}

static void
plan_pyramid (Pass *pass, FiRect region, gfloat largest, GArray *passes)
{
  FiWard *ward = &pass->ward;

  /* A level leaves to its neighbours the faces that they see better. */
  for (gboolean coarsest = FALSE; !coarsest; ward->smallest = SMALLEST_FACE) {
    coarsest = largest * ward->scale <= LARGEST_FACE;
    ward->largest = coarsest ? INFINITY : LARGEST_FACE * 1.15f;
    pass->bordered = MIN (region.w, region.h) * ward->scale <= LARGEST_FACE;
    plan_level (pass, region, passes);
    /* The last level need be no smaller than shows the largest face well. */
    ward->scale = MAX (ward->scale / LEVEL_RATIO, MIN (ward->scale / 2, 64 / largest));
  }
}

/* Returns the votes in the order of @passes, whichever threads ran them. */
static GArray *
run_passes (FiEngine *engine, GArray *passes, GError **error)
{
  g_autoptr (GArray) votes = fi_votes_new ();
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

GArray *
fi_pyramid_search (
    FiEngine *engine, const FiImage *image, const FiSearch *search, guint *n_tiles, GError **error)
{
  g_autoptr (GArray) passes = g_array_new (FALSE, FALSE, sizeof (Pass));
  FiRect region = fi_view_bounds (image);
  /* A small picture can be searched more finely for nothing. */
  gfloat scale = MAX (SMALLEST_FACE / search->min_face_size,
      MIN ((LARGEST_FACE - 1) / MAX (region.w, region.h), 1));
  Pass pass = { .engine = engine, .image = image, .ward.scale = scale };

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

  GArray *candidates = fi_votes_count (votes);
  gfloat least_size = search->min_face_size * FI_DETECTOR_SIZE_TOLERANCE * DOUBTFUL_SIZE_TOLERANCE;
  for (guint i = candidates->len; i-- > 0;) {
    if (g_array_index (candidates, FiDetection, i).rect.w < least_size)
      g_array_remove_index (candidates, i);
  }
  *n_tiles = passes->len;
  return candidates;
}
