/* The union model sums, over every subset of the parts, the product of their likelihoods p. Over
 * all sizes of subset at once that is the product of (1 + t p), so its logarithm is a sum of soft
 * hinges: a part that matches adds its evidence, and one that does not adds about nothing. */
#include "match/parts/compare.h"

#include <math.h>

#include "match/cloned.h"

#define LANES 16
#define CACHE_LINE_BYTES 64
#define INLINE static inline __attribute__ ((always_inline))

/* The hinge turns one deviation above the strangers' mean. A cell of the map sees most of the face,
 * so its hinge is gentler. The means are over a standard normal. */
#define PART_SLOPE 1.0f
#define PART_MEAN 0.4537f
#define CELL_SLOPE 0.6f
#define CELL_MEAN 0.5034f

/* The network tells apart least well the faces that are least like most, so two of those need more
 * in common. It also takes what both faces wear for a likeness, such as a pair of glasses. */
#define ODDNESS_COST 2.3f
#define SHARED_FRINGE_COST 1.5f

/* Within a few hundredths of log (1 + exp (x)) near the turn, and far cheaper. */
INLINE gfloat
hinge (gfloat x)
{
  return 0.5f * (x + sqrtf (x * x + 1.92f));
}

INLINE gfloat
sum_lanes (const gfloat *values, gint n)
{
  gfloat lanes[LANES] = { 0 };

  for (gint i = 0; i < n; i += LANES) {
#pragma GCC unroll 1
    for (gint lane = 0; lane < LANES; lane++)
      lanes[lane] += values[i + lane];
  }
  for (gint half = LANES / 2; half > 0; half /= 2) {
    for (gint lane = 0; lane < half; lane++)
      lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

INLINE void
fetch (gconstpointer start, gint n_bytes)
{
  for (gint i = 0; i < n_bytes; i += CACHE_LINE_BYTES)
    __builtin_prefetch ((const gchar *) start + i);
}

/* Sets each part's hinge. A product of two unit vectors fits 16 bits; other bytes only wrap.
 * Fetching the next template row by row keeps memory and arithmetic busy together. */
INLINE void
compare_parts (const gint8 *a, const gint8 *b, gsize ahead_bytes, gint n_kept, gint n_parts,
    const gfloat *gains, gfloat slope, gfloat *hinges)
{
  guint16 dots[FI_PARTS];

  memset (dots, 0, n_parts * sizeof *dots);
  for (gint i = 0; i < n_kept; i++, a += n_parts, b += n_parts) {
    fetch (b + ahead_bytes, n_parts);
    for (gint part = 0; part < n_parts; part++)
      dots[part] += a[part] * b[part];
  }
#pragma GCC unroll 1
  for (gint part = 0; part < n_parts; part++) {
    gfloat z = (gint16) dots[part] * gains[part] * (1.0f / (FI_CHANNEL_UNIT * FI_CHANNEL_UNIT));

    hinges[part] = hinge (slope * (z - 1));
  }
}

/* Sets @fringe to the share of the face that is under or near something that both wear. */
FI_CLONED static gfloat
compare_textures (const FiPartsTemplate *a, const FiPartsTemplate *b, gsize ahead_bytes,
    const gfloat *gains, gfloat *fringe)
{
  gfloat terms[FI_PARTS], counts[FI_PARTS], fringes[FI_PARTS];

  fetch ((const gchar *) b + ahead_bytes, offsetof (FiPartsTemplate, textures));
  compare_parts ((const gint8 *) a->textures, (const gint8 *) b->textures, ahead_bytes,
      FI_PART_KEPT, FI_PARTS, gains, PART_SLOPE, terms);
  for (gint part = 0; part < FI_PARTS; part++) {
    fringes[part] = fi_template_both (a->fringed[part], b->fringed[part]);
    counts[part] = fi_template_both (a->visible[part], b->visible[part]) * (1 - fringes[part]);
    terms[part] = (terms[part] - PART_MEAN) * counts[part];
  }
  *fringe = sum_lanes (fringes, FI_PARTS) * (1.0f / FI_PARTS);
  /* The few parts added keep a face with next to nothing visible from a wild total. */
  return sum_lanes (terms, FI_PARTS) / sqrtf (sum_lanes (counts, FI_PARTS) + 4);
}

FI_CLONED static gfloat
compare_maps (
    const FiFusedTemplate *a, const FiFusedTemplate *b, gsize ahead_bytes, const gfloat *gains)
{
  gfloat terms[FI_MAP_CELLS];

  fetch (b->whole.values + ahead_bytes, sizeof b->whole + sizeof b->upper);
  compare_parts ((const gint8 *) a->map, (const gint8 *) b->map, ahead_bytes, FI_MAP_KEPT,
      FI_MAP_CELLS, gains, CELL_SLOPE, terms);
  return (sum_lanes (terms, FI_MAP_CELLS) - FI_MAP_CELLS * CELL_MEAN) / 2.5f;
}

FI_CLONED static gfloat
compare_values (const FiChipTemplate *a, const FiChipTemplate *b, const gfloat *gain)
{
  gint dot = 0;

  for (gint i = 0; i < FI_EMBEDDING_VALUES; i++)
    dot += a->values[i] * b->values[i];
  return dot * *gain * (1.0f / (FI_CHANNEL_UNIT * FI_CHANNEL_UNIT)) -
      (a->oddness + b->oddness) * (ODDNESS_COST / FI_ODDNESS_UNIT);
}

FiComparison
fi_comparison_begin (const FiPartsModel *model, gboolean fused, const FiPartsTemplate *probe)
{
  return (
      FiComparison){ model, fused, probe, fi_setting_prepare (&model->setting, probe->setting), 0 };
}

void
fi_compare_channels (const FiComparison *self, const FiPartsTemplate *template, gfloat *likeness)
{
  const FiChannel *channels = self->model->channels;
  const FiFusedTemplate *a = (const FiFusedTemplate *) self->probe,
                        *b = (const FiFusedTemplate *) template;
  gfloat fringe;

  memset (likeness, 0, FI_N_CHANNELS * sizeof *likeness);
  likeness[FI_CHANNEL_GABOR] = compare_textures (
      self->probe, template, self->ahead_bytes, channels[FI_CHANNEL_GABOR].gains, &fringe);
  if (!self->fused)
    return;

  gfloat worn = SHARED_FRINGE_COST * fringe;
  likeness[FI_CHANNEL_WHOLE] =
      compare_values (&a->whole, &b->whole, channels[FI_CHANNEL_WHOLE].gains) - worn;
  likeness[FI_CHANNEL_MAP] =
      compare_maps (a, b, self->ahead_bytes, channels[FI_CHANNEL_MAP].gains) - worn;
  if (self->probe->cover & FI_COVER_MOUTH)
    likeness[FI_CHANNEL_UPPER] =
        compare_values (&a->upper, &b->upper, channels[FI_CHANNEL_UPPER].gains) - worn;
}

gfloat
fi_compare_roughly (
    const FiComparison *self, const FiFusedTemplate *template, const FiFusedTemplate *ahead)
{
  const FiChannel *channels = self->model->channels;
  const FiFusedTemplate *probe = (const FiFusedTemplate *) self->probe;
  gboolean has_upper = probe->parts.cover & FI_COVER_MOUTH;

  fetch (&ahead->whole, FI_EMBEDDING_VALUES + CACHE_LINE_BYTES);
  if (has_upper)
    fetch (&ahead->upper, FI_EMBEDDING_VALUES + CACHE_LINE_BYTES);
  return compare_values (&probe->whole, &template->whole, channels[FI_CHANNEL_WHOLE].gains) +
      (has_upper
              ? compare_values (&probe->upper, &template->upper, channels[FI_CHANNEL_UPPER].gains)
              : 0);
}
