#include "track/patch.h"

#include <math.h>
#include <stdlib.h>

#include "cloned.h"

#define SIDE FI_PATCH_SIDE
#define REACH 12 /* In pixels of the patch. */
#define FIELD (SIDE + 2 * REACH)
/* Leaves out the background in a box's corners, which stays the same when the face does not. */
#define SHARE_OF_FACE 0.85f
#define PLAIN_CORRELATION 0.9f /* Where it was expected, this needs no wider search. */
#define PART (SIDE / 4)
#define N_PARTS ((SIDE / PART) * (SIDE / PART))
#define N_KEPT_PARTS 5 /* A third of them. */
/* Between two people, the best parts differ this many times less than the whole does. */
#define PARTS_GAIN 2.4f
/* Grey levels squared. Two flat pictures have no correlation to speak of. */
#define NOISE_VARIANCE 0.5f

/* The grey pixels around a face. */
typedef struct {
  guint8 *pixels;
  gint width, height;
  FiAffine from_view;
  FiPoint step; /* A pixel of the patch, in the view. */
} Surroundings;

static Surroundings
surroundings_read (const FiImage *image, FiRect rect, gint side)
{
  Surroundings self = { .step = { rect.w * SHARE_OF_FACE / SIDE, rect.h * SHARE_OF_FACE / SIDE } };
  FiRect around =
      fi_rect_around (fi_rect_centre (rect), (side + 2) * self.step.x, (side + 2) * self.step.y);
  gfloat scale = MIN (1.5f / MAX (self.step.x, self.step.y), 1);
  FiAffine to_view;

  self.pixels = fi_view_extract_grey (image, around, scale, &self.width, &self.height, &to_view);
  self.from_view = fi_affine_invert (&to_view);
  return self;
}

/* Two neighbours along one axis, and the second's weight out of 256. */
typedef struct {
  gint first, second, weight;
} Tap;

static Tap
tap_at (gfloat position, gint size)
{
  gfloat inside = fminf (fmaxf (position - 0.5f, 0), size - 1);
  gint first = inside;

  return (Tap){ first, MIN (first + 1, size - 1), (inside - first) * 256 };
}

/* Fills @side x @side pixels around @centre, repeating the edges of the view. */
static void
surroundings_sample (const Surroundings *self, FiPoint centre, gint side, guint8 *out)
{
  Tap columns[FIELD], rows[FIELD];

  for (gint i = 0; i < side; i++) {
    gfloat offset = i + 0.5f - side / 2.0f;
    FiPoint p = fi_affine_apply (&self->from_view,
        (FiPoint){ centre.x + offset * self->step.x, centre.y + offset * self->step.y });

    columns[i] = tap_at (p.x, self->width);
    rows[i] = tap_at (p.y, self->height);
  }
  for (const Tap *y = rows; y < rows + side; y++) {
    const guint8 *above = self->pixels + y->first * self->width;
    const guint8 *below = self->pixels + y->second * self->width;

    for (const Tap *x = columns; x < columns + side; x++) {
      gint top = above[x->first] * (256 - x->weight) + above[x->second] * x->weight;
      gint bottom = below[x->first] * (256 - x->weight) + below[x->second] * x->weight;

      *out++ = (top * (256 - y->weight) + bottom * y->weight + 32768) >> 16;
    }
  }
}

void
fi_patch_take (FiPatch *self, const FiImage *image, FiRect rect)
{
  Surroundings around = surroundings_read (image, rect, SIDE);

  surroundings_sample (&around, fi_rect_centre (rect), SIDE, self->pixels);
  g_free (around.pixels);
}

FI_CLONED static gfloat
correlate (const guint8 *a, const guint8 *b, gint n)
{
  gint32 sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0;

  for (gint i = 0; i < n; i++) {
    gint16 x = a[i], y = b[i];

    sum_a += x;
    sum_b += y;
    aa += x * x;
    bb += y * y;
    ab += x * y;
  }

  gdouble noise = NOISE_VARIANCE * n;
  gdouble spread_a = aa - (gdouble) sum_a * sum_a / n, spread_b = bb - (gdouble) sum_b * sum_b / n;
  return (ab - (gdouble) sum_a * sum_b / n) / sqrt ((spread_a + noise) * (spread_b + noise));
}

static inline void
copy_square (const guint8 *from, gint stride, gint side, guint8 *to)
{
  for (gint y = 0; y < side; y++)
    memcpy (to + y * side, from + y * stride, side);
}

static gfloat
correlate_at (const FiPatch *self, const guint8 *field, gint x, gint y)
{
  FiPatch there;

  if (ABS (x) > REACH || ABS (y) > REACH)
    return -1;
  copy_square (field + (REACH + y) * FIELD + REACH + x, FIELD, SIDE, there.pixels);
  return correlate (self->pixels, there.pixels, SIDE * SIDE);
}

typedef struct {
  gint x, y;
  gfloat correlation;
} Peak;

/* The best of a grid that is @step apart and reaches @reach from @start. */
static Peak
climb (const FiPatch *self, const guint8 *field, Peak start, gint reach, gint step)
{
  Peak best = start;

  for (gint y = start.y - reach; y <= start.y + reach; y += step) {
    for (gint x = start.x - reach; x <= start.x + reach; x += step) {
      gfloat correlation = correlate_at (self, field, x, y);

      if (correlation > best.correlation)
        best = (Peak){ x, y, correlation };
    }
  }
  return best;
}

/* Where the parabola through three values at -1, 0 and 1 is highest. */
static gfloat
vertex (gfloat before, gfloat at, gfloat after)
{
  gfloat bend = 2 * at - before - after;

  return bend > 0 ? CLAMP ((after - before) / (2 * bend), -0.5f, 0.5f) : 0;
}

/* How far the patch lies from the middle of @field. */
static FiPoint
find_shift (const FiPatch *self, const guint8 *field)
{
  Peak peak = { 0, 0, correlate_at (self, field, 0, 0) };

  peak = climb (self, field, peak, 1, 1);
  if (peak.correlation < PLAIN_CORRELATION || peak.x != 0 || peak.y != 0) {
    peak = climb (self, field, peak, REACH, 3);
    peak = climb (self, field, peak, 2, 1);
  }
  return (FiPoint){
    peak.x +
        vertex (correlate_at (self, field, peak.x - 1, peak.y), peak.correlation,
            correlate_at (self, field, peak.x + 1, peak.y)),
    peak.y +
        vertex (correlate_at (self, field, peak.x, peak.y - 1), peak.correlation,
            correlate_at (self, field, peak.x, peak.y + 1)),
  };
}

static int
falling (const void *a, const void *b)
{
  gfloat first = *(const gfloat *) a, second = *(const gfloat *) b;

  return (first < second) - (first > second);
}

static gfloat
correlate_best_parts (const FiPatch *a, const FiPatch *b)
{
  gfloat parts[N_PARTS], sum = 0;

  for (gint i = 0; i < N_PARTS; i++) {
    gint start = i / (SIDE / PART) * PART * SIDE + i % (SIDE / PART) * PART;
    guint8 first[PART * PART], second[PART * PART];

    copy_square (a->pixels + start, SIDE, PART, first);
    copy_square (b->pixels + start, SIDE, PART, second);
    parts[i] = correlate (first, second, PART * PART);
  }
  qsort (parts, N_PARTS, sizeof *parts, falling);
  for (gint i = 0; i < N_KEPT_PARTS; i++)
    sum += parts[i];
  return sum / N_KEPT_PARTS;
}

FiPatchMatch
fi_patch_find (const FiPatch *self, const FiImage *image, FiRect expected)
{
  Surroundings around = surroundings_read (image, expected, FIELD);
  FiPoint centre = fi_rect_centre (expected);
  guint8 field[FIELD * FIELD];
  FiPatch found;

  surroundings_sample (&around, centre, FIELD, field);
  FiPoint shift = find_shift (self, field);
  centre.x += shift.x * around.step.x;
  centre.y += shift.y * around.step.y;
  surroundings_sample (&around, centre, SIDE, found.pixels);
  g_free (around.pixels);

  return (FiPatchMatch){
    .rect = fi_rect_around (centre, expected.w, expected.h),
    .change = MIN (1 - correlate (self->pixels, found.pixels, SIDE * SIDE),
        PARTS_GAIN * (1 - correlate_best_parts (self, &found))),
  };
}
