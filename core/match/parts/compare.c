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

/* Strangers in one setting score higher and spread wider, the more so the more that the match rests
 * on textures. */
typedef struct {
  gfloat shift, spread;
} Discount;

/* For a likely setting, and what a certain one adds. */
static const Discount bare_discounts[] = { { 1.1f, 0.06f }, { 2.55f, 0 } };
static const Discount covered_discounts[] = { { 1.9f, 0.145f }, { 1.85f, 0.04f } };
static const Discount texture_discounts[] = { { 1.6f, 0.7f }, { 4.3f, 0.9f } };

/* One setting brings unusual faces closer still. Without this, people of an ancestry that is rare
 * in news photos would be taken for each other more often than others are. */
#define USUAL_ODDNESS 0.06f
#define ODD_SHIFT 5.0f

/* Too little shows between sunglasses and a scarf to rule out one setting. And two real masks are
 * more alike than the drawn ones that the scales come from. */
#define HIDDEN_SHARING 0.55f
#define SAME_COVER_SHARING 0.3f

/* The network takes an occluder that both faces wear for a likeness, above all in its map. */
static const gfloat bare[] = { 0.28f, 1, 0.07f, 0 };
static const gfloat eyes[] = { 0.69f, 1, 0.1f, 0 };
static const gfloat mouth[] = { 0.72f, 0.36f, 0.13f, 1 };
static const gfloat both[] = { 1, 0.2f, 0.5f, 0.6f };
static const gfloat same_eyes[] = { 0.3f, 1, 0, 0 };
static const gfloat same_mouth[] = { 0.65f, 0.15f, 0, 1 };
static const gfloat same_and_more[] = { 1, 0.3f, 0, 0.4f };

/* The channels' weights, by the probe's cover and then the template's. Each entry has its own
 * scale in the model, so only the ratios within one matter. A probe whose mouth shows has no upper
 * chip, so a masked template is weighed as one in sunglasses is. */
static const gfloat *const weights[FI_N_COVERS][FI_N_COVERS] = {
  { bare, eyes, eyes, both },
  { mouth, same_mouth, both, same_and_more },
  { eyes, both, same_eyes, same_and_more },
  { both, same_and_more, same_and_more, same_and_more },
};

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

static gfloat
excess_oddness (const FiPartsTemplate *fused)
{
  return MAX (
      ((const FiFusedTemplate *) fused)->whole.oddness * (1.0f / FI_ODDNESS_UNIT) - USUAL_ODDNESS,
      0);
}

FiPair
fi_compare (const FiComparison *self, const FiPartsTemplate *template)
{
  FiPair pair = {
    .setting = fi_setting_compare (&self->setting, template->setting),
    .cover = template->cover % FI_N_COVERS,
  };
  const gfloat *weight = weights[self->probe->cover][pair.cover];
  gfloat likeness[FI_N_CHANNELS];

  fi_compare_channels (self, template, likeness);
  for (gint i = 0; i < FI_N_CHANNELS; i++)
    pair.total += weight[i] * likeness[i];
  if (self->fused)
    pair.oddness = excess_oddness (self->probe) + excess_oddness (template);
  return pair;
}

gfloat
fi_compare_sharing (const FiComparison *self, FiPair pair)
{
  if ((self->probe->cover | pair.cover) == (FI_COVER_MOUTH | FI_COVER_EYES))
    return MAX (pair.setting, HIDDEN_SHARING);
  return self->probe->cover & pair.cover ? MAX (pair.setting, SAME_COVER_SHARING) : pair.setting;
}

gfloat
fi_compare_evidence (const FiComparison *self, FiPair pair)
{
  const FiCoverScale *scale =
      &self->model->scales[self->fused].covers[self->probe->cover][pair.cover];
  const Discount *by_cover = self->probe->cover | pair.cover ? covered_discounts : bare_discounts;
  const Discount *discounts = self->fused ? by_cover : texture_discounts;
  gfloat sharing = fi_compare_sharing (self, pair), likely = MIN (sharing, 1);
  gfloat certain = sharing - likely;
  gfloat shift =
      (discounts[0].shift + ODD_SHIFT * pair.oddness) * likely + discounts[1].shift * certain;
  gfloat spread = discounts[0].spread * likely + discounts[1].spread * certain;

  return ((pair.total - scale->centre) * scale->gain - shift) / (1 + spread);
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
